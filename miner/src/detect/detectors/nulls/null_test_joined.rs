//! `x == null && x.isEmpty()`, or `x != null || x.isOpen()`: the second half runs only for null.

use crate::detect::{Detector, Finding, quote};
use crate::java::flow::Value;
use crate::java::{Kind, Node, Role, Unit, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "null-test-joined",
    family: "null-belief",
    title: "A null test is joined with the wrong operator",
    why: "The condition throws for null, and for any other value it skips its second half.",
    example: [
        "boolean isBlank(String name) {\n    return name == null && name.isEmpty();\n}",
        "boolean isBlank(String name) {\n    return name == null || name.isEmpty();\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.97,
    suppressed_by: &["ConstantConditions", "DataFlowIssue", "NullAway", "BrokenNullCheck"],
    looks_at: &[Kind::Name, Kind::Call, Kind::FieldAccess],
    find,
};

/// The `&&` or `||` that has a test on its left and a use on its right.
pub(super) fn joint<'t>(test: Node<'t>, value: Node<'t>) -> Option<Node<'t>> {
    let mut around = value.ancestors().take_while(|outer| !outer.kind().is_statement());
    around.find(|outer| outer.contains(test)).filter(|outer| matches!(outer.operator(), "&&" | "||"))
}

fn find<'t>(unit: &Unit<'t>, value: Node<'t>) -> Option<Finding> {
    if !value.is_dereferenced() || value.enclosing(&[Kind::Binary]).is_none() {
        return None;
    }
    let Value::Null(null) = unit.value(value)? else { return None };
    let test = null_test(null.origin).filter(|test| test.is_exact)?;
    let joint = joint(null.origin, value)?;
    // In `a == null && b == null || a.f()` one path is null too, but the author may know that it is
    // not taken.
    if !(null.is_certain || null.reasons.is_empty() && null.guards.is_empty()) {
        return None;
    }
    // Several tests of one value in a condition are a table of cases, which a swap would not mend.
    let tests =
        joint.descendants().filter_map(null_test).filter(|other| other.subject.hash() == test.subject.hash());
    if tests.count() > 1 {
        return None;
    }
    let (name, operator, right) =
        (quote(value.text()), joint.child(Role::Operator)?, joint.child(Role::Right)?);
    let evidence = format!(
        "With `{}`, {} is evaluated when {} has found {name} null.",
        operator.text(),
        quote(right.text()),
        quote(null.origin.text())
    );
    let finding = Finding::new(operator, format!("{name} is dereferenced when it is null"), evidence);
    let finding = Finding { cause: Some(null.origin.range().start), ..finding };
    // Either the test or the operator is wrong. Where both halves ask the same, it is the operator.
    let is_pair =
        joint.child(Role::Left)?.without_parentheses() == null.origin && joint.parent_kind() != Kind::Binary;
    Some(match is_pair && asks_if_empty(right) == Some(test.if_null) && null.is_certain {
        true => {
            finding.with_fix(operator.range(), if operator.text() == "&&" { "||" } else { "&&" }.to_owned())
        }
        false => finding,
    })
}

/// Whether a condition holds for an empty value or for one that is not, if it is about that.
fn asks_if_empty(condition: Node<'_>) -> Option<bool> {
    let condition = condition.without_parentheses();
    let is_with_zero = || condition.child(Role::Right).is_some_and(|number| number.text() == "0");
    match condition.operator() {
        "!" => asks_if_empty(condition.child(Role::Value)?).map(|is_empty| !is_empty),
        "==" | "<=" if is_with_zero() => Some(true),
        "!=" | ">" if is_with_zero() => Some(false),
        _ => matches!(condition.name(), "isEmpty" | "isBlank").then_some(true),
    }
}
