//! Which files are the organization's own Java, and their text.

use crate::java::{is_generated, is_vendored_path};
use crate::model::SkipReason;
use crate::repo::decode;

pub(crate) fn is_own_java(path: &str) -> bool {
    path.ends_with(".java") && !is_vendored_path(path)
}

/// The text of a file that is worth learning from or commenting on.
pub(crate) fn source_text(bytes: Result<Vec<u8>, SkipReason>) -> Result<String, SkipReason> {
    let text = decode(bytes?);
    if is_generated(&text) { Err(SkipReason::Generated) } else { Ok(text) }
}
