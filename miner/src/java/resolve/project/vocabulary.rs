//! The names and literals that stand in a project's Java, which its readers therefore know.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::java::{Project, words};
use crate::repo::decode;

/// A search gives up after so much, and what it has not found counts as unknown.
const MAX_SEARCHED_BYTES: usize = 256 << 20;
const MAX_SEARCHED_WORDS: usize = 8_000_000;

/// Something that code may name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Mention {
    /// A whole token.
    Word(u64),
    /// A top-level class, by its qualified name or by its simple one where its package is in reach.
    Class { qualified: u64, simple: u64, package: u64 },
}

/// The hash of a dotted name continues that of the name before its last dot.
fn extended(hash: u64, word: &str) -> u64 {
    xxh3_64_with_seed(word.as_bytes(), hash)
}

fn dotted(name: &str) -> u64 {
    name.split('.').fold(0, extended)
}

impl Mention {
    pub fn word(token: &str) -> Self {
        // The lexer splits a number at its point, and leaves a quoted text whole.
        Self::Word(if token.starts_with(['"', '\'']) { extended(0, token) } else { dotted(token) })
    }

    pub fn class(package: &str, name: &str) -> Self {
        if package.is_empty() {
            return Self::word(name);
        }
        let start = dotted(package);
        Self::Class { qualified: extended(start, name), simple: dotted(name), package: extended(start, "*") }
    }
}

/// One file's tokens and dotted names, as sorted hashes. Comments are no part of it.
pub(crate) struct Vocabulary {
    hashes: Box<[u64]>,
    bytes: usize,
}

impl Vocabulary {
    pub fn of(text: &str) -> Self {
        let mut hashes = FxHashSet::default();
        let (mut name, mut previous, mut is_package) = (0, "", false);
        for word in words(text) {
            // A file has its own package in reach, as if it imported all of it.
            if word == ";" && is_package {
                hashes.insert(extended(name, "*"));
            }
            is_package = word == "package" || is_package && word != ";";
            if word != "." {
                name = extended(if previous == "." { name } else { 0 }, word);
                hashes.extend([name, extended(0, word)]);
            }
            previous = word;
        }
        let mut hashes = Box::from_iter(hashes);
        hashes.sort_unstable();
        Self { hashes, bytes: text.len() }
    }

    pub fn has(&self, mention: Mention) -> bool {
        let has = |hash: u64| self.hashes.binary_search(&hash).is_ok();
        match mention {
            Mention::Word(word) => has(word),
            Mention::Class { qualified, simple, package } => has(qualified) || has(simple) && has(package),
        }
    }
}

impl Project<'_> {
    /// Whether any of its Java files names this. They are read one at a time, until one does.
    pub fn mentions(&self, mention: Mention) -> bool {
        *self.mentioned.borrow_mut().entry(mention).or_insert_with(|| self.search(mention))
    }

    fn search(&self, mention: Mention) -> bool {
        let (mut seen, mut bytes, mut hashes) = (FxHashSet::default(), 0, 0);
        for (path, id) in self.java_files("").into_iter().filter(|(_, id)| seen.insert(*id)) {
            let read = || self.read(&path, id).map(|file| Arc::new(Vocabulary::of(&decode(file))));
            let Ok(vocabulary) = self.memo.vocabularies.try_get_or(id, read) else { continue };
            if vocabulary.has(mention) {
                return true;
            }
            (bytes, hashes) = (bytes + vocabulary.bytes, hashes + vocabulary.hashes.len());
            if bytes > MAX_SEARCHED_BYTES || hashes > MAX_SEARCHED_WORDS {
                break;
            }
        }
        false
    }
}
