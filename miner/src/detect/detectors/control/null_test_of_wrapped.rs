//! `Objects.isNull(list.size())` or `String.valueOf(x) == null`: a null test of what cannot be null.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "null-test-of-wrapped",
    family: "constant-condition",
    title: "A null test is applied to a result that is never null",
    why: "The test lets everything through, or nothing. It was probably meant for the value itself, or for emptiness.",
    example: [
        "boolean has(List<String> names) {\n    return names.stream().findAny() != null;\n}",
        "boolean has(List<String> names) {\n    return names.stream().findAny().isPresent();\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.6,
    suppressed_by: &["ConstantConditions", "ConstantValue"],
    looks_at: &[Kind::Binary, Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, code: Node<'t>) -> Option<Finding> {
    let test = null_test(code).filter(|test| test.is_exact)?;
    let value = test.subject.without_parentheses();
    // Beside the real test of the same value, it is needless and no more.
    if code.parent().is_some_and(|outer| {
        outer.kind() == Kind::Binary
            && outer.descendants().any(|other| other != value && other.hash() == value.hash())
    }) {
        return None;
    }
    let owner = value.child(Role::Object).map_or("", Node::text);
    let is_primitive =
        || code.kind() == Kind::Call && unit.type_of(value).is_some_and(|found| found.is_primitive());
    let reason = match (owner, value.name()) {
        ("String", "valueOf") => "gives the text \"null\" for null",
        (_, "findFirst" | "findAny")
            if value.child(Role::Object).is_some_and(|all| all.kind() == Kind::Call)
                && unit.is_a(value, "java.util.Optional") =>
        {
            "gives an empty `Optional` when there is nothing"
        }
        // Jackson is outside the source, but `hasNonNull` is known to give a boolean.
        (_, name) if code.kind() == Kind::Call && name == "hasNonNull" || is_primitive() => {
            "is a primitive value"
        }
        _ => return None,
    };
    let title = format!("{} is always {}", quote(code.text()), !test.if_null);
    Some(Finding::new(code, title, format!("{} {reason}.", quote(value.text()))))
}
