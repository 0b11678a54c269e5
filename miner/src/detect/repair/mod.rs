//! The repairs that detectors and mined rules share.

mod closing;
mod exit;
mod guard;
mod naming;

pub(super) use closing::close;
pub(crate) use exit::gives_nothing;
pub(super) use guard::{constant_first, guard};
pub(super) use naming::class_name;

use super::Remedy;
use crate::java::pattern::rewrite::Splice;
use crate::java::{Node, has_comment};

/// An edit, with the classes that the file must import for it.
pub(crate) struct Repair {
    pub splice: Splice,
    pub imports: Vec<String>,
}

impl From<Repair> for Remedy {
    fn from(Repair { splice, imports }: Repair) -> Self {
        Self::Patch { splice, imports }
    }
}

/// Whether a comment stands above a statement, in it or after it. It may say that the code is meant.
pub(super) fn is_commented(statement: Node<'_>) -> bool {
    has_comment(&statement.source()[statement.start_with_comments()..end_with_comment(statement)])
}

/// The end of a statement, or of the `//` comment after it.
pub(super) fn end_with_comment(statement: Node<'_>) -> usize {
    let end = statement.range().end;
    let rest = statement.source()[end..].split(['\r', '\n']).next().unwrap_or_default();
    if rest.trim_start().starts_with("//") { end + rest.len() } else { end }
}
