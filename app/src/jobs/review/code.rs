//! A pull request's code in the mirror, and what the templates say about it. Everything blocks.

use std::collections::BTreeSet;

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

    /// Gives back each patch that failed only when it was tried together with an unwanted one. What is
    /// wanted is known only after the review, so in that rare case the change is reviewed again.
    pub fn restore_patches(&self, wanted: &mut [Suggestion]) -> anyhow::Result<()> {
        let is_same = |a: &Suggestion, b: &Suggestion| {
            (&a.template, &a.path, &a.fingerprint) == (&b.template, &b.path, &b.fingerprint)
        };
        let is_in_the_way = |each: &&Suggestion| {
            each.replacement.is_some()
                && wanted.iter().all(|other| !is_same(each, other))
                && wanted.iter().any(|other| other.path == each.path && other.replacement.is_none())
        };
        let in_the_way = self.suggestions.iter().filter(is_in_the_way);
        let in_the_way =
            BTreeSet::from_iter(in_the_way.map(|each| (each.template.clone(), each.path.clone())));
        let Some(fork) = self.fork.filter(|_| !in_the_way.is_empty()) else { return Ok(()) };

        let reviewer = self.reviewer.heeding(move |template, path| {
            in_the_way.contains(&(template.id().to_owned(), path.to_owned())).then(|| "unwanted".to_owned())
        });
        for mut again in reviewer.review(&self.repository, &self.key, fork, self.head)?.suggestions {
            if let Some(first) = wanted.iter_mut().find(|each| is_same(each, &again)) {
                suit_encoding(&self.repository, self.head, &mut again);
                again.confidence = first.confidence;
                *first = again;
            }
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
