//! `size() < 0`, which never holds, where a test for emptiness was meant.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "negative-size",
    family: "constant-condition",
    title: "A size is tested for being negative",
    why: "The test does not tell an empty value from any other.",
    example: [
        "boolean isMissing(List<String> names) {\n    return names.size() < 0;\n}",
        "boolean isMissing(List<String> names) {\n    return names.isEmpty();\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.88,
    suppressed_by: &["SizeGreaterThanOrEqualsZero", "ConstantConditions", "ConstantValue"],
    looks_at: &[Kind::Binary],
    find,
};

fn find<'t>(unit: &Unit<'t>, test: Node<'t>) -> Option<Finding> {
    let (left, right) = (test.child(Role::Left)?, test.child(Role::Right)?);
    let (size, outcome) = match (left.text(), test.operator(), right.text()) {
        (_, "<", "0") => (left, false),
        (_, ">=", "0") => (left, true),
        ("0", ">", _) => (right, false),
        ("0", "<=", _) => (right, true),
        _ => return None,
    };
    let owner = size.child(Role::Object).filter(|_| matches!(size.name(), "size" | "length"))?;
    let is_sized = match size.kind() {
        Kind::FieldAccess => unit.type_of(owner)?.dimensions > 0,
        _ => ["java.util.Collection", "java.util.Map", "java.lang.CharSequence"]
            .iter()
            .any(|class| unit.is_a(owner, class)),
    };
    // As one end of a range it is needless, and no more.
    let is_in_range = test
        .parent()
        .filter(|outer| outer.kind() == Kind::Binary)
        .is_some_and(|outer| outer.descendants().any(|other| other != size && other.hash() == size.hash()));
    (is_sized && !is_in_range).then(|| {
        Finding::new(
            test,
            format!("{} is always {outcome}", quote(test.text())),
            format!("{} is never negative.", quote(size.text())),
        )
    })
}
