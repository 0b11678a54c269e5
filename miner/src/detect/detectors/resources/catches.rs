//! The parts of a `catch` clause.

use crate::java::{Kind, Node, Role};

/// The simple names of the exceptions that it catches.
pub(super) fn caught_types(clause: Node<'_>) -> impl Iterator<Item = &str> {
    let types =
        clause.child_of_kind(Kind::CatchParameter).and_then(|each| each.child_of_kind(Kind::CatchTypes));
    types.into_iter().flat_map(Node::parts).filter_map(|each| each.leaves().last()).map(Node::text)
}

pub(super) fn caught_name(clause: Node<'_>) -> &str {
    clause.child_of_kind(Kind::CatchParameter).map_or("", Node::name)
}

/// Whether the exception's name says that it is dropped on purpose.
pub(super) fn is_named_unwanted(clause: Node<'_>) -> bool {
    let name = caught_name(clause).to_ascii_lowercase();
    ["ign", "expected", "unused", "_", "swallow", "suppress"].iter().any(|start| name.starts_with(start))
}

/// Where its block names the exception.
pub(super) fn exception_uses(clause: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let name = caught_name(clause);
    clause.child(Role::Body).into_iter().flat_map(Node::leaves).filter(move |leaf| leaf.text() == name)
}

/// The block of its `try`.
pub(super) fn attempted(clause: Node<'_>) -> Option<Node<'_>> {
    clause.parent()?.child(Role::Body)
}
