//! The suggestions that were posted, and the votes on them.

use jiff::Timestamp;
use miner::Lineage;
use miner::feedback::Vote;
use serde::{Deserialize, Serialize};

use crate::github::{InstallationId, RepositoryId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PullId {
    pub repository: RepositoryId,
    pub number: u64,
}

/// A suggestion on a pull request. It outlives its comment, so that deleting one is final.
#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub pull: PullId,
    pub fingerprint: String,
    pub template: Lineage,
    pub posted_at: Timestamp,
    /// The comment's node id. GitHub does not tell it when a review is posted, only when listed.
    pub comment: Option<String>,
    pub votes: Vec<Vote>,
}

/// One installation's findings, under `installation/repository/pull/fingerprint`.
pub struct Findings {
    tree: sled::Tree,
    prefix: String,
}

impl Findings {
    pub(super) fn open(db: &sled::Db, installation: InstallationId) -> anyhow::Result<Self> {
        Ok(Self { tree: db.open_tree("findings")?, prefix: format!("{installation}/") })
    }

    pub fn all(&self) -> anyhow::Result<Vec<Finding>> {
        self.under(&self.prefix)
    }

    pub fn on(&self, pull: PullId) -> anyhow::Result<Vec<Finding>> {
        self.under(&self.pull_prefix(pull))
    }

    pub fn save(&self, finding: &Finding) -> anyhow::Result<()> {
        let key = self.pull_prefix(finding.pull) + &finding.fingerprint;
        self.tree.insert(key, serde_json::to_vec(finding)?)?;
        Ok(())
    }

    pub fn delete_all(&self) -> anyhow::Result<()> {
        for key in self.tree.scan_prefix(&self.prefix).keys() {
            self.tree.remove(key?)?;
        }
        Ok(())
    }

    fn pull_prefix(&self, pull: PullId) -> String {
        format!("{}{}/{}/", self.prefix, pull.repository, pull.number)
    }

    fn under(&self, prefix: &str) -> anyhow::Result<Vec<Finding>> {
        let values = self.tree.scan_prefix(prefix).values();
        values.map(|value| Ok(serde_json::from_slice(&value?)?)).collect()
    }
}
