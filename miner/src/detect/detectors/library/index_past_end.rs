//! An array, list or string is read at its length, which is one past its last element.

use super::operands::{argument, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "index-past-end",
    family: "arithmetic",
    title: "An index is one past the end",
    why: "Positions run from 0 to the length minus one, so the read throws an \
          `IndexOutOfBoundsException`.",
    example: [
        "String last(List<String> names) {\n    return names.get(names.size());\n}",
        "String last(List<String> names) {\n    return names.get(names.size() - 1);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.95,
    suppressed_by: &[],
    looks_at: &[Kind::Index, Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, read: Node<'t>) -> Option<Finding> {
    let index = match read.name() {
        "get" | "set" | "charAt" => argument(read, 0)?,
        _ => read.child(Role::Index)?,
    };
    let sequence = read.child(Role::Object)?;
    let is_length = |node: Node<'t>| {
        matches!(node.name(), "length" | "size")
            && node.child(Role::Object).is_some_and(|object| object.hash() == sequence.hash())
    };
    // A map may well have its size as a key.
    let is_sequence = || {
        read.kind() == Kind::Index
            || unit.is_a(sequence, "java.util.List")
            || unit.is_a(sequence, "java.lang.CharSequence")
    };
    if is_length(index) {
        let title = format!("{} is past the end", quote(read.text()));
        return is_sequence().then(|| {
            Finding::new(
                index,
                title,
                format!("The last element is at {}.", quote(&format!("{} - 1", index.text()))),
            )
        });
    }
    let counter = unit.variable(index).filter(|variable| variable.declaration.parent_kind() == Kind::For)?;
    let each = counter.declaration.parent()?;
    let (test, body) = (each.child(Role::Condition)?, each.child(Role::Body)?);
    let (left, limit) = sides(test).filter(|(left, _)| left.hash() == index.hash())?;
    let (at, evidence) = match test.operator() {
        "<=" if is_length(limit) => (test, "On its last turn"),
        ">=" | ">" if is_length(counter.initializer()?) => (counter.initializer()?, "On its first turn"),
        _ => return None,
    };
    // The body may treat that turn apart, or step the counter before it reads.
    let is_handled = |node: Node<'t>| {
        node.hash() == left.hash()
            && (node.is_written()
                || node
                    .parent()
                    .is_some_and(|outer| matches!(outer.operator(), "==" | "!=" | "<" | ">=" | ">")))
    };
    if !body.contains(read)
        || body.descendants().any(is_handled)
        || test.descendants().any(Node::is_written)
        || !is_sequence()
    {
        return None;
    }
    let title = format!("The loop runs one past the end of {}", quote(sequence.text()));
    Some(Finding::new(
        at,
        title,
        format!("{evidence}, {} on line {} reads at the length.", quote(read.text()), unit.line(read)),
    ))
}
