//! A pull request's code in the mirror, and what the templates say about it. Everything blocks.

use anyhow::{Context, ensure};
use miner::feedback::Outcome;
use miner::{CommitId, Reviewer, Suggestion};

use super::siblings::Siblings;
use crate::github::Pull;
use crate::jobs::Installation;
use crate::mirror::Mirror;
use crate::model::{Place, PullId, RepositoryId};

pub struct Code {
    pub reviewer: Reviewer,
    pub repository: miner::Repository,
    pub key: String,
    pub head: CommitId,
    lacks_sibling: bool,
    /// For the lines that the pull request adds, whether or not they are wanted. None once it is closed.
    pub suggestions: Vec<Suggestion>,
}

impl Code {
    pub fn fetch(
        reviewer: Reviewer,
        siblings: Siblings,
        installation: &Installation,
        mirror: &Mirror,
        id: PullId,
        pull: &Pull,
    ) -> anyhow::Result<Self> {
        let tips = mirror.fetch_pull(id.number, &pull.base.branch).context("fetching the pull request")?;
        let head = tips.head;
        ensure!(
            head.to_string() == pull.head.sha,
            "git has the pull request at {head}, but the API at {}",
            pull.head.sha
        );

        let (repository, key) = (installation.for_review(id.repository)?, id.repository.to_string());
        let (reviewer, mut suggestions) = (reviewer.beside(siblings.readable), Vec::new());
        if pull.is_open() {
            let base = tips.base.with_context(|| format!("the remote has no branch {}", pull.base.branch))?;
            let review = reviewer.review(&repository, &key, repository.merge_base(base, head)?, head)?;
            ensure!(
                !(review.is_incomplete && installation.distrust_mirror(id.repository)),
                "the mirror lacks some of the files"
            );
            review.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
            for sibling in reviewer.unreadable_siblings() {
                tracing::warn!(
                    "reviewing without some classes of repository {sibling}, which cannot be read"
                );
                installation.distrust_mirror(RepositoryId(sibling.parse()?));
            }
            suggestions = review.suggestions;
            let is_utf_8 =
                |path: &str| repository.read(head, path).is_some_and(|file| str::from_utf8(&file).is_ok());
            suggestions.iter_mut().filter(|each| !is_utf_8(&each.path)).for_each(Suggestion::keep_to_ascii);
        }
        Ok(Self { reviewer, repository, key, head, lacks_sibling: siblings.is_partial, suggestions })
    }

    /// Whether a finding may be missing because another repository could not be read.
    pub fn is_partly_blind(&self) -> bool {
        self.lacks_sibling || self.reviewer.unreadable_siblings().next().is_some()
    }

    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.repository.read(self.head, path)
    }

    /// Whole files, since a mistake that has left the diff with a change of base is not mended.
    pub fn still_wrong(&self, paths: &[&str]) -> anyhow::Result<Vec<Suggestion>> {
        Ok(self.reviewer.review_files(&self.repository, &self.key, self.head, paths)?)
    }

    pub fn count_fixed(&self, path: &str, template: &str) -> usize {
        self.reviewer.count_fixed(&self.repository, self.head, path, template)
    }

    pub fn place(&self, suggestion: &Suggestion) -> Place {
        Place {
            fingerprints: vec![suggestion.fingerprint.clone()],
            path: suggestion.path.clone(),
            fixed_before: Some(self.count_fixed(&suggestion.path, &suggestion.template)),
            seen_at: Some(self.head.to_string()),
            outcome: Outcome::Open,
        }
    }
}
