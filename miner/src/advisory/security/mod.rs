//! Security templates: the fix of an advisory, learned from that one example.
//!
//! One example says nothing about what may vary, so nothing does: these have no holes, and match
//! the very tokens that were fixed, in any layout and in any part of a class.

mod detect;
mod hunk;
mod learn;

use crate::model::Security;
use crate::repo::file_name;
pub(crate) use detect::{Alarm, Gain, Revision, gain};
pub(crate) use hunk::changed_lines;
pub(crate) use learn::templates;

impl Security {
    pub fn has_file(&self, path: &str) -> bool {
        self.record.files.iter().any(|file| file.name == file_name(path))
    }
}
