//! The account of one mining.

use std::collections::BTreeMap;

use super::part::Part;
use crate::{Error, SkipReason};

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
    /// Templates in any state.
    pub templates: usize,
    /// Templates that speak.
    pub active: usize,
    /// How much was left out, by reason.
    pub skipped: BTreeMap<SkipReason, usize>,
    /// The repositories that could not be mined, by name.
    pub failures: Vec<(String, Error)>,
    /// What limits the result, with its remedy.
    pub warnings: Vec<String>,
}

impl Summary {
    pub(super) fn add(&mut self, part: &Part) {
        self.repositories += 1;
        self.commits += part.commits;
        part.skipped.iter().for_each(|(reason, count)| *self.skipped.entry(*reason).or_default() += count);
        self.warnings.extend(part.warnings.iter().cloned());
    }
}
