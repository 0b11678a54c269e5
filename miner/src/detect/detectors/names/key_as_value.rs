//! `if (settings.containsKey(PORT)) setPort(PORT);`, which stores the key where its value was meant.

use super::shapes::sole_statement;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, Variable};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "key-as-value",
    family: "wrong-name",
    title: "A key is stored in place of its value",
    why: "The value that belongs there is lost.",
    example: [
        "void configure(Properties settings, Thread worker) {\n    if (settings.containsKey(\"name\")) {\n        worker.setName(\"name\");\n    }\n}",
        "void configure(Properties settings, Thread worker) {\n    if (settings.containsKey(\"name\")) {\n        worker.setName(settings.getProperty(\"name\"));\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::If, Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, branch: Node<'t>) -> Option<Finding> {
    if branch.kind() == Kind::Call {
        return added_under_itself(unit, branch);
    }
    let test = branch.child(Role::Condition)?.without_parentheses();
    let key = test.arguments().next().filter(|key| test.name() == "containsKey" && key.is_constant())?;
    let setter = sole_statement(branch.child(Role::Then)?)?
        .parts()
        .next()
        .filter(|call| call.name().starts_with("set"))?;
    let [value] = Vec::from_iter(setter.arguments())[..] else { return None };
    // Such a setter does want a key.
    if value.hash() != key.hash() || setter.name().ends_with("Key") {
        return None;
    }
    // Branches that choose among keys record which one was present.
    if branch.child(Role::Else).is_some() || branch.role() == Role::Else {
        return None;
    }
    Some(Finding::new(
        value,
        format!("`{}` is given the key {}", setter.name(), quote(key.text())),
        format!(
            "The condition finds that key in {}, but its value is not read.",
            quote(test.child(Role::Object)?.text())
        ),
    ))
}

/// `buyers.computeIfAbsent(item, …).add(item)`, so that each key's collection holds that key alone.
fn added_under_itself<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let object = call.child(Role::Object).filter(|_| call.name() == "add")?;
    let [value] = Vec::from_iter(call.arguments())[..] else { return None };
    let variable = unit.variable(object).filter(|variable| !variable.is_field());
    let lookup = variable.map_or(Some(object), Variable::initializer)?;
    if !matches!(lookup.name(), "get" | "computeIfAbsent")
        || lookup.arguments().next()?.hash() != value.hash()
    {
        return None;
    }
    // A group may start with its own key, if it gets other members too.
    let grows = |used: Node<'t>| {
        used.receiver_of().is_some_and(|other| other != call && other.name().starts_with("add"))
    };
    let map = lookup.child(Role::Object)?;
    if variable.is_some_and(|variable| unit.uses(variable).into_iter().any(grows))
        || !unit.is_a(map, "java.util.Map")
    {
        return None;
    }
    Some(Finding::new(
        value,
        format!("{} is added to the collection that it is the key of", quote(value.text())),
        format!(
            "Line {} takes the collection from {} under that same key.",
            unit.line(lookup),
            quote(map.text())
        ),
    ))
}
