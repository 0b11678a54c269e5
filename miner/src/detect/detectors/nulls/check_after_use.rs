//! `order.getId(); if (order == null) …`: the test comes after a use that would have thrown.

use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{Value, bare};
use crate::java::{Kind, Node, Role, Unit, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "check-after-use",
    family: "null-belief",
    title: "A value is tested for null after it has been used",
    why: "If it can be null, the use throws before the test is reached, so move the test up. If it cannot, the test misleads.",
    example: [
        "int width(String name) {\n    int width = name.length();\n    return name == null ? 0 : width;\n}",
        "int width(String name) {\n    return name == null ? 0 : name.length();\n}",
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
    let statement = condition.ancestors().find(|outer| outer.kind().is_statement())?;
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
        || matches!(variable.declaration.kind(), Kind::CatchParameter | Kind::InstanceOf);
    // So is one of a parameter that only this class or a framework supplies.
    let is_supplied = variable.declaration.kind() == Kind::Parameter
        && condition
            .member()
            .is_some_and(|method| method.has_modifier("private") || method.annotation("Override").is_some());
    if is_needless || is_supplied || used.index() > condition.index() || !test.is_exact && !is_lookup() {
        return None;
    }
    let name = quote(subject.text());
    let evidence = format!(
        "{name} is dereferenced here, and only then tested by {} on line {}.",
        quote(condition.text()),
        unit.line(condition)
    );
    Some(Finding::new(used, format!("{name} is used before its test for null"), evidence))
}
