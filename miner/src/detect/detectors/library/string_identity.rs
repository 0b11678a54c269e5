//! `==` between two strings, which compares the objects and not their text.

use super::constants::origin;
use super::identity;
use super::operands::{is_typed, sides};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "string-identity",
    family: "equality",
    title: "Strings are compared with `==`",
    why: "A string that was read, parsed or built at run time is a new object, even where its text is \
          the same.",
    example: [
        "boolean isOpen(String state) {\n    return state == \"open\";\n}",
        "boolean isOpen(String state) {\n    return \"open\".equals(state);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.88,
    suppressed_by: &["StringEquality", "ReferenceEquality", "UseEqualsToCompareStrings"],
    looks_at: &[Kind::Binary],
    find,
};

fn find<'t>(unit: &Unit<'t>, test: Node<'t>) -> Option<Finding> {
    let (left, right) = sides(test).filter(|_| matches!(test.operator(), "==" | "!="))?;
    // Equal constants are one object.
    if right.kind() == Kind::Null || left.is_constant() && right.is_constant() {
        return None;
    }
    if ![left, right].iter().all(|side| is_typed(unit, *side, &["java.lang.String"])) {
        return None;
    }
    // Code that interns its strings means to compare them so.
    if identity::is_shortcut(test, left, right)
        || identity::is_explained(test)
        || test.member()?.text().contains(".intern()")
        || is_marker(unit, left, right)
        || is_marker(unit, right, left)
    {
        return None;
    }
    let finding =
        identity::finding(test, left, right, format!("Two strings are compared with `{}`", test.operator()));
    // An object that keeps a string may be asking whether it was handed that very one back.
    let is_kept = |side: Node<'t>| unit.variable_of(side).is_some_and(|variable| variable.is_field());
    let may_be_meant = !left.is_constant() && !right.is_constant() && is_kept(left) != is_kept(right);
    Some(if may_be_meant {
        finding
    } else {
        finding.with_fix(test.range(), identity::by_value(test, left, right))
    })
}

/// The test asks whether a variable still holds the very object that it was given.
fn is_marker<'t>(unit: &Unit<'t>, value: Node<'t>, marker: Node<'t>) -> bool {
    let is_given = |node: Node<'t>| {
        let target = node.parent().and_then(|store| store.child(Role::Left).or(store.child(Role::Name)));
        node.hash() == marker.hash()
            && matches!(node.parent_kind(), Kind::Assignment | Kind::Declarator)
            && target.is_some_and(|target| target != node && target.hash() == value.hash())
    };
    let source = origin(unit, value);
    // `replace` and `trim` return their receiver when they change nothing.
    let is_derived =
        source != value && source.child(Role::Object).is_some_and(|object| object.hash() == marker.hash());
    is_derived
        || marker.is_constant() && origin(unit, marker).kind() == Kind::New
        || value.member().is_some_and(|member| member.descendants().any(is_given))
}
