//! Who changed what, and when. Lines are only ever added.

use anyhow::ensure;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Folder, decisions, files, teachings};
use crate::model::{Problem, RepositoryId};

pub(super) const FILE: &str = "audit.jsonl";

#[derive(Serialize, Deserialize)]
pub struct Act {
    pub at: Timestamp,
    /// A login, or "the operator".
    pub by: String,
    /// In words that a template's title can follow, such as "retired".
    pub did: String,
    /// The template's id and title.
    pub template: Option<(String, String)>,
    /// None for the whole installation.
    pub repository: Option<RepositoryId>,
    /// The person's own words, or the commit that they voted on.
    pub detail: String,
}

impl Act {
    pub fn new(by: &str, did: &str, repository: Option<RepositoryId>) -> Self {
        let (at, by, did) = (Timestamp::now(), by.to_owned(), did.to_owned());
        Self { at, by, did, template: None, repository, detail: String::new() }
    }

    pub fn on(self, id: &str, title: &str) -> Self {
        Self { template: Some((id.to_owned(), title.to_owned())), ..self }
    }

    pub fn with(self, detail: &str) -> Self {
        Self { detail: detail.to_owned(), ..self }
    }
}

impl Folder {
    /// To be called before the change is made, so that none goes unrecorded.
    pub fn audit(&self, act: &Act) -> anyhow::Result<()> {
        {
            // From now on, the absence of either file means that it was lost.
            let _lock = self.lock()?;
            if !self.path(decisions::FILE).exists() {
                files::write_json(&self.path(decisions::FILE), &self.decisions()?)?;
            }
            if !self.path(teachings::FILE).exists() {
                files::write_json(&self.path(teachings::FILE), &self.teachings()?)?;
            }
        }
        files::append(&self.path(FILE), &files::to_line(act)?)
    }

    /// Reads a file of decisions or teachings. If there is none although the log has an act that
    /// starts with one of `verbs`, it was lost, and must not pass for empty.
    pub(super) fn read_audited<T: DeserializeOwned + Default>(
        &self,
        name: &str,
        verbs: &[&str],
    ) -> anyhow::Result<T> {
        let path = self.path(name);
        if let Some(read) = files::read_json(&path)? {
            return Ok(read);
        }
        ensure!(
            !self.acts()?.iter().any(|act| verbs.iter().any(|verb| act.did.starts_with(verb))),
            Problem::new(
                format!("{} is missing, although the audit log records changes to it", path.display()),
                "restore it from a backup"
            )
        );
        Ok(T::default())
    }

    /// Newest first. A damaged line is passed over here, and reported by [`Folder::damage`].
    pub fn acts(&self) -> anyhow::Result<Vec<Act>> {
        let path = self.path(FILE);
        let log = files::read_bytes(&path)?.unwrap_or_default();
        Ok(files::whole_lines(&log).rev().filter_map(|line| files::from_json(line, &path).ok()).collect())
    }
}
