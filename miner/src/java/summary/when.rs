//! Tells under what circumstances a method returns null.

use super::When;
use crate::java::flow::bare;
use crate::java::{Kind, Node, Role, Unit, is_logging, null_test};

/// Java makes code handle these where they cannot happen.
const FORMAL_EXCEPTIONS: [&str; 8] = [
    "InstantiationException",
    "IllegalAccessException",
    "InvocationTargetException",
    "NoSuchMethodException",
    "UnsupportedEncodingException",
    "NoSuchAlgorithmException",
    "CloneNotSupportedException",
    "ReflectiveOperationException",
];

/// `origin` is the null that is returned as `result`, or the test that found it. Each of
/// `parameters` comes with its name.
pub(super) fn when<'t>(
    unit: &Unit<'t>,
    result: Node<'t>,
    origin: Node<'t>,
    parameters: &[(Node<'t>, Node<'t>)],
) -> When {
    let exit = result.enclosing(&[Kind::Return]);
    let before = exit.and_then(|exit| exit.parent()?.parts().take_while(|other| *other != exit).last());
    // What follows `if (a != null) return …;` is for a null `a` too.
    let choice = result.enclosing(&[Kind::If, Kind::Ternary, Kind::Catch, Kind::Switch]).or(before);
    if before.is_some_and(never_completes) || choice.is_some_and(|choice| choice.kind() == Kind::Switch) {
        return When::State;
    }
    if let Some(attempt) = choice.filter(|choice| matches!(choice.kind(), Kind::Catch | Kind::Try)) {
        let mut clauses =
            std::iter::once(attempt).chain(attempt.parts()).filter(|part| part.kind() == Kind::Catch);
        return if clauses.any(hides_failure) { When::Failure } else { When::State };
    }
    let condition =
        choice.filter(|choice| !choice.kind().is_loop()).and_then(|choice| choice.child(Role::Condition));
    let parts = || condition.into_iter().flat_map(Node::descendants);
    let position = |name: Node<'t>| parameters.iter().position(|(_, own)| *own == name);
    let is_logged = bare(result).kind() == Kind::Null
        && before.and_then(|last| last.parts().next()).is_some_and(is_logging);
    for test in parts().chain([origin]).filter_map(null_test) {
        let variable = unit.variable_of(test.subject);
        let source = variable.map_or(Some(test.subject), |variable| variable.initializer()).map(bare);
        if let Some(position) = variable.and_then(|variable| position(variable.name)) {
            return When::Argument(position);
        }
        // Passing on another call's null is mostly a precaution, unless that call looks something up.
        let is_replaced =
            variable.is_some_and(|own| !own.is_field() && unit.uses(own).into_iter().any(Node::is_written));
        let is_precaution = test.is_exact && !is_logged && (is_replaced || !source.is_some_and(is_lookup));
        if is_precaution || variable.is_some_and(|variable| variable.is_field()) {
            return When::State;
        }
    }
    let variables = Vec::from_iter(
        parts()
            .filter(|part| part.is_expression() && !part.is_constant())
            .filter_map(|part| unit.variable_of(part)),
    );
    match variables.iter().map(|variable| position(variable.name)).collect::<Option<Vec<_>>>().as_deref() {
        Some([position, ..]) => When::Argument(*position),
        _ if condition.is_some() && variables.iter().all(|variable| variable.is_field()) => When::State,
        _ => When::Otherwise,
    }
}

fn is_lookup(call: Node<'_>) -> bool {
    let name = call.name();
    call.kind() == Kind::Call
        && call.arguments().next().is_some()
        && (matches!(name, "get" | "remove")
            || ["find", "select", "query"].iter().any(|verb| name.starts_with(verb)))
}

/// Whether a statement throws, or calls a method whose name says that it does.
fn never_completes(statement: Node<'_>) -> bool {
    let call = statement.parts().next().filter(|_| statement.kind() == Kind::ExpressionStatement);
    statement.kind() == Kind::Throw
        || call.is_some_and(|call| {
            ["hrow", "fail", "exit", "propagate", "handle"].iter().any(|word| call.name().contains(word))
        })
}

/// Whether a `catch` clause goes on after an exception that can really happen.
fn hides_failure(clause: Node<'_>) -> bool {
    let mut caught = clause.child_of_kind(Kind::CatchParameter).into_iter().flat_map(Node::leaves);
    !caught.any(|name| FORMAL_EXCEPTIONS.contains(&name.text()))
        && !clause.child(Role::Body).into_iter().flat_map(Node::parts).any(never_completes)
}
