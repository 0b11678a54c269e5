//! How much one tree or change may hold. docs/limits.md sets each beside what real histories bring.
//!
//! Git stores a file or folder once however often it occurs, so a few kilobytes can stand for
//! terabytes. Everything here is therefore counted before the work that it bounds.

use super::Error;

/// Larger files are tables or generated code.
pub(crate) const MAX_FILE_BYTES: u64 = 2 << 20;

/// The files and folders that one change touches, or that lead to one commit's Java.
pub(crate) const MAX_ENTRIES: u64 = 500_000;

/// The paths of those entries, added up.
pub(crate) const MAX_PATH_BYTES: u64 = 64 << 20;

/// The tree objects that are read to list one commit, or to compare two.
pub(crate) const MAX_TREE_BYTES: u64 = 64 << 20;

/// Any object, such as a commit or the base of a delta, whose size no other limit sees.
pub(crate) const MAX_OBJECT_BYTES: u64 = 128 << 20;

pub(crate) const MAX_CHANGED_FILES: usize = 20_000;

/// Both versions of each Java file of a change.
pub(crate) const MAX_CHANGED_BYTES: u64 = 256 << 20;

/// All the Java of one commit.
pub(crate) const MAX_PROJECT_BYTES: u64 = 1 << 30;

/// A limit that was passed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Excess {
    #[error("the change has over 500,000 files and folders, or over 64 MiB of their names")]
    ChangedEntries,
    #[error("the change has over 20,000 Java files")]
    ChangedFiles,
    #[error("the change has over 256 MiB of Java")]
    ChangedBytes,
    #[error("the tree has over 500,000 files and folders, or over 64 MiB of their names")]
    Entries,
    #[error("the tree has over 1 GiB of Java")]
    ProjectBytes,
}

impl From<Excess> for Error {
    fn from(excess: Excess) -> Self {
        Self::TooLarge(excess.to_string())
    }
}

/// The bytes that reading files of these sizes takes. A missing or oversized one is never read.
pub(crate) fn bytes_to_read(sizes: impl Iterator<Item = Option<u64>>) -> u64 {
    sizes.flatten().filter(|size| *size <= MAX_FILE_BYTES).sum()
}

/// Refuses a change of too many Java files, or too large ones. `sizes` has two for each file.
pub(crate) fn check_change(files: usize, sizes: impl Iterator<Item = Option<u64>>) -> Result<(), Excess> {
    // Nearly every change has too few files to need their sizes.
    let could_exceed = 2 * files as u64 * MAX_FILE_BYTES > MAX_CHANGED_BYTES;
    if files > MAX_CHANGED_FILES {
        Err(Excess::ChangedFiles)
    } else if could_exceed && bytes_to_read(sizes) > MAX_CHANGED_BYTES {
        Err(Excess::ChangedBytes)
    } else {
        Ok(())
    }
}
