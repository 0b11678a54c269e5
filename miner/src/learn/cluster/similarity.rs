//! How alike two shapes are (the paper's algorithm 1).

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::normalize;
use crate::model::Shape;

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
    /// For each side: a bit for each of its tokens, how many distinct ones it has, and how many in all.
    bits: [u64; 2],
    sizes: [u16; 2],
    lengths: [u16; 2],
}

impl Sketch {
    /// At most how many tokens each side shares, since each differing bit is one that it does not.
    fn most_shared(&self, other: &Self) -> [u32; 2] {
        [0, 1].map(|side| {
            let (mine, theirs) = (u32::from(self.sizes[side]), u32::from(other.sizes[side]));
            ((mine + theirs).saturating_sub((self.bits[side] ^ other.bits[side]).count_ones()) / 2)
                .min(mine)
                .min(theirs)
        })
    }

    /// How many distinct tokens the two have on one side.
    fn together(&self, other: &Self, shared: [u32; 2], side: usize) -> u32 {
        u32::from(self.sizes[side]) + u32::from(other.sizes[side]) - shared[side]
    }

    /// The similarity, given for each side the tokens that are shared and the edits that are needed.
    fn score(&self, other: &Self, shared: [u32; 2], edits: [u32; 2]) -> f64 {
        let jaccard =
            |side: usize| f64::from(shared[side]) / f64::from(self.together(other, shared, side).max(1));
        let levenshtein = |side: usize| {
            1.0 - f64::from(edits[side]) / f64::from(self.lengths[side].max(other.lengths[side]).max(1))
        };
        JACCARD_WEIGHT * ((jaccard(0) + jaccard(1)) / 2.0)
            + (1.0 - JACCARD_WEIGHT) * ((levenshtein(0) + levenshtein(1)) / 2.0)
    }

    /// Each token that is not shared takes an edit, as does each that one has more.
    fn best_score(&self, other: &Self, shared: [u32; 2]) -> f64 {
        let edits = [0, 1].map(|side| {
            let unshared = u32::from(self.sizes[side].max(other.sizes[side])) - shared[side];
            unshared.max(self.lengths[side].abs_diff(other.lengths[side]).into())
        });
        self.score(other, shared, edits)
    }

    /// A bound on the similarity, if that reaches `least`.
    #[inline]
    pub fn most_similarity(&self, other: &Self, least: f64) -> Option<f64> {
        let shared = self.most_shared(other);
        let [a, b] = [0, 1].map(|side| f64::from(self.together(other, shared, side)));
        // The Jaccard part first, and without dividing.
        let needed = 2.0 * (least - (1.0 - JACCARD_WEIGHT)) / JACCARD_WEIGHT - 1e-9;
        (f64::from(shared[0]) * b + f64::from(shared[1]) * a >= needed * a * b)
            .then(|| self.best_score(other, shared))
            .filter(|most| *most >= least)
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
        let obligation = shape.obligation.map(|obligation| obligation.hashed_name().to_owned());
        let sides = [normalize(&shape.defect), normalize(obligation.as_deref().unwrap_or(&shape.patch))];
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
        let sizes = [&defect, &patch].map(|side| side.set.len() as u16);
        let lengths = [&defect, &patch].map(|side| side.sequence.len() as u16);
        let sketch = Sketch { simhash, bits, sizes, lengths };
        Self { defect, patch, calls, sketch }
    }

    /// The similarity from 0 to 1, if it reaches `least`.
    pub fn similarity(&self, other: &Self, least: f64) -> Option<f64> {
        let sides = [(&self.defect, &other.defect), (&self.patch, &other.patch)];
        let shared = sides.map(|(a, b)| shared(&a.set, &b.set));
        // Levenshtein is the costly part, so it is computed only where it could be enough.
        (self.sketch.best_score(&other.sketch, shared) >= least)
            .then(|| {
                self.sketch.score(&other.sketch, shared, sides.map(|(a, b)| edits(&a.sequence, &b.sequence)))
            })
            .filter(|total| *total >= least)
    }
}

/// Of two sorted sets.
fn shared(a: &[u64], b: &[u64]) -> u32 {
    let (mut i, mut j, mut count) = (0, 0, 0);
    while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
        (i, j, count) = (i + usize::from(x <= y), j + usize::from(y <= x), count + u32::from(x == y));
    }
    count
}

/// Neighbours mostly start and end alike, which takes no edit.
fn edits(mut a: &[u64], mut b: &[u64]) -> u32 {
    while let ([x, left @ ..], [y, right @ ..]) = (a, b)
        && x == y
    {
        (a, b) = (left, right);
    }
    while let ([left @ .., x], [right @ .., y]) = (a, b)
        && x == y
    {
        (a, b) = (left, right);
    }
    strsim::generic_levenshtein(&a.to_vec(), &b.to_vec()) as u32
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_is_never_below_the_similarity() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut code =
            || Vec::from_iter((0..random.usize(1..9)).map(|_| format!("w{}", random.u8(..5)))).join(" ");
        let shapes = Vec::from_iter(
            (0..150).map(|_| Features::of(&Shape { defect: code(), patch: code(), ..Shape::default() })),
        );
        for (a, b) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
            let exact = a.similarity(b, 0.0).unwrap();
            assert!(
                a.sketch.most_similarity(&b.sketch, exact).is_some() && a.similarity(b, exact) == Some(exact)
            );
        }
    }
}
