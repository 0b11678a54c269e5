//! `return null;` from a method whose callers go straight on: one that returns an `Optional`, or a
//! builder's own step.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "null-for-optional",
    family: "null-result",
    title: "Null is returned where callers expect an object to go on with",
    why: "Callers chain another call onto such a result without a test, and get a `NullPointerException`.",
    example: [
        "Optional<String> first(List<String> names) {\n    if (names.isEmpty()) {\n        return null;\n    }\n    return Optional.of(names.get(0));\n}",
        "Optional<String> first(List<String> names) {\n    if (names.isEmpty()) {\n        return Optional.empty();\n    }\n    return Optional.of(names.get(0));\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.85,
    suppressed_by: &["OptionalAssignedToNull", "NullOptional", "OptionalNull"],
    looks_at: &[Kind::Return],
    find,
};

fn find<'t>(unit: &Unit<'t>, exit: Node<'t>) -> Option<Finding> {
    let null = exit.parts().next().filter(|result| result.kind() == Kind::Null)?;
    let method =
        exit.enclosing(&[Kind::Method, Kind::Lambda]).filter(|method| method.kind() == Kind::Method)?;
    if method.annotations().any(|each| each.name().ends_with("Nullable")) {
        return None;
    }
    let written = method.child(Role::Type)?;
    let (result, name) = (unit.written_type(written), quote(method.name()));
    if result.is("java.util.Optional") {
        let evidence =
            format!("{name} returns an `Optional`, whose way to say \"nothing\" is `Optional.empty()`.");
        let class = written.text().split('<').next()?.trim();
        let finding =
            Finding::new(null, format!("{name} returns null in place of an empty `Optional`"), evidence);
        return Some(finding.with_fix(null.range(), format!("{class}.empty()")));
    }
    // A step takes a value and returns its builder. With no parameter it is a getter, as of a parent.
    let is_step = result.name.ends_with("Builder")
        && result.dimensions == 0
        && method.parameters().next().is_some()
        && !method.has_modifier("static")
        && exit.parent() == method.child(Role::Body)
        && unit.enclosing_types(method).first()?.name == result.name;
    let evidence =
        format!("{name} is a step of the builder, so the next step in a chain is called on this null.");
    is_step.then(|| Finding::new(null, format!("{name} returns null in place of the builder"), evidence))
}
