//! `if (settings.containsKey(PORT)) setPort(PORT);`, which stores the key where its value was meant.

use super::shapes::sole_statement;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "key-as-value",
    family: "wrong-name",
    title: "A key is stored in place of its value",
    why: "The configured value is ignored. Look the key up first.",
    example: [
        "void configure(Properties settings, Thread worker) {\n    if (settings.containsKey(\"name\")) {\n        worker.setName(\"name\");\n    }\n}",
        "void configure(Properties settings, Thread worker) {\n    if (settings.containsKey(\"name\")) {\n        worker.setName(settings.getProperty(\"name\"));\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::If],
    find,
};

fn find<'t>(_: &Unit<'t>, branch: Node<'t>) -> Option<Finding> {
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
