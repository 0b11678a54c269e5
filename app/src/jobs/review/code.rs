//! A pull request's code in the mirror, and what the templates say about it. Everything blocks.

use anyhow::{Context, ensure};
use miner::feedback::Outcome;
use miner::{CommitId, Reviewer, Suggestion, Template};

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
    /// The merge base, while the pull request is open.
    fork: Option<CommitId>,
    lacks_sibling: bool,
    /// For the lines that the pull request adds, whether or not they are wanted. None once it is closed.
    pub suggestions: Vec<Suggestion>,
}

fn suit_encoding(repository: &miner::Repository, head: CommitId, suggestion: &mut Suggestion) {
    if repository.read(head, &suggestion.path).is_none_or(|file| str::from_utf8(&file).is_err()) {
        suggestion.keep_to_ascii();
    }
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
        let (reviewer, mut suggestions, mut fork) = (reviewer.beside(siblings.readable), Vec::new(), None);
        if pull.is_open() {
            let base = tips.base.with_context(|| format!("the remote has no branch {}", pull.base.branch))?;
            let review =
                reviewer.review(&repository, &key, *fork.insert(repository.merge_base(base, head)?), head)?;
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
            suggestions.iter_mut().for_each(|each| suit_encoding(&repository, head, each));
        }
        Ok(Self { reviewer, repository, key, head, fork, lacks_sibling: siblings.is_partial, suggestions })
    }

    /// Keeps what is not wanted in a file from taking another point's line, or spoiling its patch. The
    /// settings are known only after the fetch, so if there is such a finding, the change is reviewed again.
    pub fn heed(
        &mut self,
        is_wanted: impl Fn(&Template, &str) -> bool + Send + Sync + 'static,
    ) -> anyhow::Result<()> {
        let templates = self.reviewer.templates();
        let has_unwanted = (self.suggestions.iter())
            .any(|each| templates.get(&each.template).is_some_and(|its| !is_wanted(its, &each.path)));
        self.reviewer =
            self.reviewer.heeding(move |template, path| (!is_wanted(template, path)).then(String::new));
        if let Some(fork) = self.fork.filter(|_| has_unwanted) {
            let review = self.reviewer.review(&self.repository, &self.key, fork, self.head)?;
            self.suggestions = review.suggestions;
            self.suggestions.extend(review.unwanted);
            self.suggestions.iter_mut().for_each(|each| suit_encoding(&self.repository, self.head, each));
        }
        Ok(())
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
