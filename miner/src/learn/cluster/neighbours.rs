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

/// An offset in a block must fit a byte.
const BLOCK: usize = 256;

/// The shapes under one call, in the order of their SimHashes.
struct Alike {
    simhashes: Vec<u64>,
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
            let simhashes = entries.iter().map(|(_, simhash, _)| *simhash).collect();
            groups.push(Alike { simhashes, sketches, positions });
        }
        Self { shapes, groups, places }
    }

    /// Visits the shapes that may lie within the radius of one, some of them twice, each with the
    /// most that its similarity can be.
    pub fn candidates(&self, position: usize, mut visit: impl FnMut(usize, f64)) {
        let own = self.shapes[position].sketch;
        for &(group, at) in self.places[position].iter().flatten() {
            let (Alike { simhashes, sketches, positions }, at) = (&self.groups[group as usize], at as usize);
            let window = at.saturating_sub(WINDOW)..simhashes.len().min(at + WINDOW + 1);
            for (start, block) in window.clone().step_by(BLOCK).zip(simhashes[window].chunks(BLOCK)) {
                let (close, count) = close_to(own.simhash, block);
                for near in close[..count]
                    .iter()
                    .map(|offset| start + usize::from(*offset))
                    .filter(|near| *near != at)
                {
                    if let Some(most) = own.most_similarity(&sketches[near], MIN_SIMILARITY) {
                        visit(positions[near] as usize, most);
                    }
                }
            }
        }
    }
}

/// The offsets of the close ones in a block, and how many they are. Neither loop has a branch to mispredict.
fn close_to(own: u64, block: &[u64]) -> ([u8; BLOCK], usize) {
    let (mut distances, mut close, mut count) = ([0_u32; BLOCK], [0; BLOCK], 0);
    distances.iter_mut().zip(block).for_each(|(distance, simhash)| *distance = (simhash ^ own).count_ones());
    for (offset, distance) in distances[..block.len()].iter().enumerate() {
        close[count % BLOCK] = offset as u8;
        count += usize::from(*distance <= MAX_HAMMING);
    }
    (close, count)
}
