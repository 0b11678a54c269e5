//! `sessions.get(id).close()`, where the file's other lookups in that map allow for a missing key.

use super::demand::{Demand, may_be_demanded};
use super::result_use::{bare_use, is_tested, namesakes};
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::has_open_key;
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unchecked-lookup",
    family: "null-belief",
    title: "A map lookup does not allow for a missing key",
    why: "If the key was never added, or has been removed, this throws a `NullPointerException`.",
    example: [
        "Map<String, List<String>> carts = new HashMap<>();\n\nboolean isKnown(String user) {\n    return carts.get(user) != null;\n}\n\nvoid close(String user) {\n    carts.remove(user);\n}\n\nint size(String user) {\n    List<String> cart = carts.get(user);\n    return cart.size();\n}",
        "Map<String, List<String>> carts = new HashMap<>();\n\nboolean isKnown(String user) {\n    return carts.get(user) != null;\n}\n\nvoid close(String user) {\n    carts.remove(user);\n}\n\nint size(String user) {\n    List<String> cart = carts.get(user);\n    return cart == null ? 0 : cart.size();\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.6,
    suppressed_by: &["ConstantConditions", "DataFlowIssue", "NullAway"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if call.name() != "get" || call.arguments().count() != 1 || !may_be_demanded(call) {
        return None;
    }
    let map = call.child(Role::Object)?;
    // The same name in another method is the same map only if it is a field.
    let root = std::iter::successors(Some(map), |link| link.child(Role::Object))
        .find_map(|link| unit.variable_of(link))
        .filter(|root| root.is_field())?;
    if !unit.is_a(map, "java.util.Map") || !has_open_key(unit, call) {
        return None;
    }

    let used = bare_use(unit, call)?;
    let mentions = unit.field_uses(root);
    // A map from a factory may make its missing entries itself.
    let assigned =
        mentions.iter().filter(|own| own.is_written()).filter_map(|own| own.parent()?.child(Role::Right));
    if assigned
        .chain(root.initializer())
        .any(|made| made.kind() == Kind::Call && made.arguments().next().is_some())
    {
        return None;
    }
    let others = namesakes(unit, call, |other| {
        other.child(Role::Object).is_some_and(|own| unit.is_same_slot(own, map))
    });
    // A lookup that goes on to add the missing entry says nothing about those that come later.
    let fills = |other: Node<'t>| {
        let mut calls = other.member().into_iter().flat_map(Node::descendants);
        calls.any(|put| {
            put.kind() == Kind::Call
                && (put.name().starts_with("put") || put.name().starts_with("compute"))
                && put.child(Role::Object).is_some_and(|own| unit.is_same_slot(own, map))
        })
    };
    let tested = Vec::from_iter(others.iter().filter(|other| is_tested(unit, **other) && !fills(**other)));
    let bare = others.iter().filter(|other| bare_use(unit, **other).is_some()).count();
    // An entry that is never removed is there for whoever knows that it was added.
    let shrinks = mentions.iter().any(|mention| match mention.receiver_of() {
        Some(change) => matches!(change.name(), "remove" | "clear" | "set"),
        None => false,
    });
    // A number that is read for a caller's key needs no other evidence: `int` has no way to say "none".
    let is_count = matches!(used.demand, Demand::Unboxed)
        && call.arguments().all(|key| key.kind() == Kind::Name && is_from_parameter(unit, key));
    // A count that is read and then put back is read before it is there.
    let is_filled = fills(call) && !is_count;
    if is_filled || !is_count && tested.len() < (if shrinks { 1 } else { 2 }) + 2 * bare {
        return None;
    }
    let lines = Vec::from_iter(tested.iter().take(3).map(|other| unit.line(**other).to_string()));
    let reason = match &lines[..] {
        [] => {
            "A map gives null for a key that it does not hold, and this key comes from the caller.".to_owned()
        }
        [line] => format!("The lookup in {} on line {line} is tested for null.", quote(map.text())),
        _ => {
            format!("The lookups in {} on lines {} are tested for null.", quote(map.text()), lines.join(", "))
        }
    };
    Some(used.finding(unit, &reason))
}

/// Whether a key is a parameter, or is read from one.
fn is_from_parameter<'t>(unit: &Unit<'t>, key: Node<'t>) -> bool {
    let key = unit.variable(key).and_then(|local| local.initializer()).unwrap_or(key);
    let mut chain = std::iter::successors(Some(key), |link| link.child(Role::Object));
    chain.any(|link| unit.variable(link).is_some_and(|own| own.declaration.kind() == Kind::Parameter))
}
