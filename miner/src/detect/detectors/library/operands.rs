//! Questions about the operands of an operator or a call.

use crate::java::flow::body_around;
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

/// The terms of `a + b + c`, from left to right. Any other expression is its own only term.
pub(super) fn terms(sum: Node<'_>) -> Vec<Node<'_>> {
    let (mut found, mut rest) = (Vec::new(), sum.without_parentheses());
    while let Some((left, right)) = sides(rest).filter(|_| rest.operator() == "+") {
        found.push(right);
        rest = left;
    }
    found.push(rest);
    found.reverse();
    found
}

/// Whether the name of a variable or a getter ends in one of these lower-case words.
pub(super) fn is_named(value: Node<'_>, endings: &[&str]) -> bool {
    let name = if value.kind() == Kind::Name { value.text() } else { value.name() }.to_ascii_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// The one method of the same class that an unqualified call can mean.
pub(super) fn own_method(call: Node<'_>) -> Option<Node<'_>> {
    /// A class with more is not searched for each call.
    const MAX_MEMBERS: usize = 400;
    if call.kind() != Kind::Call || call.child(Role::Object).is_some_and(|object| object.kind() != Kind::This)
    {
        return None;
    }
    let members = call.enclosing(&[Kind::ClassBody, Kind::EnumMembers])?.parts().take(MAX_MEMBERS);
    let mut fitting = members.filter(|member| {
        member.kind() == Kind::Method
            && member.name() == call.name()
            && member.parameters().count() == call.arguments().count()
    });
    fitting.next().filter(|method| !method.is_broken() && fitting.next().is_none())
}

/// The values that a method or a lambda returns.
pub(super) fn results(function: Node<'_>) -> Vec<Node<'_>> {
    match function.child(Role::Body) {
        Some(body) if body.kind() == Kind::Block => {
            let exits = body
                .descendants()
                .filter(|node| node.kind() == Kind::Return && body_around(*node) == Some(body));
            exits.filter_map(|exit| exit.parts().next()).flat_map(outcomes).collect()
        }
        body => body.into_iter().flat_map(outcomes).collect(),
    }
}

/// An expression, or the branches of a conditional one.
pub(super) fn outcomes(value: Node<'_>) -> Vec<Node<'_>> {
    match value.without_parentheses() {
        choice if choice.kind() == Kind::Ternary => [Role::Then, Role::Else]
            .into_iter()
            .filter_map(|role| choice.child(role))
            .flat_map(outcomes)
            .collect(),
        plain => vec![plain],
    }
}
