//! Which files are the organization's own Java, and their text.

use super::{FileId, decode};
use crate::SkipReason;
use crate::java::{is_generated, is_vendored_path};

/// Where a project's files are kept.
pub(crate) trait Contents {
    /// Told without reading the file. `None` if it is missing.
    fn size(&self, path: &str, id: FileId) -> Option<u64>;

    /// A file over the limit is refused unread.
    fn read(&self, path: &str, id: FileId) -> Result<Vec<u8>, SkipReason>;
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn is_own_java(path: &str) -> bool {
    path.ends_with(".java") && !is_vendored_path(path)
}

/// The text of a file that is worth learning from or commenting on.
pub(crate) fn source_text(bytes: Result<Vec<u8>, SkipReason>) -> Result<String, SkipReason> {
    let text = decode(bytes?);
    if is_generated(&text) { Err(SkipReason::Generated) } else { Ok(text) }
}
