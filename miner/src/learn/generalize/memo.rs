//! Remembers what clustering and generalizing gave, so that the mining after a push redoes only what
//! the push changed. Each result is kept under a hash of everything that it was made from.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use super::merge::Mapping;
use super::{Candidate, Example, Identity};
use crate::java::pattern::Pattern;
use crate::learn::cluster::Cluster;
use crate::model::{Profile, Shape};

/// Several audiences take turns, so what one mining did not need may be needed by the next.
const KEPT_MININGS: u32 = 16;

pub(crate) fn digest(inputs: &impl Serialize) -> u128 {
    xxh3_128(&postcard::to_stdvec(inputs).expect("it is plain data"))
}

/// Values by their digests, each with the mining that last used it.
pub(crate) struct Table<V> {
    mining: AtomicU32,
    entries: Mutex<FxHashMap<u128, (u32, V)>>,
}

impl<V> Default for Table<V> {
    fn default() -> Self {
        Self { mining: AtomicU32::new(0), entries: Mutex::default() }
    }
}

impl<V: Clone> Table<V> {
    fn entries(&self) -> MutexGuard<'_, FxHashMap<u128, (u32, V)>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin_mining(&self) {
        let mining = self.mining.fetch_add(1, Ordering::Relaxed) + 1;
        self.entries().retain(|_, (used, _)| *used + KEPT_MININGS >= mining);
    }

    pub fn get(&self, key: u128) -> Option<V> {
        let mut entries = self.entries();
        let (used, value) = entries.get_mut(&key)?;
        *used = self.mining.load(Ordering::Relaxed);
        Some(value.clone())
    }

    pub fn set(&self, key: u128, value: V) {
        self.entries().insert(key, (self.mining.load(Ordering::Relaxed), value));
    }

    fn get_or(&self, key: u128, compute: impl FnOnce() -> V) -> V {
        self.get(key).unwrap_or_else(|| {
            let value = compute();
            self.set(key, value.clone());
            value
        })
    }
}

type Merged = Option<(Shape, [Mapping; 2])>;

/// The shapes that a more general one covers, by their positions, with how their holes map to its own.
pub(super) type Covered = BTreeMap<usize, Option<Mapping>>;

/// A candidate that borrows nothing.
#[derive(Clone)]
struct Kept {
    identity: Identity,
    pattern: Arc<Pattern>,
    /// Positions among the examples of the covered shapes.
    examples: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Memo {
    clusters: Table<Arc<Vec<Cluster>>>,
    merges: Table<Merged>,
    candidates: Table<Vec<Kept>>,
}

/// The shapes of one mining, with what earlier ones made of them.
pub(crate) struct Shapes<'a, 'h> {
    pub all: &'a [(&'h Shape, Vec<Example<'h>>)],
    pub profile: Profile,
    /// With the digest of each shape's examples.
    memo: Option<(&'a Memo, Vec<u128>)>,
}

impl<'a, 'h> Shapes<'a, 'h> {
    pub fn new(all: &'a [(&'h Shape, Vec<Example<'h>>)], profile: Profile, memo: Option<&'a Memo>) -> Self {
        let digest_of = |(_, examples): &(_, Vec<Example<'h>>)| {
            let examples = examples.iter().map(|each| (each.repository, &each.mined.commit, each.pair));
            digest(&(profile == Profile::Paper, Vec::from_iter(examples)))
        };
        let memo = memo.map(|memo| {
            memo.clusters.begin_mining();
            memo.merges.begin_mining();
            memo.candidates.begin_mining();
            (memo, all.par_iter().map(digest_of).collect())
        });
        Self { all, profile, memo }
    }

    pub fn clusters(&self, compute: impl FnOnce() -> Vec<Cluster>) -> Arc<Vec<Cluster>> {
        match &self.memo {
            Some((memo, digests)) => memo.clusters.get_or(digest(digests), || compute().into()),
            None => compute().into(),
        }
    }

    pub(super) fn merged(&self, positions: [usize; 2], compute: impl FnOnce() -> Merged) -> Merged {
        match &self.memo {
            Some((memo, digests)) => memo.merges.get_or(digest(&positions.map(|at| digests[at])), compute),
            None => compute(),
        }
    }

    pub(super) fn candidates(
        &self,
        shape: &Shape,
        covered: &Covered,
        compute: impl FnOnce() -> Vec<Candidate<'h>>,
    ) -> Vec<Candidate<'h>> {
        let Some((memo, digests)) = &self.memo else { return compute() };
        let key = digest(&(shape, Vec::from_iter(covered.iter().map(|(&at, holes)| (digests[at], holes)))));
        let examples = Vec::from_iter(covered.keys().flat_map(|&at| &self.all[at].1));
        let kept = memo.candidates.get_or(key, || {
            let address = |example: &Example<'h>| std::ptr::from_ref(example.pair);
            let positions = FxHashMap::from_iter(examples.iter().map(|each| address(each)).zip(0..));
            let keep = |Candidate { identity, pattern, examples, .. }: Candidate<'h>| {
                let examples = examples.iter().map(|each| positions[&address(each)]).collect();
                Kept { identity, pattern, examples }
            };
            compute().into_iter().map(keep).collect()
        });
        let restore = |kept: Kept| {
            Candidate::new(
                kept.identity,
                kept.pattern,
                kept.examples.iter().map(|&at| *examples[at]).collect(),
            )
        };
        kept.into_iter().map(restore).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_recent_minings_used_is_kept() {
        let table = Table::default();
        table.set(1, "used");
        table.set(2, "unused");

        for _ in 0..=KEPT_MININGS {
            table.begin_mining();
            assert_eq!(table.get_or(1, || "computed again"), "used");
        }

        assert_eq!(table.get(2), None);
    }
}
