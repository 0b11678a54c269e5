//! `if (map.containsKey(A)) use(map.get(B));`: one key is tested, and another is read.

use super::shapes::{call_of, nearby, sole_statement};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, Variable};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "wrong-key-checked",
    family: "wrong-name",
    title: "One key is tested, and another is used",
    why: "The entry that is used may be missing, and the one that is there is ignored.",
    example: [
        "int rate(Map<String, Integer> rates) {\n    if (rates.containsKey(\"abroad\")) {\n        return rates.getOrDefault(\"home\", 0);\n    }\n    return 0;\n}",
        "int rate(Map<String, Integer> rates) {\n    if (rates.containsKey(\"abroad\")) {\n        return rates.getOrDefault(\"abroad\", 0);\n    }\n    return 0;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.75,
    suppressed_by: &[],
    looks_at: &[Kind::If, Kind::Ternary],
    find,
};

const TESTING: [&str; 8] =
    ["containsKey", "has", "hasKey", "hasOption", "hasPath", "hasProperty", "hasAttribute", "hasNonNull"];

/// In a long branch the key selects a mode.
const MAX_NODES: usize = 150;

fn find<'t>(unit: &Unit<'t>, choice: Node<'t>) -> Option<Finding> {
    let branch = choice.child(Role::Then).filter(|branch| branch.indices().len() <= MAX_NODES)?;
    let test = choice.child(Role::Condition)?.without_parentheses();
    if !TESTING.contains(&test.name()) {
        return stored_or_removed(unit, choice, branch);
    }
    let (map, key) = (test.child(Role::Object)?, constant_key(test)?);
    // A branch that refuses the entry has tested the key to learn its kind.
    if branch.descendants().any(|node| node.kind() == Kind::Throw) {
        return None;
    }
    // Code that is handed the map may read the key.
    let [only] = Vec::from_iter(branch.descendants().filter(|node| node.hash() == map.hash()))[..] else {
        return None;
    };
    let lookup = only.receiver_of()?;
    let used = constant_key(lookup).filter(|_| lookup.name().starts_with("get"))?;
    // The same key may be spelled in two ways.
    if spelled(unit, used) == spelled(unit, key)
        || (used.kind() == Kind::String) != (key.kind() == Kind::String)
    {
        return None;
    }
    // A key that is read further on has been tested for that, and a tested one may cover this read too.
    let explains = |node: Node<'t>| {
        node.hash() == key.hash()
            && node.index() > key.index()
            && node.passed_to().is_none_or(|call| call.hash() != test.hash())
            || node.hash() == used.hash()
                && node.passed_to().is_some_and(|call| TESTING.contains(&call.name()))
                && node.enclosing(&[Kind::If]).is_some_and(|outer| outer.contains(choice))
    };
    if nearby(unit, choice, choice.member()?).any(explains) {
        return None;
    }
    Some(Finding::new(
        used,
        format!("{} is tested, but {} is read", quote(key.text()), quote(used.text())),
        format!("The branch depends on the key on line {}, and never reads it.", unit.line(key)),
    ))
}

/// `if (value != null) put(A, value); else remove(B);`
fn stored_or_removed<'t>(unit: &Unit<'t>, choice: Node<'t>, branch: Node<'t>) -> Option<Finding> {
    let call_in = |body| call_of(sole_statement(body)?);
    let (first, second) = (call_in(choice.child(Role::Else)?)?, call_in(branch)?);
    let (store, removal) = if first.name().starts_with("remove") { (second, first) } else { (first, second) };
    let (stored, removed) = (constant_key(store)?, constant_key(removal)?);
    let is_pair = (store.name().starts_with("put") || store.name().starts_with("set"))
        && removal.name().starts_with("remove")
        && store.arguments().count() == 2
        && store.child(Role::Object).map(Node::hash) == removal.child(Role::Object).map(Node::hash);
    (is_pair && spelled(unit, stored) != spelled(unit, removed)).then(|| {
        Finding::new(
            removed,
            format!("{} is removed, but {} is stored", quote(removed.text()), quote(stored.text())),
            format!(
                "The other branch, on line {}, has a different key, whose old value stays.",
                unit.line(stored)
            ),
        )
    })
}

fn constant_key(call: Node<'_>) -> Option<Node<'_>> {
    call.arguments().next().filter(|key| key.is_constant())
}

/// A constant's value if that is in this file, or else its simple name.
fn spelled<'t>(unit: &Unit<'t>, key: Node<'t>) -> &'t str {
    let value = unit.variable(key).and_then(Variable::initializer).unwrap_or(key);
    if value.kind() == Kind::FieldAccess { value.name() } else { value.text() }
}
