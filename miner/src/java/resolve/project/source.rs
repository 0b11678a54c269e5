//! Reads the text of a Java file, unless a tool generated it.

use crate::java::is_generated;
use crate::model::SkipReason;
use crate::repo::decode;

/// The text of a file that is worth learning from or commenting on.
pub(crate) fn source_text(bytes: Result<Vec<u8>, SkipReason>) -> Result<String, SkipReason> {
    let text = decode(bytes?);
    if is_generated(&text) { Err(SkipReason::Generated) } else { Ok(text) }
}
