//! How alike two shapes are (the paper's algorithm 1).

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::normalize;
use crate::pair::Shape;

/// Jaccard sees shared tokens and Levenshtein their order; the paper weighs them nine to one.
const JACCARD_WEIGHT: f64 = 0.9;

struct Side {
    sequence: Vec<u64>,
    /// Sorted, each once.
    set: Vec<u64>,
}

pub(crate) struct Features {
    defect: Side,
    patch: Side,
    /// The methods and constructors that either side calls. Sorted, each once.
    pub calls: Vec<u64>,
    pub sketch: Sketch,
}

/// What rules most shapes out as neighbours in a few instructions.
#[derive(Clone, Copy)]
pub(crate) struct Sketch {
    pub simhash: u64,
    /// For each side, a bit for each of its tokens, and how many those are.
    bits: [u64; 2],
    sizes: [u16; 2],
}

impl Sketch {
    /// Never below the similarity: each differing bit is a token that is not shared.
    pub fn most_similarity(&self, other: &Self) -> f64 {
        let most_jaccard = |side: usize| {
            let (all, apart) = (
                f32::from(self.sizes[side] + other.sizes[side]),
                (self.bits[side] ^ other.bits[side]).count_ones() as f32,
            );
            (all - apart) / (all + apart).max(1.0)
        };
        JACCARD_WEIGHT * f64::from(most_jaccard(0) + most_jaccard(1)) / 2.0 + (1.0 - JACCARD_WEIGHT) + 1e-4
    }
}

fn sorted_set(mut hashes: Vec<u64>) -> Vec<u64> {
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

impl Features {
    pub fn of_all(shapes: &[&Shape]) -> Vec<Self> {
        shapes.par_iter().map(|shape| Self::of(shape)).collect()
    }

    fn of(shape: &Shape) -> Self {
        let care = shape.care.map(|care| format!("{care:?}"));
        let sides = [normalize(&shape.defect), normalize(care.as_deref().unwrap_or(&shape.patch))];
        let is_call = |two: &&[&str]| {
            two[1] == "("
                && two[0].starts_with(char::is_alphabetic)
                && !matches!(two[0], "if" | "for" | "while" | "catch" | "return")
        };
        let calls = sides
            .iter()
            .flat_map(|tokens| tokens.windows(2).filter(is_call))
            .map(|two| xxh3_64(two[0].as_bytes()));
        let calls = sorted_set(calls.collect());
        let [defect, patch] = sides.map(|tokens| {
            let sequence: Vec<u64> = tokens.iter().map(|token| xxh3_64(token.as_bytes())).collect();
            Side { set: sorted_set(sequence.clone()), sequence }
        });
        // Rotating the patch's hashes keeps an edit apart from its inverse.
        let simhash =
            simhash(defect.set.iter().copied().chain(patch.set.iter().map(|hash| hash.rotate_left(32))));
        let bits =
            [&defect, &patch].map(|side| side.set.iter().fold(0, |bits, hash| bits | 1 << (hash % 64)));
        let sketch = Sketch { simhash, bits, sizes: [&defect, &patch].map(|side| side.set.len() as u16) };
        Self { defect, patch, calls, sketch }
    }

    /// The similarity from 0 to 1, if it reaches `least`.
    pub fn similarity(&self, other: &Self, least: f64) -> Option<f64> {
        let sides = [(&self.defect, &other.defect), (&self.patch, &other.patch)];
        let mean =
            |measure: fn(&Side, &Side) -> f64| sides.iter().map(|(a, b)| measure(a, b)).sum::<f64>() / 2.0;
        let shared = JACCARD_WEIGHT * mean(jaccard);
        // Levenshtein is the costly part, so it is computed only where it could be enough.
        let total = (shared + (1.0 - JACCARD_WEIGHT) * mean(most_levenshtein) >= least)
            .then(|| shared + (1.0 - JACCARD_WEIGHT) * mean(levenshtein))?;
        (total >= least).then_some(total)
    }
}

fn jaccard(a: &Side, b: &Side) -> f64 {
    let shared = a.set.iter().filter(|hash| b.set.binary_search(hash).is_ok()).count();
    shared as f64 / (a.set.len() + b.set.len() - shared).max(1) as f64
}

fn closeness(a: &Side, b: &Side, edits: usize) -> f64 {
    1.0 - edits as f64 / a.sequence.len().max(b.sequence.len()).max(1) as f64
}

fn most_levenshtein(a: &Side, b: &Side) -> f64 {
    closeness(a, b, a.sequence.len().abs_diff(b.sequence.len()))
}

fn levenshtein(a: &Side, b: &Side) -> f64 {
    closeness(a, b, strsim::generic_levenshtein(&a.sequence, &b.sequence))
}

fn simhash(features: impl Iterator<Item = u64>) -> u64 {
    let mut votes = [0_i32; 64];
    for feature in features {
        for (bit, vote) in votes.iter_mut().enumerate() {
            *vote += if feature >> bit & 1 == 1 { 1 } else { -1 };
        }
    }
    votes.iter().enumerate().map(|(bit, &vote)| u64::from(vote > 0) << bit).sum()
}
