//! `equals` or a comparator compares one field of an object with another field of the other.

use super::shapes::nearby;
use super::spelling::{accessed_name, key_of};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "mismatched-comparison",
    family: "wrong-name",
    title: "Two objects are compared by different fields",
    why: "Equal objects can then differ, and an order can be inconsistent.",
    example: [
        "int width;\nint height;\n\nint compare(Shop a, Shop b) {\n    return Integer.compare(a.width, b.height);\n}",
        "int width;\nint height;\n\nint compare(Shop a, Shop b) {\n    return Integer.compare(a.width, b.width);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &["EqualsWrongThing"],
    looks_at: &[Kind::Binary, Kind::Call],
    find,
};

const COMPARING: [&str; 5] = ["equals", "equalsIgnoreCase", "deepEquals", "compareTo", "compare"];

fn find<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Finding> {
    let (left, right) = match node.kind() {
        Kind::Binary if matches!(node.operator(), "==" | "!=") => {
            (node.child(Role::Left)?, node.child(Role::Right)?)
        }
        Kind::Call if COMPARING.contains(&node.name()) => match Vec::from_iter(node.arguments())[..] {
            [only] => (node.child(Role::Object)?, only),
            [left, right] => (left, right),
            _ => return None,
        },
        _ => return None,
    };
    let (mine, theirs) = (accessed_name(left)?, accessed_name(right)?);
    let method = node.enclosing(&[Kind::Method]).filter(|method| COMPARING.contains(&method.name()))?;
    if key_of(mine) == key_of(theirs) || left.is_constant() || right.is_constant() {
        return None;
    }
    let class_of = |side: Node<'t>| match side.child(Role::Object) {
        Some(object) => unit.type_of(object),
        None => unit
            .variable(side)
            .filter(|each| each.is_field())
            .and_then(|_| unit.enclosing_types(side).into_iter().next()),
    };
    let owner = |side: Node<'t>| {
        side.child(Role::Object).filter(|object| object.kind() != Kind::This).map(Node::hash)
    };
    if owner(left) == owner(right)
        || class_of(left)?.name != class_of(right)?.name
        || unit.type_of(left)? != unit.type_of(right)?
    {
        return None;
    }
    // A getter need not be named like its field.
    let field_of = |side: Node<'t>| unit.summary(side)?.getter_of.clone();
    if field_of(right).as_deref() == Some(mine) || field_of(left).as_deref() == Some(theirs) {
        return None;
    }
    // A pair without an order is compared both ways round.
    let is_reverse = |other: Node<'t>| {
        other != left
            && other.is_expression()
            && owner(other) == owner(left)
            && accessed_name(other) == Some(theirs)
    };
    let is_again = |other: Node<'t>| other != left && other.hash() == left.hash();
    if nearby(unit, node, method).any(is_reverse)
        && nearby(unit, node, method).any(is_again)
        && nearby(unit, node, method)
            .any(|other| owner(other) == owner(right) && accessed_name(other) == Some(mine))
    {
        return None;
    }
    Some(Finding::new(
        right,
        format!("`{mine}` is compared with the other object's `{theirs}`"),
        format!(
            "{} and {} are different members of the same class.",
            quote(left.text()),
            quote(right.text())
        ),
    ))
}
