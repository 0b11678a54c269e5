//! The suggestions that were made, and what came of them.
//!
//! One that people have responded to is also appended to a journal, from which it is put back at
//! every start. GitHub could not give back the votes on a deleted comment, or a dismissal.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use miner::Lineage;
use miner::feedback::{Outcome, Response, Vote};
use serde::{Deserialize, Serialize};

use super::{Folder, files};
use crate::github::{InstallationId, RepositoryId};

pub(super) const JOURNAL: &str = "responses.jsonl";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PullId {
    pub repository: RepositoryId,
    pub number: u64,
}

/// One comment's worth of suggestions. It outlives its comment, so that deleting one is final.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub pull: PullId,
    /// The fingerprint of its first place when it was made.
    pub key: String,
    pub template: Lineage,
    pub title: String,
    pub posted_at: Timestamp,
    pub places: Vec<Place>,
    pub comment: Comment,
    pub outcome: Outcome,
    pub closed_at: Option<Timestamp>,
    pub votes: Vec<Vote>,
    /// It is in the journal, which must then hear of every change, a withdrawn vote too.
    pub is_journaled: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// Every one that it has had, as its code was renamed or moved.
    pub fingerprints: Vec<String>,
    pub path: String,
    /// How many places in that file had the fix already, if that is known.
    pub fixed_before: Option<usize>,
    pub outcome: Outcome,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comment {
    /// Shadow mode held it back.
    Withheld,
    /// GitHub tells a comment's id only when it is listed, not when it is posted.
    Unlisted,
    /// With its node id.
    Listed(String),
    Deleted,
}

impl Finding {
    pub fn response(&self) -> Response<'_> {
        // Nobody ignored what nobody saw.
        let is_unseen = self.comment == Comment::Withheld && self.outcome == Outcome::Ignored;
        Response::new(
            self.pull.repository.0,
            &self.votes,
            if is_unseen { Outcome::Open } else { self.outcome },
        )
    }

    pub fn covers(&self, fingerprint: &str) -> bool {
        self.places.iter().flat_map(|place| &place.fingerprints).any(|known| known == fingerprint)
    }

    fn has_response(&self) -> bool {
        !self.votes.is_empty()
            || self.comment == Comment::Deleted
            || matches!(self.outcome, Outcome::Applied | Outcome::Ignored)
    }
}

/// One installation's findings, under `installation/repository/pull/key`.
pub struct Findings {
    pub(super) tree: sled::Tree,
    pub(super) installation: InstallationId,
    pub(super) folder: Folder,
    /// A poll and a review may change one finding at once.
    pub(super) writer: Arc<Mutex<()>>,
}

impl Findings {
    pub fn all(&self) -> anyhow::Result<Vec<Finding>> {
        self.under(&format!("{}/", self.installation))
    }

    pub fn on(&self, pull: PullId) -> anyhow::Result<Vec<Finding>> {
        self.under(&self.key(pull, ""))
    }

    pub fn get(&self, pull: PullId, key: &str) -> anyhow::Result<Option<Finding>> {
        Ok(self.tree.get(self.key(pull, key))?.map(|value| serde_json::from_slice(&value)).transpose()?)
    }

    /// Saves a finding, unless one that was posted has its key.
    pub fn add(&self, finding: Finding) -> anyhow::Result<()> {
        self.change(self.key(finding.pull, &finding.key), |old| match old {
            Some(old) if old.comment != Comment::Withheld => Some(old),
            old => Some(Finding { is_journaled: old.is_some_and(|old| old.is_journaled), ..finding }),
        })
    }

    /// Changes the stored version of a finding, which may be newer than the one given.
    pub fn update(&self, finding: &Finding, change: impl FnOnce(&mut Finding)) -> anyhow::Result<()> {
        self.change(self.key(finding.pull, &finding.key), |mut stored| {
            stored.as_mut().map(change);
            stored
        })
    }

    pub fn remove(&self, finding: &Finding) -> anyhow::Result<()> {
        Ok(self.tree.remove(self.key(finding.pull, &finding.key)).map(drop)?)
    }

    fn change(
        &self,
        key: String,
        change: impl FnOnce(Option<Finding>) -> Option<Finding>,
    ) -> anyhow::Result<()> {
        tokio::task::block_in_place(|| {
            let _writer = self.writer.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            let old: Option<Finding> =
                self.tree.get(&key)?.map(|value| serde_json::from_slice(&value)).transpose()?;
            let Some(mut new) = change(old.clone()).filter(|new| old.as_ref() != Some(new)) else {
                return Ok(());
            };
            new.is_journaled |= new.has_response();
            if new.is_journaled {
                files::append(&self.folder.path(JOURNAL), &files::to_line(&new)?)?;
            }
            self.tree.insert(key, serde_json::to_vec(&new)?)?;
            Ok(())
        })
    }

    /// Puts the journal's findings in the store, and leaves it one line for each.
    pub(super) fn replay_journal(&self) -> anyhow::Result<()> {
        let path = self.folder.path(JOURNAL);
        let Some(text) = files::read(&path)? else { return Ok(()) };
        let (mut latest, mut unread) = (BTreeMap::new(), String::new());
        // A line with no end was cut off by a crash, before anything relied on it.
        for line in text.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
            match files::from_json::<Finding>(line, &path) {
                Ok(finding) => drop(latest.insert(self.key(finding.pull, &finding.key), (finding, line))),
                Err(error) => {
                    tracing::warn!("passing over a line: {error:#}");
                    unread += line;
                }
            }
        }
        for (key, (finding, _)) in &latest {
            self.tree.insert(key, serde_json::to_vec(finding)?)?;
        }
        files::write(&path, &latest.values().fold(unread, |text, (_, line)| text + line))
    }

    fn key(&self, pull: PullId, key: &str) -> String {
        format!("{}/{}/{}/{key}", self.installation, pull.repository, pull.number)
    }

    fn under(&self, prefix: &str) -> anyhow::Result<Vec<Finding>> {
        let values = self.tree.scan_prefix(prefix).values();
        values.map(|value| Ok(serde_json::from_slice(&value?)?)).collect()
    }
}
