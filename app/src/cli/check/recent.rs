//! Keeps a checkout's last mined templates for its hook, which must not mine at every commit.
//!
//! They serve until the history has grown by a hundredth, so a young repository is always mined.

use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use miner::{CommitId, Options, Repository, TemplateSet};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::cli::output;
use crate::cli::worktree::Worktree;

const COMMITS_FOR_EACH_NEW_ONE: usize = 100;

/// Each costs the hook a read.
const MAX_NEW_COMMITS: usize = 50;

pub struct Recent<'a> {
    repository: &'a Repository,
    path: PathBuf,
    stamp: String,
}

/// The first line of the file. The templates follow.
#[derive(Serialize, Deserialize)]
struct Header {
    stamp: String,
    /// How many commits may follow one of the `tips`.
    allowance: usize,
    /// The commit that was mined, and those before it, since it may be amended or rebased.
    tips: Vec<String>,
}

impl<'a> Recent<'a> {
    /// What is kept depends on the names in `--only` and on the ids of the taught templates. `None`
    /// where nothing can be kept.
    pub fn of(tree: &'a Worktree, options: &Options, only: &[String], taught: &[&str]) -> Option<Self> {
        let digest = |text: String| hex::encode(&Sha256::digest(text)[..8]);
        // Another program may mine or write otherwise, so this stands for the version of the format.
        let program = std::env::current_exe().ok()?.metadata().ok()?;
        let built = program.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        let (repository, name) = (tree.git()?, digest(format!("{:?} {only:?}", tree.root)));
        let version = (env!("CARGO_PKG_VERSION"), program.len(), built);
        Some(Self {
            repository,
            path: options.cache.as_ref()?.join(format!("{name}.hook")),
            stamp: digest(format!("{version:?} {} {taught:?}", repository.is_shallow())),
        })
    }

    fn first_parents(&self, tip: CommitId, allowance: usize) -> impl Iterator<Item = String> {
        let mut next = Some(tip.to_string());
        let chain = std::iter::from_fn(move || {
            let commit = self.repository.resolve(&next.take()?).ok()?.to_string();
            next = Some(format!("{commit}^"));
            Some(commit)
        });
        chain.take(allowance.min(MAX_NEW_COMMITS) + 1)
    }

    /// `None` if they are missing, damaged or too old.
    pub fn load(&self) -> Option<TemplateSet> {
        let text = std::fs::read_to_string(&self.path).ok()?;
        let (header, templates) = text.split_once('\n')?;
        let Header { stamp, allowance, tips } = serde_json::from_str(header).ok()?;
        let mut commits = self.first_parents(self.repository.resolve("HEAD").ok()?, allowance);
        (stamp == self.stamp && commits.any(|commit| tips.contains(&commit))).then_some(())?;
        TemplateSet::parse(templates).ok()
    }

    /// A failure only costs the next hook some time, and mining has warned of a cache that it cannot write.
    pub fn save(&self, templates: &TemplateSet, head: CommitId, commits: usize) {
        let allowance = commits / COMMITS_FOR_EACH_NEW_ONE;
        let header = Header {
            stamp: self.stamp.clone(),
            allowance,
            tips: self.first_parents(head, allowance).collect(),
        };
        if let Ok(header) = serde_json::to_string(&header) {
            output::write_file(&self.path, format!("{header}\n{}", templates.to_toml())).ok();
        }
    }
}
