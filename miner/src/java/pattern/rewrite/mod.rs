//! Writes a template's patch at a place, with that place's own names and layout.

pub(crate) mod amend;
pub(crate) mod fill;
pub(crate) mod imports;
pub(crate) mod layout;
pub(crate) mod leftovers;

use std::ops::Range;

pub(crate) use imports::insertions as import_insertions;
pub(crate) use layout::standalone;

use crate::java::{Project, Unit};

/// Text to put in place of a range of a file.
#[derive(Clone, Debug)]
pub(crate) struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

/// Applies splices that do not overlap. Insertions at one place keep their order.
pub(crate) fn apply(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|splice| splice.range.start);
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for splice in splices {
        out.push_str(&text[copied..splice.range.start]);
        out.push_str(&splice.text);
        copied = splice.range.end;
    }
    out + &text[copied..]
}

/// A file, and the project around it.
pub(crate) struct Place<'a, 't> {
    pub unit: &'a Unit<'t>,
    pub project: &'a Project<'a>,
    pub path: &'a str,
}
