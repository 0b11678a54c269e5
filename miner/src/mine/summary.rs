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
    pub(super) fn add(&mut self, part: &Part<'_>) {
        let name = &part.source.name;
        self.repositories += 1;
        self.commits += part.lessons.len();
        for (reason, count) in part.lessons.iter().flat_map(|lesson| &lesson.skipped) {
            *self.skipped.entry(*reason).or_default() += *count as usize;
        }
        if part.source.repository.is_shallow() {
            self.warnings.push(format!(
                "{name} is a shallow clone, so little can be learned; run `git fetch --unshallow` in it"
            ));
        }
        let damaged = part.lessons.iter().filter(|lesson| lesson.is_damaged()).count();
        if damaged > 0 {
            self.warnings.push(format!("{name} lacks files of {damaged} commits, which were skipped; if it is a partial clone, clone it again without `--filter`"));
        }
        if let Some(error) = part.cache_error.get() {
            self.warnings.push(format!(
                "the cache for {name} could not be written, so the next run will read it all again: {error}"
            ));
        }
    }
}
