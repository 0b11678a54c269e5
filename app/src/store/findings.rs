//! The suggestions that were made, and what came of them.
//!
//! One that people have responded to is also appended to a journal, from which it is put back at
//! every start. GitHub could not give back the votes on a deleted comment, or a dismissal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use super::db::Table;
use super::{Folder, files};
use crate::model::{Comment, Finding, InstallationId, PullId, RepositoryId};

pub(super) const JOURNAL: &str = "responses.jsonl";

/// What tells apart the findings of a journal, which has a line for each change to one.
pub(super) fn keys_in(journal: &str) -> BTreeSet<(RepositoryId, u64, String)> {
    let findings =
        journal.lines().filter_map(|line| files::from_json::<Finding>(line, JOURNAL.as_ref()).ok());
    findings.map(|finding| (finding.pull.repository, finding.pull.number, finding.key)).collect()
}

/// One installation's findings, under `installation/repository/pull/key`.
pub struct Findings {
    pub(super) table: Table,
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
        self.table.get(&self.key(pull, key))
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
        self.table.remove(&self.key(finding.pull, &finding.key))
    }

    fn change(
        &self,
        key: String,
        change: impl FnOnce(Option<Finding>) -> Option<Finding>,
    ) -> anyhow::Result<()> {
        tokio::task::block_in_place(|| {
            let _writer = self.writer.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            let old: Option<Finding> = self.table.get(&key)?;
            let Some(mut new) = change(old.clone()).filter(|new| old.as_ref() != Some(new)) else {
                return Ok(());
            };
            new.is_journaled |= new.has_response();
            if new.is_journaled {
                files::append(&self.folder.path(JOURNAL), &files::to_line(&new)?)?;
            }
            self.table.set(&key, &new)
        })
    }

    /// Puts the journal's findings in the store, and leaves it one line for each. A journal with
    /// anything that cannot be read is left exactly as it is.
    pub fn replay_journal(&self) -> anyhow::Result<()> {
        let path = self.folder.path(JOURNAL);
        let Some(journal) = files::read_bytes(&path)? else { return Ok(()) };
        let (mut latest, mut is_sound) = (BTreeMap::new(), journal.ends_with(b"\n"));
        for line in files::whole_lines(&journal) {
            match files::from_json::<Finding>(line, &path) {
                Ok(finding) => drop(latest.insert(self.key(finding.pull, &finding.key), (finding, line))),
                Err(error) => {
                    tracing::warn!("passing over a line: {error:#}");
                    is_sound = false;
                }
            }
        }
        latest.iter().try_for_each(|(key, (finding, _))| self.table.set(key, finding))?;
        let lines = Vec::from_iter(latest.values().map(|(_, line)| *line));
        if is_sound { files::write(&path, lines.concat()) } else { Ok(()) }
    }

    fn key(&self, pull: PullId, key: &str) -> String {
        format!("{}/{}/{}/{key}", self.installation, pull.repository, pull.number)
    }

    fn under(&self, prefix: &str) -> anyhow::Result<Vec<Finding>> {
        Ok(self.table.under(prefix)?.into_iter().map(|(_, finding)| finding).collect())
    }
}
