//! Writes a missing test for null, where the method already shows what it does when something is missing.

use crate::java::pattern::rewrite::Splice;
use crate::java::pattern::rewrite::layout::{indent_step, indentation};
use crate::java::{Kind, Node, Role, Unit, null_test};

/// A guard to follow the declaration that holds a call's result, up to the statement that uses it.
pub(super) fn guard<'t>(unit: &Unit<'t>, call: Node<'t>, used: Node<'t>) -> Option<Splice> {
    let variable = unit.variable(used).filter(|variable| variable.initializer() == Some(call))?;
    let (declaration, block) = (variable.declaration, variable.declaration.parent()?);
    // Leaving skips what follows, so the very next statement must need the value in any case.
    let next = block.parts().find(|statement| statement.index() > declaration.index())?;
    let is_conditional = |outer: Node<'t>| {
        matches!(outer.kind(), Kind::Ternary | Kind::Lambda) || matches!(outer.operator(), "&&" | "||")
    };
    if next.kind().is_loop() && used.role() != Role::Value
        || used.ancestors().find(|outer| outer.kind().is_statement()) != Some(next)
        || used.ancestors().take_while(|outer| *outer != next).any(is_conditional)
    {
        return None;
    }
    let earlier = block.parts().take_while(|statement| *statement != declaration);
    let exits = Vec::from_iter(earlier.filter_map(exit_for_null));
    let exit = exits.first().filter(|first| exits.iter().all(|other| other.hash() == first.hash()))?;
    let start = next.range().start;
    let (margin, step) = (indentation(unit.tree.text(), start), indent_step(next));
    let guard =
        format!("if ({} == null) {{\n{margin}{step}{}\n{margin}}}\n{margin}", used.text(), exit.text());
    Some(Splice { range: start..start, text: guard })
}

/// The way out of `if (x == null) return …;`, if it says nothing about `x` or anything else in particular.
fn exit_for_null(statement: Node<'_>) -> Option<Node<'_>> {
    let condition = statement.child(Role::Condition).filter(|_| statement.kind() == Kind::If)?;
    null_test(condition.without_parentheses()).filter(|test| test.if_null && test.is_exact)?;
    let [exit] = statement.child(Role::Then)?.statements()[..] else { return None };
    let gives_nothing = |result: Node<'_>| {
        matches!(result.text(), "null" | "false" | "0" | "-1" | "\"\"")
            || result.kind() == Kind::Call
                && result.arguments().next().is_none()
                && (result.name().starts_with("empty") || result.name() == "of")
    };
    let is_general =
        exit.kind() == Kind::Return && exit.parts().all(gives_nothing) || exit.text() == "continue;";
    is_general.then_some(exit)
}
