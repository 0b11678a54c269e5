//! Which files are the organization's own Java, and their text.

use super::decode;
use crate::SkipReason;
use crate::java::{is_generated, is_vendored_path};

/// Larger files are tables or generated code.
const MAX_FILE_BYTES: usize = 2 << 20;

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn is_own_java(path: &str) -> bool {
    path.ends_with(".java") && !is_vendored_path(path)
}

pub(super) fn within_limit(bytes: Vec<u8>) -> Result<String, SkipReason> {
    if bytes.len() > MAX_FILE_BYTES { Err(SkipReason::FileTooLarge) } else { Ok(decode(bytes)) }
}

/// The text of a file that is worth learning from or commenting on.
pub(crate) fn source_text(bytes: Option<Vec<u8>>) -> Result<String, SkipReason> {
    let text = within_limit(bytes.ok_or(SkipReason::MissingBlob)?)?;
    if is_generated(&text) { Err(SkipReason::Generated) } else { Ok(text) }
}
