//! The id of a commit.

use std::fmt;
use std::str::FromStr;

use gix::ObjectId;

/// The id of a commit, shown in full hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommitId(pub(crate) ObjectId);

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The text given for a [`CommitId`] is not a full hexadecimal id.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a full commit id")]
pub struct InvalidCommitId(String);

impl FromStr for CommitId {
    type Err = InvalidCommitId;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        ObjectId::from_hex(hex.as_bytes()).map(Self).map_err(|_| InvalidCommitId(hex.to_owned()))
    }
}
