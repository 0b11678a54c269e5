//! An array, list or string is read at its length, which is one past its last element.

use super::constants::integer_value;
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
    if index.kind() == Kind::Integer {
        let position = integer_value(unit, index)?;
        let guard = guard_of(read, &is_length).filter(|_| is_sequence())?;
        let length = integer_value(unit, sides(guard)?.1)?;
        let is_short = match guard.operator() {
            "==" => length <= position,
            // A test for any element at all is not meant to vouch for the second.
            ">=" => length == position && position > 1,
            ">" => length == position - 1 && position > 1,
            _ => false,
        };
        let evidence = format!(
            "{} on line {} admits a length of {}.",
            quote(guard.text()),
            unit.line(guard),
            length.saturating_add(i64::from(guard.operator() == ">"))
        );
        return is_short
            .then(|| Finding::new(read, format!("{} can be past the end", quote(read.text())), evidence));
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

/// The nearest test of the length that must hold for a read to run, if nothing can have changed it.
fn guard_of<'t>(read: Node<'t>, is_length: &dyn Fn(Node<'t>) -> bool) -> Option<Node<'t>> {
    let branch = std::iter::once(read).chain(read.ancestors()).find(|outer| outer.role() == Role::Then)?;
    let guard = branch.parent()?.child(Role::Condition)?.without_parentheses();
    let (length, limit) = sides(guard)?;
    let sequence = read.child(Role::Object)?;
    let only_reads = |node: Node<'t>| {
        node.hash() != sequence.hash()
            || node.index() > read.index()
            || node
                .parent()
                .is_some_and(|user| user.kind() == Kind::Index || matches!(user.name(), "get" | "charAt"))
    };
    (is_length(length) && limit.kind() == Kind::Integer && branch.descendants().all(only_reads))
        .then_some(guard)
}
