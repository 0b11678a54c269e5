//! What the dashboard needs of whoever mines: the App, or `precfix browse`.

use std::sync::Arc;

use miner::Source;

use crate::config::policy::{Mistake, Policy};
use crate::model::{Activity, CommentRecord, Job, RepositoryId};
use crate::service::Learned;
use crate::store::Parked;

/// A repository that the reader can see.
pub struct Repo {
    pub id: RepositoryId,
    /// What templates know it by.
    pub key: String,
    pub name: String,
    pub is_private: bool,
    pub can_write: bool,
    /// Its address on the web, if it has one.
    pub web: Option<String>,
    /// The mined templates that it gets. None until it has been mined.
    pub mined: Option<Arc<Learned>>,
}

impl Repo {
    /// Whether the last mining read it.
    pub fn is_source(&self) -> bool {
        self.mined.as_ref().is_some_and(|mined| mined.provenance.sources.contains(&self.id))
    }

    pub fn link(&self, path: &str) -> Option<String> {
        Some(format!("{}/{path}", self.web.as_ref()?))
    }

    pub fn file_link(&self, commit: &str, path: &str, line: u32) -> Option<String> {
        let mut url = url::Url::parse(self.web.as_ref()?).ok()?;
        url.path_segments_mut().ok()?.extend(["blob", commit]).extend(path.split('/'));
        Some(format!("{url}#L{line}"))
    }
}

/// Every method may block, and none knows who is asking.
pub trait Host: Send + Sync {
    /// None while there is no copy of its code, and an error if the copy is damaged.
    fn source(&self, repository: &Repo) -> Result<Option<Source>, miner::Error>;
    fn policy(&self, repository: &Repo) -> anyhow::Result<Policy>;
    fn activity(&self, repository: &Repo) -> Option<Activity>;
    /// Whether a mining or a back-test is waiting or under way.
    fn is_busy(&self) -> bool;
    fn mining_options(&self) -> miner::Options;
    fn mine_again(&self) -> anyhow::Result<()>;

    /// In the settings of a repository or, for None, of the organization.
    fn mistake(&self, _repository: Option<&Repo>) -> Option<Mistake> {
        None
    }

    /// Whether no sound version of the organization's settings is known, so that nothing is mined or reviewed.
    fn is_unsettled(&self) -> bool {
        false
    }

    fn comment_records(&self) -> anyhow::Result<Vec<CommentRecord>> {
        Ok(Vec::new())
    }

    fn parked(&self) -> anyhow::Result<Vec<Parked>> {
        Ok(Vec::new())
    }

    fn retry(&self, _job: Job) -> anyhow::Result<()> {
        Ok(())
    }
}
