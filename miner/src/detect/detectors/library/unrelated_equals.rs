//! `equals` between values whose types rule out that they are ever equal.

use super::operands::{argument, is_static_call};
use super::unrelated_types::are_unrelated;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unrelated-equals",
    family: "equality",
    title: "`equals` compares unrelated types",
    why: "The test is always false. Compare the matching property, or convert one side first.",
    example: [
        "boolean isOrder(String key, Long id) {\n    return key.equals(id);\n}",
        "boolean isOrder(String key, Long id) {\n    return key.equals(String.valueOf(id));\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.93,
    suppressed_by: &["EqualsIncompatibleType", "EqualsBetweenInconvertibleTypes", "unlikely-arg-type"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let first = argument(call, 0).filter(|_| call.name() == "equals")?;
    let (left, right) = match argument(call, 1) {
        Some(second) if is_static_call(unit, call, "java.util.Objects", &["equals"]) => (first, second),
        Some(_) => return None,
        None => (call.child(Role::Object)?, first),
    };
    let (a, b) = (unit.type_of(left)?, unit.type_of(right)?);
    if !are_unrelated(unit, &a, &b) {
        return None;
    }
    // A class may have an overload such as `equals(String)`, and so may one that is out of sight.
    let is_in_sight = unit.is_class(&a) || a.name.starts_with("java.");
    if left != first && !(is_in_sight && unit.callee(call)?.parameter(0)?.is("java.lang.Object")) {
        return None;
    }
    let title = format!("`equals` between `{}` and `{}` is always false", a.to_source(), b.to_source());
    let evidence = format!(
        "{} has type `{}`, and {} has type `{}`.",
        quote(left.text()),
        a.to_source(),
        quote(right.text()),
        b.to_source()
    );
    Some(Finding::new(call, title, evidence))
}
