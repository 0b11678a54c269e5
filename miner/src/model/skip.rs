//! Why some history teaches nothing.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a commit, file or edit was left out. It displays as a plural, to follow a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is described by its message")]
pub enum SkipReason {
    Merge,
    NoFixKeyword,
    TooManyFiles,
    Reverted,
    UnreadableCommit,
    MissingBlob,
    FileTooLarge,
    Generated,
    SyntaxError,
    EditTooLarge,
    LocalNames,
    UnknownClass,
    HalfAChange,
    CherryPick,
    Secret,
    CommitTooLarge,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Merge => "merge commits",
            Self::NoFixKeyword => "commits without a fix keyword",
            Self::TooManyFiles => "commits of more than five files",
            Self::Reverted => "commits that were reverted, or that revert",
            Self::UnreadableCommit => "commits whose trees are missing from the clone",
            Self::MissingBlob => "files missing from the clone",
            Self::FileTooLarge => "files over 2 MiB",
            Self::Generated => "generated files",
            Self::SyntaxError => "methods with a syntax error",
            Self::EditTooLarge => "edits too large to recur",
            Self::LocalNames => "edits that use their own class's names",
            Self::UnknownClass => "edits that name a class of unknown origin",
            Self::HalfAChange => "edits that followed a change of type",
            Self::CherryPick => "edits repeated by a cherry-pick",
            Self::Secret => "edits with text that looks like a secret",
            Self::CommitTooLarge => "commits with too many files, or too much Java",
        })
    }
}
