//! Pools the mined commits of several repositories: a revert cancels, and a cherry-pick counts once.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::learn::generalize::{Example, decisions};
use crate::learn::pair::{MinedCommit, Pair};
use crate::learn::secret;
use crate::model::{Shape, SkipReason};
use crate::vet::Credit;

/// Git abbreviates ids to no fewer digits.
const SHORT_ID: usize = 7;

pub(super) struct Pool<'h> {
    /// Each distinct shape with its examples, in the order of the shapes.
    pub shapes: Vec<(&'h Shape, Vec<Example<'h>>)>,
    /// Oldest first.
    pub credits: Vec<Credit<'h>>,
    /// Positions in `shapes`, by each key that the shape has had.
    by_key: FxHashMap<u64, usize>,
    /// Likewise, by the key of the shape that it undoes.
    by_inverse: FxHashMap<u64, usize>,
}

impl<'h> Pool<'h> {
    /// `repositories` holds the key and the mined commits of each. What is left out is added to `skipped`.
    pub fn new(
        repositories: &[(&'h str, &'h [MinedCommit])],
        skipped: &mut BTreeMap<SkipReason, usize>,
    ) -> Self {
        let mut mined_commits: Vec<(&str, &MinedCommit)> = repositories
            .iter()
            .flat_map(|(key, mined_commits)| mined_commits.iter().map(move |mined| (*key, mined)))
            .collect();
        mined_commits.sort_by_key(|(key, mined)| (mined.time, &mined.commit, *key));
        let reverted: FxHashSet<&str> =
            mined_commits.iter().filter_map(|(_, mined)| mined.reverts.as_ref()?.get(..SHORT_ID)).collect();

        let mut first_made: FxHashMap<u64, (&str, &str)> = FxHashMap::default();
        let (mut examples, mut credits) = (Vec::new(), Vec::new());
        for (repository, mined) in mined_commits {
            if mined.reverts.is_some() || reverted.contains(&mined.commit[..SHORT_ID]) {
                *skipped.entry(SkipReason::Reverted).or_default() += 1;
                continue;
            }
            let here = (repository, mined.commit.as_str());
            let first =
                mined.mends.iter().filter(|mend| *first_made.entry(mend.site).or_insert(here) == here);
            credits.extend(first.map(|mend| Credit { repository, mined, mend }));
            for pair in &mined.pairs {
                if secret::is_in(pair) {
                    *skipped.entry(SkipReason::Secret).or_default() += 1;
                    continue;
                }
                match *first_made.entry(pair.copy_key()).or_insert(here) == here {
                    true => examples.push(Example { repository, mined, pair }),
                    false => *skipped.entry(SkipReason::CherryPick).or_default() += 1,
                }
            }
        }
        // The sort is stable, so each shape's examples stay oldest first.
        examples.par_sort_by(|a, b| a.pair.shape.cmp(&b.pair.shape));
        let alike = examples.chunk_by(|a, b| a.pair.shape == b.pair.shape);
        let shapes = Vec::from_iter(alike.map(|examples| (&examples[0].pair.shape, examples.to_vec())));
        let keys = |key: fn(&Pair) -> Option<u64>| {
            let all = shapes.iter().enumerate().flat_map(|(position, (_, examples))| {
                examples.iter().filter_map(move |example| Some((key(example.pair)?, position)))
            });
            FxHashMap::from_iter(all)
        };
        let (mut by_key, by_inverse) = (keys(|pair| pair.first_key), keys(|pair| pair.inverse));
        by_key.extend(shapes.iter().enumerate().map(|(position, (shape, _))| (shape.key(), position)));
        Self { shapes, credits, by_key, by_inverse }
    }

    /// How often someone decided on the opposite of these examples, in the same kind of code.
    pub fn changed_back(&self, examples: &[Example<'_>]) -> usize {
        let pairs = || examples.iter().map(|example| example.pair);
        let inverses = pairs().filter_map(|pair| self.by_key.get(&pair.inverse?));
        // A pair knows its inverse only under the names of its day, and may have been undone under later ones.
        let later =
            pairs().filter_map(|pair| pair.first_key.and_then(|_| self.by_inverse.get(&pair.shape.key())));
        let positions = FxHashSet::from_iter(inverses.chain(later));
        let opposite = positions.into_iter().flat_map(|&position| &self.shapes[position].1);
        let Some(Example { pair: first, .. }) = examples.first() else { return 0 };
        // Swapping two operands is its own inverse.
        let is_opposite = |example: &&Example<'_>| {
            example.pair.is_test == first.is_test && example.pair.shape != first.shape
        };
        decisions(opposite.filter(is_opposite))
    }
}
