//! Chooses which shapes to compare, by shared calls and SimHash.
//!
//! The paper groups close SimHashes into buckets. Closeness is not transitive, so here it only
//! ever filters the neighbours of one shape.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::similarity::{Features, Sketch};

/// DBSCAN's radius, as a similarity. One changed name in a short call stays within it.
pub(crate) const MIN_SIMILARITY: f64 = 0.8;

/// Of 64 bits. Shapes at the radius differ in about 11, and unrelated ones in 20 to 32.
pub(crate) const MAX_HAMMING: u32 = 18;

/// Neighbours share most of their calls, so they share one of their rarest few. Indexing only
/// those keeps `get` from making everything a candidate for everything.
const INDEXED_CALLS: usize = 2;

/// Of the shapes under one call, so many on either side in the order of their SimHashes are
/// compared. Without a limit the time would be quadratic; 100,000 commits stay below it.
const WINDOW: usize = 16_384;

/// For each shape, the others within the radius, nearest first.
pub(crate) fn find(shapes: &[Features]) -> Vec<Vec<usize>> {
    let mut frequency: FxHashMap<u64, usize> = FxHashMap::default();
    for call in shapes.iter().flat_map(|shape| &shape.calls) {
        *frequency.entry(*call).or_default() += 1;
    }
    let keys = |shape: &Features| {
        // A call that no other shape makes cannot be shared.
        let mut calls: Vec<u64> = shape.calls.iter().copied().filter(|call| frequency[call] > 1).collect();
        calls.sort_by_key(|call| frequency[call]);
        calls.truncate(INDEXED_CALLS);
        if shape.calls.is_empty() { vec![0] } else { calls }
    };
    let mut index: FxHashMap<u64, Vec<(Sketch, usize)>> = FxHashMap::default();
    for (position, shape) in shapes.iter().enumerate() {
        keys(shape).into_iter().for_each(|key| index.entry(key).or_default().push((shape.sketch, position)));
    }
    index.par_iter_mut().for_each(|(_, alike)| alike.sort_by_key(|(sketch, _)| sketch.simhash));

    let near = |(position, shape): (usize, &Features)| {
        let own = shape.sketch;
        let window = |key: u64| {
            let alike = &index[&key];
            let at =
                alike.partition_point(|(sketch, other)| (sketch.simhash, *other) < (own.simhash, position));
            &alike[at.saturating_sub(WINDOW)..alike.len().min(at + WINDOW + 1)]
        };
        let mut candidates: Vec<usize> = (keys(shape).into_iter().flat_map(window))
            .filter(|(sketch, _)| {
                (sketch.simhash ^ own.simhash).count_ones() <= MAX_HAMMING
                    && own.may_reach(sketch, MIN_SIMILARITY)
            })
            .map(|(_, other)| *other)
            .filter(|other| *other != position)
            .collect();
        candidates.sort_unstable();
        candidates.dedup();
        let mut scored: Vec<(f64, usize)> = candidates
            .into_iter()
            .filter_map(|other| Some((shape.similarity(&shapes[other], MIN_SIMILARITY)?, other)))
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        // These lists are most of the memory, and collecting in place would keep the room of the scores.
        scored.iter().map(|(_, other)| *other).collect()
    };
    shapes.par_iter().enumerate().map(near).collect()
}
