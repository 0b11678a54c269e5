//! The account of one mining.

use std::collections::BTreeMap;

use super::repository_data::RepositoryData;
use crate::model::{Error, SkipReason};
use crate::repo::Source;

/// What each stage made, and what was left out.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// Repositories mined.
    pub repositories: usize,
    /// Commits in their histories.
    pub commits: usize,
    /// Pairs extracted.
    pub pairs: usize,
    /// Clusters of pairs.
    pub clusters: usize,
    /// Clusters that yielded at least one template.
    pub fruitful_clusters: usize,
    /// Templates in any state, besides those of the built-in detectors.
    pub templates: usize,
    /// Those of them that speak.
    pub active: usize,
    /// Built-in detectors that speak.
    pub detectors: usize,
    /// How much was left out, by reason.
    pub skipped: BTreeMap<SkipReason, usize>,
    /// The repositories that could not be mined, by name.
    pub failures: Vec<(String, Error)>,
    /// The keys of the repositories with commits, trees or blobs that could not be read, whether or
    /// not the rest was mined. A limit is no damage.
    pub damaged: Vec<String>,
    /// What limits the result, with its remedy.
    pub warnings: Vec<String>,
}

impl Summary {
    pub(super) fn add(&mut self, data: &RepositoryData) {
        self.repositories += 1;
        self.commits += data.commits;
        data.skipped.iter().for_each(|(reason, count)| *self.skipped.entry(*reason).or_default() += count);
        self.warnings.extend(data.warnings.iter().cloned());
        if data.is_damaged {
            self.add_damaged(&data.known.key);
        }
    }

    pub(super) fn add_failure(&mut self, source: &Source, error: Error) {
        if !matches!(error, Error::TooLarge(_) | Error::NothingBefore { .. }) {
            self.add_damaged(&source.key);
        }
        self.failures.push((source.name.clone(), error));
    }

    pub(super) fn add_damaged(&mut self, key: &str) {
        if !self.damaged.iter().any(|known| known == key) {
            self.damaged.push(key.to_owned());
        }
    }
}
