//! Each repository's back-test, which can be run again if it is lost.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Folder, files};
use crate::model::RepositoryId;

#[derive(Serialize, Deserialize)]
pub struct BackTest {
    /// The repositories that its templates were learned from.
    pub sources: BTreeSet<RepositoryId>,
    /// The digest of the built-in detectors that took part. Release 0.1.0 had none.
    #[serde(default)]
    pub detectors: String,
    pub since: Timestamp,
    /// When its last commit was made. Release 0.1.0 stored neither this nor what could not be read.
    #[serde(default)]
    pub until: Option<Timestamp>,
    pub commits: usize,
    /// How many of the commits lack some of their files.
    #[serde(default)]
    pub incomplete: usize,
    /// How many of them are past the limits.
    #[serde(default)]
    pub too_large: usize,
    /// Whether its history could not be read at all.
    #[serde(default)]
    pub has_failed: bool,
    /// Oldest first.
    pub said: Vec<Said>,
}

/// A suggestion on a past commit.
#[derive(Serialize, Deserialize)]
pub struct Said {
    pub commit: String,
    pub at: Timestamp,
    pub adopted_in: Option<String>,
    pub template: String,
    pub title: String,
    pub path: String,
    pub line: u32,
    pub original: String,
    pub replacement: Option<String>,
}

impl Folder {
    fn back_test_path(&self, repository: RepositoryId) -> PathBuf {
        self.path("back-tests").join(format!("{repository}.json"))
    }

    /// None unless there is one that learned from nothing but `sources`.
    pub fn back_test(&self, repository: RepositoryId, sources: &BTreeSet<RepositoryId>) -> Option<BackTest> {
        let saved: BackTest = files::read_json(&self.back_test_path(repository)).ok()??;
        saved.sources.is_subset(sources).then_some(saved)
    }

    pub fn forget_back_test(&self, repository: RepositoryId) -> anyhow::Result<()> {
        files::remove(&self.back_test_path(repository))
    }

    pub fn save_back_test(&self, repository: RepositoryId, back_test: &BackTest) -> anyhow::Result<()> {
        files::write_json(&self.back_test_path(repository), back_test)
    }
}
