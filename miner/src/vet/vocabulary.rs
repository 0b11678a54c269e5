//! The names in a repository's files, so that a new rule is not looked for where it cannot be.

use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::java;

/// A thousand files set about a twentieth of them.
const BITS: usize = 1 << 18;

/// A bit for each name's hash. It only grows, so it may claim a name that is not there, but never
/// denies one that is.
#[derive(Serialize, Deserialize)]
pub(crate) struct Vocabulary(Vec<AtomicU64>);

impl Default for Vocabulary {
    fn default() -> Self {
        Self(std::iter::repeat_with(AtomicU64::default).take(BITS / 64).collect())
    }
}

impl Vocabulary {
    /// None for a word that is no name.
    fn bit_of(&self, word: &str) -> Option<(&AtomicU64, u64)> {
        word.starts_with(|first: char| first.is_ascii_alphabetic()).then(|| {
            let bit = xxh3_64(word.as_bytes()) as usize % BITS;
            (&self.0[bit / 64], 1 << (bit % 64))
        })
    }

    pub fn add(&self, code: &str) {
        for (bits, mask) in java::words(code).filter_map(|word| self.bit_of(word)) {
            // Most names are known, and a write would take the memory from the other threads.
            if bits.load(Ordering::Relaxed) & mask == 0 {
                bits.fetch_or(mask, Ordering::Relaxed);
            }
        }
    }

    pub fn may_have(&self, word: &str) -> bool {
        self.bit_of(word).is_none_or(|(bits, mask)| bits.load(Ordering::Relaxed) & mask != 0)
    }
}
