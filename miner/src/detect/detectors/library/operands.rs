//! Questions about the operands of an operator or a call.

use crate::java::{Kind, Node, Role, Unit};

/// The position counts from zero. Parentheses are left off.
pub(super) fn argument(call: Node<'_>, position: usize) -> Option<Node<'_>> {
    call.arguments().nth(position).map(Node::without_parentheses)
}

/// The left and right operands, without their parentheses.
pub(super) fn sides(operation: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let side = |role| operation.child(role).map(Node::without_parentheses);
    side(Role::Left).zip(side(Role::Right))
}

/// An expression with all the parentheses around it.
pub(super) fn outermost(expression: Node<'_>) -> Node<'_> {
    expression
        .ancestors()
        .take_while(|outer| outer.kind() == Kind::Parenthesized)
        .last()
        .unwrap_or(expression)
}

/// Whether a value has one of these types, once it is unboxed.
pub(super) fn is_typed<'t>(unit: &Unit<'t>, value: Node<'t>, types: &[&str]) -> bool {
    unit.type_of(value).is_some_and(|found| types.iter().any(|name| found.unboxed().is(name)))
}

pub(super) fn is_integral<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    is_typed(unit, value, &["byte", "short", "int", "long"])
}

/// Whether it calls one of these static methods of a class, given by its qualified name.
pub(super) fn is_static_call<'t>(unit: &Unit<'t>, call: Node<'t>, class: &str, methods: &[&str]) -> bool {
    let owner = || match call.child(Role::Object) {
        Some(qualifier) => unit.class_of_qualifier(qualifier),
        None => unit.static_import_of(call.name()),
    };
    call.kind() == Kind::Call && methods.contains(&call.name()) && owner().is_some_and(|owner| owner == class)
}
