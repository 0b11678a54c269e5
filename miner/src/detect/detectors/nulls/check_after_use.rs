//! `order.getId(); if (order == null) …`: the test comes after a use that would have thrown.

use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{Value, bare};
use crate::java::pattern::rewrite::Splice;
use crate::java::{Kind, Node, Role, Unit, has_comment, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "check-after-use",
    family: "null-belief",
    title: "A value is tested for null after it has been used",
    why: "If it can be null, the use throws before the test is reached, so move the test up. If it cannot, the test misleads.",
    example: [
        "int width(String name) {\n    int width = name.length();\n    if (name == null) {\n        return 0;\n    }\n    return width;\n}",
        "int width(String name) {\n    if (name == null) {\n        return 0;\n    }\n    int width = name.length();\n    return width;\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.7,
    suppressed_by: &["ConstantConditions", "DataFlowIssue", "NullAway", "MisplacedNullCheck"],
    looks_at: &[Kind::Binary, Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, condition: Node<'t>) -> Option<Finding> {
    let test = null_test(condition)?;
    let subject = bare(test.subject);
    // A field may have changed since, and a loop's condition is about the later rounds.
    let variable = unit.variable(subject).filter(|variable| !variable.is_field())?;
    let statement = condition.enclosing_statement()?;
    if statement.kind().is_loop() || statement.kind() == Kind::Assert {
        return None;
    }
    let Value::Dereferenced(used) = unit.value(subject)? else { return None };
    let source = variable.initializer().map(bare).filter(|source| source.kind() == Kind::Call);
    let callee = source.and_then(|source| unit.callee(source));
    // `isEmpty(x)` has another purpose, so it counts only for what a map has just returned.
    let is_lookup = || {
        source.is_some_and(|source| {
            source.name() == "get"
                && source.child(Role::Object).is_some_and(|map| unit.is_a(map, "java.util.Map"))
                && unit.line(condition) <= unit.line(source) + 3
        })
    };
    // A test of what is never null is only needless.
    let is_needless = callee.is_some_and(|callee| callee.is_never_null())
        || matches!(variable.declaration.kind(), Kind::CatchParameter | Kind::InstanceOf)
        || unit.is_a(subject, "java.util.Optional");
    // So is one of a parameter that only this class or a framework supplies.
    let is_supplied = variable.declaration.kind() == Kind::Parameter
        && condition
            .member()
            .is_some_and(|method| method.has_modifier("private") || method.annotation("Override").is_some());
    if is_needless || is_supplied || used.index() > condition.index() || !test.is_exact && !is_lookup() {
        return None;
    }
    // Any other late test is mostly a habit. It is a slip where a null has a source, where the author
    // refuses one, or where one condition has both in the wrong order.
    let has_source = variable.declaration.annotation("Nullable").is_some()
        || source
            .is_some_and(|call| call.arguments().next().is_some() || !unit.null_sources(call).is_empty());
    let is_refusal = test.if_null && is_guard(statement, condition);
    if !has_source && !is_refusal && !statement.contains(used) {
        return None;
    }
    let name = quote(subject.text());
    let evidence = format!(
        "{name} is dereferenced here, and only then tested by {} on line {}.",
        quote(condition.text()),
        unit.line(condition)
    );
    let finding = Finding::new(used, format!("{name} is used before its test for null"), evidence);
    Some(match moved_up(unit, statement, used).filter(|_| is_refusal && test.is_exact) {
        Some(splice) => finding.with_fix(splice.range, splice.text),
        None => finding,
    })
}

/// Whether a statement is `if (condition)` with a branch that leaves, and no other.
fn is_guard(statement: Node<'_>, condition: Node<'_>) -> bool {
    statement.child(Role::Condition).is_some_and(|own| own.without_parentheses().index() == condition.index())
        && statement.child(Role::Else).is_none()
        && statement.child(Role::Then).is_some_and(|branch| !branch.can_complete())
}

/// Puts a guard before the statement just above it, if that has the use and the guard needs nothing of it.
fn moved_up<'t>(unit: &Unit<'t>, guard: Node<'t>, used: Node<'t>) -> Option<Splice> {
    let above = used.enclosing_statement()?;
    let (text, range) = (guard.source(), above.range().start..guard.range().end);
    let is_simple = matches!(above.kind(), Kind::Local | Kind::ExpressionStatement)
        && above.next_sibling() == Some(guard)
        && guard.parent_kind() == Kind::Block;
    let between = text.get(above.range().end..guard.range().start).filter(|_| is_simple)?;
    let is_set_above = |word: Node<'t>| {
        unit.variable(word).is_some_and(|own| above.contains(own.name))
            || above
                .descendants()
                .any(|part| part.is_written() && part.has_code(word) && word.kind() == Kind::Name)
    };
    // A comment would end up with the wrong statement.
    let line_above = text[..range.start].rsplit('\n').nth(1).unwrap_or_default();
    let line_end = text[range.end..].lines().next().unwrap_or_default();
    let (remark, gap) = between.split_at(between.find(['\r', '\n'])?);
    let is_commented = has_comment(gap)
        || !line_end.trim().is_empty()
        || line_above.trim_start().starts_with("//")
        || line_above.trim_end().ends_with("*/");
    (!is_commented && !remark.contains("/*") && !guard.leaves().any(is_set_above))
        .then(|| Splice { range, text: format!("{}{gap}{}{remark}", guard.text(), above.text()) })
}
