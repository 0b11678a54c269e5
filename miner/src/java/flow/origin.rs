//! Where a value comes from: from outside the method, or from what its author has spelled out.
//!
//! A lookup misses for a key that a user or a caller chose. It does not for a constant, for the
//! object's own state, or for a position that a loop has just counted to.

use super::values::bare;
use crate::java::{Kind, Node, Role, Unit};

/// A value that is passed through more local variables than this is taken to be the method's own.
const MAX_STEPS: usize = 4;

/// Whether a value is read from a parameter of a method that other classes can call, or is what
/// another object answered.
pub(crate) fn is_from_outside<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    comes_in(unit, value, MAX_STEPS)
}

fn comes_in<'t>(unit: &Unit<'t>, value: Node<'t>, steps: usize) -> bool {
    let value = bare(value);
    let follows = |inner: Node<'t>| steps > 0 && comes_in(unit, inner, steps - 1);
    match unit.variable_of(value) {
        Some(variable) if variable.declaration.kind() == Kind::Parameter => {
            variable.declaration.member().is_some_and(|method| !method.has_modifier("private"))
        }
        Some(variable) => {
            let is_answer = |source: Node<'t>| {
                source.kind() == Kind::Call
                    && source
                        .child(Role::Object)
                        .is_some_and(|object| unit.class_of_qualifier(object).is_none())
            };
            variable.declaration.kind() == Kind::Local
                && variable.initializer().is_some_and(|source| is_answer(bare(source)) || follows(source))
        }
        None => match value.kind() {
            Kind::Binary => value.parts().any(follows),
            Kind::Call | Kind::New | Kind::FieldAccess => {
                value.child(Role::Object).into_iter().chain(value.arguments()).any(follows)
            }
            _ => false,
        },
    }
}

/// Whether a call looks up a name or a number from outside, and nothing that is spelled out.
pub(crate) fn has_open_key<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    let is_spelled_out = |argument: Node<'t>| {
        argument.kind() == Kind::ClassLiteral
            || argument.is_constant() && !matches!(argument.kind(), Kind::Boolean | Kind::Null)
    };
    // A request or a context is no key: what is asked of it is there for all, or for none.
    let is_key = |argument: Node<'t>| {
        let is_value = unit.type_of(argument).is_some_and(|own| {
            matches!(own.unboxed().name.as_str(), "java.lang.String" | "int" | "long" | "java.util.UUID")
                && own.dimensions == 0
        });
        (is_value || is_search(call)) && is_from_outside(unit, argument)
    };
    !call.arguments().any(is_spelled_out) && call.arguments().any(is_key)
}

/// Whether a call's name says that it may find nothing.
pub(crate) fn is_search(call: Node<'_>) -> bool {
    ["find", "lookup", "lookUp", "search"].iter().any(|verb| call.name().starts_with(verb))
}
