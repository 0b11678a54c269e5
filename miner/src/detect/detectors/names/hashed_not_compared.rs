//! `hashCode` depends on a field that `equals` leaves out.

use rustc_hash::FxHashSet;

use super::shapes::class_members;
use super::spelling::key_of;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "hashed-not-compared",
    family: "missed-field",
    title: "`hashCode` uses a field that `equals` ignores",
    why: "Equal objects can then have different hash codes, so sets and maps fail to find them.",
    example: [
        "String name = \"\";\nint floor;\n\npublic boolean equals(Object other) {\n    return other instanceof Shop shop && name.equals(shop.name);\n}\n\npublic int hashCode() {\n    return Objects.hash(name, floor);\n}",
        "String name = \"\";\nint floor;\n\npublic boolean equals(Object other) {\n    return other instanceof Shop shop && name.equals(shop.name);\n}\n\npublic int hashCode() {\n    return Objects.hash(name);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &["InconsistentHashCode"],
    looks_at: &[Kind::Method],
    find,
};

fn find<'t>(unit: &Unit<'t>, method: Node<'t>) -> Option<Finding> {
    let hashing = method
        .child(Role::Body)
        .filter(|_| method.name() == "hashCode" && method.parameters().next().is_none())?;
    let is_equals = |member: &Node<'t>| member.name() == "equals" && member.parameters().count() == 1;
    let equals = class_members(method.enclosing(&[Kind::ClassBody])?).find(is_equals)?;
    let comparing = equals.child(Role::Body)?;
    let field_of = |node: Node<'t>| {
        let variable = node.is_expression().then(|| unit.variable_of(node)).flatten()?;
        (variable.is_field() && !variable.declaration.has_modifier("static")).then_some(variable.name)
    };
    // Any method of this object could compare more than meets the eye.
    let delegates = |node: Node<'t>| {
        node.kind() == Kind::Call
            && (node.child(Role::Object).is_none_or(|object| object.kind() == Kind::This)
                && node.name() != "getClass"
                || node.arguments().any(|argument| argument.kind() == Kind::This))
    };
    if comparing.descendants().any(delegates) || comparing.descendants().all(|node| field_of(node).is_none())
    {
        return None;
    }
    let compared = FxHashSet::from_iter(comparing.leaves().map(|leaf| key_of(leaf.text())));
    let (used, field) = hashing.descendants().find_map(|node| {
        let field = field_of(node)?;
        // Such a field holds the code itself, computed earlier.
        let key = key_of(field.text());
        (!compared.contains(&key) && !key.contains("hash") && key.len() > 1).then_some((node, field))
    })?;
    Some(Finding::new(
        used,
        format!("`hashCode` uses `{}`, which `equals` ignores", field.text()),
        format!(
            "`equals` on line {} compares other fields, but not this one.",
            unit.line(equals.child(Role::Name)?)
        ),
    ))
}
