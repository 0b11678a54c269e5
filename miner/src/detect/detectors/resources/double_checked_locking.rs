//! A field that is set under a lock and first tested without it, but is not `volatile`.

use super::lazy_field::{make_volatile, unlocked_test};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "double-checked-locking",
    family: "concurrency",
    title: "Double-checked locking of a field that is not volatile",
    why: "A thread that skips the lock can see the reference before the writes of the constructor. Declare the field `volatile`.",
    example: [
        "private List<String> names;\n\nList<String> names() {\n    if (names == null) {\n        synchronized (this) {\n            if (names == null) {\n                names = new Vector<>();\n            }\n        }\n    }\n    return names;\n}",
        "private volatile List<String> names;\n\nList<String> names() {\n    if (names == null) {\n        synchronized (this) {\n            if (names == null) {\n                names = new Vector<>();\n            }\n        }\n    }\n    return names;\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Wrong,
    confidence: 0.6,
    suppressed_by: &["DoubleCheckedLocking"],
    looks_at: &[Kind::Assignment],
    find,
};

fn find<'t>(unit: &Unit<'t>, assignment: Node<'t>) -> Option<Finding> {
    let test = unlocked_test(assignment)?;
    let target = assignment.child(Role::Left)?;
    let field = unit
        .variable_of(target)
        .filter(|each| each.is_field() && !each.declaration.has_modifier("volatile"))?;
    // An immutable value is safe to publish in any way, and null has nothing to publish.
    let is_immutable =
        unit.type_of(target).is_some_and(|held| held.is("java.lang.String") || held.unboxed().is_primitive());
    if is_immutable || assignment.child(Role::Right)?.kind() == Kind::Null {
        return None;
    }
    let evidence = format!(
        "Line {} reads it with no lock, and line {} assigns it under one.",
        unit.line(test),
        unit.line(assignment)
    );
    let title = format!("`{}` is double-checked but not volatile", field.name.text());
    Some(make_volatile(field, title, evidence))
}
