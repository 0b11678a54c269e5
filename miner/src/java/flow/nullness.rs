//! Whether a value that is compared with a constant could be null.

use super::checks::is_in_test;
use crate::java::resolve::scope::Variable;
use crate::java::{Kind, Node, Role, Unit};

/// Whether there is reason to think that a value can be null: it comes from a call that returns
/// null, or from outside the method, and nothing else in the method tests it or relies on it.
pub(crate) fn may_be_null<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    let is_nullable = |source: Node<'t>| {
        let call = source.child(Role::Value).filter(|_| source.kind() == Kind::Cast).unwrap_or(source);
        let is_by_position = call.arguments().any(|argument| argument.kind() == Kind::Integer);
        call.kind() == Kind::Call
            && !is_by_position
            && unit.callee(call).is_some_and(|callee| callee.marks.nullable)
    };
    let is_relied_on = |other: Node<'t>| {
        let is_compared =
            other.receiver_of().or(other.passed_to()).is_some_and(|call| call.name().starts_with("equals"));
        let is_used = other.role() == Role::Object || other.passed_to().is_some() || is_in_test(other);
        other != value
            && other.hash() == value.hash()
            && other.is_expression()
            && is_used
            && (other.index() < value.index() || !is_compared)
    };
    let comes_from_outside =
        |variable: &Variable<'t>| match (variable.declaration.kind(), variable.initializer()) {
            (_, Some(source)) => is_nullable(source),
            (Kind::Field, None) => variable.declaration.leaves().all(|word| word.text() != "final"),
            // A named constant is one of a fixed set, and so is what callers pass for it.
            (Kind::Parameter, None)
                if value
                    .receiver_of()
                    .is_some_and(|call| call.arguments().all(|other| other.kind().is_literal())) =>
            {
                let modifiers =
                    variable.name.member().and_then(|method| method.child_of_kind(Kind::Modifiers));
                !modifiers
                    .into_iter()
                    .flat_map(Node::leaves)
                    .any(|word| matches!(word.text(), "private" | "protected"))
            }
            _ => false,
        };
    let is_open =
        is_nullable(value.without_parentheses()) || unit.variable(value).is_some_and(comes_from_outside);
    is_open && !value.member().into_iter().flat_map(Node::descendants).any(is_relied_on)
}
