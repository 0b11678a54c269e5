//! Whether a path leads to a null where a mined rewrite would guard against one.

use super::checks::is_in_test;
use super::values::Value;
use crate::java::resolve::scope::Variable;
use crate::java::summary::When;
use crate::java::{Kind, Node, Role, Unit};

/// The call has been tested already, or its method returns null only for a null or empty argument,
/// and this one is known not to be null.
pub(crate) fn is_null_ruled_out<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    let is_set = |value: Node<'t>| unit.value(value).is_some_and(|value| value.is_never_null());
    let sources = unit.null_sources(call);
    is_set(call)
        || !sources.is_empty()
            && sources.iter().all(|source| match source.exit.map(|exit| exit.when) {
                Some(When::Argument(at)) if source.depth == 0 => call.arguments().nth(at).is_some_and(is_set),
                _ => false,
            })
}

/// Whether a value is null on some path, or comes from a call that returns null, a field that the
/// class expects to be null or a caller that we cannot see, and the method does not rely on it.
pub(crate) fn may_be_null<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    match unit.value(value) {
        Some(Value::Null(null)) => return null.guards.is_empty() && null.calls.is_empty(),
        Some(known) if known.is_never_null() => return false,
        _ => {}
    }
    let is_nullable = |source: Node<'t>| {
        let call = source.child(Role::Value).filter(|_| source.kind() == Kind::Cast).unwrap_or(source);
        let is_by_position = call.arguments().any(|argument| argument.kind() == Kind::Integer);
        call.kind() == Kind::Call
            && !is_by_position
            && (unit.callee(call).is_some_and(|callee| callee.marks.nullable)
                || !unit.null_sources(call).is_empty())
            && !is_null_ruled_out(unit, call)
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
            (Kind::Field, None) => {
                let meets_null = |place: Node<'t>| {
                    place.parent().is_some_and(|outer| {
                        outer.child(Role::Right).is_some_and(|other| other.kind() == Kind::Null)
                    })
                };
                variable.declaration.annotation("Nullable").is_some()
                    || unit.uses(variable).into_iter().any(meets_null)
            }
            // A named constant is one of a fixed set, and so is what callers pass for it.
            (Kind::Parameter, None)
                if value
                    .receiver_of()
                    .is_some_and(|call| call.arguments().all(|other| other.kind().is_literal())) =>
            {
                // Whoever overrides a method, or keeps it from the public, knows what it is given.
                let is_open_to_all = |method: Node<'t>| {
                    method.has_modifier("public") && method.annotation("Override").is_none()
                };
                let mut marks = variable.declaration.annotations();
                variable.name.member().is_some_and(is_open_to_all)
                    && marks.all(|mark| mark.name().ends_with("Nullable"))
            }
            _ => false,
        };
    let is_open =
        is_nullable(value.without_parentheses()) || unit.variable(value).is_some_and(comes_from_outside);
    is_open && !value.member().into_iter().flat_map(Node::descendants).any(is_relied_on)
}
