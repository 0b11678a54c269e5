//! Extracts defect-patch pairs from commits (Precfix, section 4.1.1).
//!
//! The paper reads only small commits with a fix keyword, and only replaced lines. Keywords miss
//! most fixes and a third of fixes only insert code, so by default every commit is read and
//! insertions count too; message and size are kept as evidence.

mod extract;
mod guard;
mod holes;
mod lines;
mod narrow;
mod partner;
mod parts;
mod sieve;
mod usage;
mod vouched;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub(crate) use extract::{Reading, extract, pair_of_whole, pairs_between};
pub(crate) use usage::{Usage, usages};

use super::mend::Mend;
use super::rename::Naming;
use crate::java::{Kind, Node};
use crate::model::{Shape, SkipReason, WhenNull};
use crate::study::classify::Class;

/// One commit, reduced to what it teaches. It depends on that commit alone, so it can be cached.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct MinedCommit {
    pub commit: String,
    pub time: i64,
    /// A hash of the name: enough to count people.
    pub author: u64,
    pub subject: String,
    pub class: Class,
    pub extent: Extent,
    /// The commit that this one says it reverts, perhaps abbreviated.
    pub reverts: Option<String>,
    pub pairs: Vec<Pair>,
    /// Only a small bug fix has any.
    pub mends: Vec<Mend>,
    pub naming: Naming,
    /// Hashes of the members that it wrote or changed, by which vetting dates standing code.
    pub written: Vec<u32>,
    pub skipped: Vec<(SkipReason, u32)>,
}

/// How far a commit's changes to Java reach, for the patch study.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Extent {
    pub files: u32,
    /// Added and removed together.
    pub lines: u32,
    /// Of a bug fix: the shipped files that it changed, and the hashes of the methods that it replaced.
    pub paths: Vec<String>,
    pub replaced: Vec<u32>,
}

impl MinedCommit {
    /// The clone lacks part of the commit, so a fuller clone would teach more.
    pub fn is_damaged(&self) -> bool {
        self.skipped
            .iter()
            .any(|(reason, _)| matches!(reason, SkipReason::UnreadableCommit | SkipReason::MissingBlob))
    }
}

/// One historical defect and its patch.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Pair {
    /// See [`site_key`].
    pub site: u64,
    pub shape: Shape,
    /// The key that its shape had when it was mined, if it has followed a rename since.
    pub first_key: Option<u64>,
    /// What stood in each of the shape's holes.
    pub slots: Vec<Slot>,
    /// The key of the shape that would undo this edit.
    pub inverse: Option<u64>,
    pub outcome: Outcome,
    /// How the result was used: the expected type, or the method called on it.
    pub context: SmolStr,
    /// For a guard: what the code had already asked, which was not enough.
    pub asked: Vec<SmolStr>,
    /// For a guard against null: what it does then, if that could be done elsewhere too.
    pub when_null: Option<WhenNull>,
    pub module: SmolStr,
    /// A hash of the file's name, which survives moves.
    pub file: u64,
    pub is_test: bool,
    /// It names a class of its own repository.
    pub is_internal: bool,
    /// The defect used something deprecated, by this commit or before it.
    pub was_deprecated: bool,
    /// No different edit was made in the same method.
    pub is_alone: bool,
}

impl Pair {
    /// From the code and its place but not the commit, so that a cherry-pick has the same id.
    /// Votes follow a template through these ids, so no rename changes one.
    pub fn id(&self) -> u64 {
        self.site.rotate_left(1) ^ self.first_key.unwrap_or_else(|| self.shape.key())
    }

    /// The same for two copies of one fix, unless they are now about different classes: a fork
    /// may have renamed a class that its origin has not.
    pub fn copy_key(&self) -> u64 {
        let subjects = self.slots.iter().filter(|slot| slot.is_subject);
        let seed = self.site.rotate_left(1) ^ self.shape.key();
        subjects
            .flat_map(|slot| &slot.declared)
            .fold(seed, |key, name| xxh3_64_with_seed(name.as_bytes(), key))
    }
}

/// Identifies a piece of code by its tokens, its method and its file's name, wherever those move.
pub(crate) fn site_key(path: &str, code: Node<'_>) -> u64 {
    let method = code.member().map_or("", Node::name);
    xxh3_64([file_key(path), xxh3_64(method.as_bytes()), code.hash()].map(u64::to_le_bytes).as_flattened())
}

fn file_key(path: &str) -> u64 {
    xxh3_64(crate::repo::file_name(path).as_bytes())
}

/// What an edit did to the type of its expression.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Outcome {
    SameType,
    NewType(SmolStr),
    Unknown,
}

/// What filled a hole in one pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Slot {
    pub filler: Filler,
    pub declared: Option<SmolStr>,
    /// The defect compares it or calls a method on it, so its type decides what the code means.
    /// For a call, that type is the most general one that has the method.
    pub is_subject: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Filler {
    Literal(SmolStr),
    Constant,
    Variable,
    /// The result of the named method.
    Call(SmolStr),
    Expression,
    /// A type, or a list of statements or arguments.
    Syntax,
    /// Only in the patch: the exception of the enclosing `catch`.
    Caught,
    /// Only in the patch: a variable that it declares, with the name that it had.
    Declared(SmolStr),
}

impl Filler {
    pub fn of_value(node: Node<'_>) -> Self {
        match node.kind() {
            kind if kind.is_literal() => Self::Literal(node.text().into()),
            _ if node.is_constant() => Self::Constant,
            Kind::Call => Self::Call(node.name().into()),
            _ => Self::Expression,
        }
    }
}

impl Slot {
    pub fn untyped(filler: Filler) -> Self {
        Self { filler, declared: None, is_subject: false }
    }
}
