//! A text is continued on the next line, and the words on both sides of the break run together.

use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "missing-space",
    family: "format",
    title: "Two words of a text run together",
    why: "A line break between two literals adds no space. A query with the joined words fails, and a \
          message is hard to read.",
    example: [
        "String query() {\n    return \"select name from orders\"\n        + \"where paid = 1\";\n}",
        "String query() {\n    return \"select name from orders\"\n        + \" where paid = 1\";\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.78,
    suppressed_by: &[],
    looks_at: &[Kind::Binary],
    find,
};

fn find<'t>(unit: &Unit<'t>, sum: Node<'t>) -> Option<Finding> {
    let right =
        sum.child(Role::Right).filter(|right| right.kind() == Kind::String && sum.operator() == "+")?;
    let before = sum.child(Role::Left)?;
    let left = before.child(Role::Right).filter(|_| before.operator() == "+").unwrap_or(before);
    if left.kind() != Kind::String || unit.line(left) == unit.line(right) {
        return None;
    }
    let inner = |literal: Node<'t>| literal.text().strip_prefix('"')?.strip_suffix('"');
    // Keys, addresses and encoded data have no spaces, and may be broken anywhere.
    let (last, first) = (inner(left)?.rsplit_once(' ')?.1, inner(right)?.split_once(' ')?.0);
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|each| each.is_ascii_alphabetic() || each == b'_');
    // Text that was wrapped at a fixed width breaks within words, so one side must be a word for sure.
    let is_common = |word: &str| COMMON.split(' ').any(|each| each.eq_ignore_ascii_case(word));
    // In a query, the last word may be `o.paid` or `:id`.
    let ends_word = last.ends_with(|end: char| end.is_ascii_alphanumeric()) && !last.contains(['\\', '%']);
    if !ends_word || !is_word(first) || !is_common(last) && !is_common(first) {
        return None;
    }
    let title = format!("The text reads `{last}{first}`");
    let finding = Finding::new(
        right,
        title,
        format!("Line {} ends without a space, and this one starts without.", unit.line(left)),
    );
    Some(finding.with_fix(right.range(), format!("\" {}\"", inner(right)?)))
}

const COMMON: &str = "the and for from where with that this which when not but was were has have will should must \
    because please into than are is of to be by or if in on it a an as you your select join order group set values";
