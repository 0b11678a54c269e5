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

/// The shapes under one call, in the order of their SimHashes.
#[derive(Default)]
struct Alike {
    sketches: Vec<Sketch>,
    positions: Vec<u32>,
}

pub(crate) struct Index<'f> {
    shapes: &'f [Features],
    groups: Vec<Alike>,
    /// For each shape, its groups and its place in each.
    places: Vec<[Option<(u32, u32)>; INDEXED_CALLS]>,
}

impl<'f> Index<'f> {
    pub fn new(shapes: &'f [Features]) -> Self {
        let mut frequency: FxHashMap<u64, usize> = FxHashMap::default();
        for call in shapes.iter().flat_map(|shape| &shape.calls) {
            *frequency.entry(*call).or_default() += 1;
        }
        let entries = |(position, shape): (usize, &Features)| {
            // A call that no other shape makes cannot be shared.
            let mut calls = Vec::from_iter(shape.calls.iter().copied().filter(|call| frequency[call] > 1));
            calls.sort_by_key(|call| frequency[call]);
            calls.truncate(INDEXED_CALLS);
            calls.extend(shape.calls.is_empty().then_some(0));
            let simhash = shape.sketch.simhash;
            calls.into_iter().map(move |call| (call, simhash, position as u32))
        };
        let mut entries: Vec<_> = shapes.par_iter().enumerate().flat_map_iter(entries).collect();
        entries.par_sort_unstable();

        let (mut groups, mut places) = (Vec::new(), vec![[None; INDEXED_CALLS]; shapes.len()]);
        for (group, entries) in (0..).zip(entries.chunk_by(|a, b| a.0 == b.0)) {
            let positions = Vec::from_iter(entries.iter().map(|(.., position)| *position));
            for (at, &position) in (0..).zip(&positions) {
                places[position as usize].rotate_right(1);
                places[position as usize][0] = Some((group, at));
            }
            let sketches = positions.iter().map(|&position| shapes[position as usize].sketch).collect();
            groups.push(Alike { sketches, positions });
        }
        Self { shapes, groups, places }
    }

    /// Visits the shapes that may lie within the radius of one, some of them twice, each with the
    /// most that its similarity can be.
    pub fn candidates(&self, position: usize, mut visit: impl FnMut(usize, f64)) {
        let own = self.shapes[position].sketch;
        for &(group, at) in self.places[position].iter().flatten() {
            let (Alike { sketches, positions }, at) = (&self.groups[group as usize], at as usize);
            let window = at.saturating_sub(WINDOW)..sketches.len().min(at + WINDOW + 1);
            let blocks = sketches[window.clone()].chunks(64).zip(positions[window].chunks(64));
            for (sketches, positions) in blocks {
                // A mask for a whole block takes no branch, where each shape's would be mispredicted.
                let is_close = |sketch: &Sketch| (sketch.simhash ^ own.simhash).count_ones() <= MAX_HAMMING;
                let mut close =
                    sketches.iter().rev().fold(0_u64, |mask, each| mask << 1 | u64::from(is_close(each)));
                while close != 0 {
                    let at = close.trailing_zeros() as usize;
                    close &= close - 1;
                    let most = own.most_similarity(&sketches[at]);
                    if most >= MIN_SIMILARITY && positions[at] as usize != position {
                        visit(positions[at] as usize, most);
                    }
                }
            }
        }
    }
}
