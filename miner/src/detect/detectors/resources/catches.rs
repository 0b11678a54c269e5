//! The parts of a `catch` clause.

use super::calls::{method_around, surroundings};
use crate::java::flow::is_caught_by;
use crate::java::{Kind, Node, Role, Type, Unit};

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

/// Whether it catches failures of many causes, so that the type alone says little of what happened.
pub(super) fn is_broad(clause: Node<'_>) -> bool {
    caught_types(clause).any(|name| {
        matches!(name, "Throwable" | "Exception" | "RuntimeException" | "IOException" | "SQLException")
    })
}

/// Whether it catches every unchecked exception.
pub(super) fn catches_all(clause: Node<'_>) -> bool {
    caught_types(clause).any(|name| matches!(name, "Throwable" | "Exception" | "RuntimeException"))
}

/// Whether a checked exception is caught around a place, or declared by its method.
pub(super) fn is_handled<'t>(unit: &Unit<'t>, at: Node<'t>, thrown: &Type) -> bool {
    let attempts = surroundings(at).filter(|outer| {
        outer.kind() == Kind::Try && outer.child(Role::Body).is_some_and(|body| body.contains(at))
    });
    let declared = method_around(at).and_then(|method| method.child_of_kind(Kind::Throws));
    attempts.flat_map(Node::parts).any(|clause| is_caught_by(unit, clause, thrown))
        || declared
            .into_iter()
            .flat_map(Node::parts)
            .any(|written| unit.is_assignable(thrown, &unit.written_type(written)) == Some(true))
}
