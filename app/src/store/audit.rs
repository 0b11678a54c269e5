//! Who changed what, and when. Lines are only ever added.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Folder, files};
use crate::github::RepositoryId;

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
        files::append(&self.path(FILE), &files::to_line(act)?)
    }

    /// Newest first. A damaged line is passed over here, and reported by [`Folder::damage`].
    pub fn acts(&self) -> anyhow::Result<Vec<Act>> {
        let path = self.path(FILE);
        let log = files::read_bytes(&path)?.unwrap_or_default();
        Ok(files::whole_lines(&log).rev().filter_map(|line| files::from_json(line, &path).ok()).collect())
    }
}
