//! A collection that is created because a field or a map has none, and is filled but never put there.

use super::statements::{branching_around, local_named};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, Variable, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unstored-container",
    family: "lost-value",
    title: "A new collection is filled and never stored",
    why: "What is added to it is lost when the method returns.",
    example: [
        "void add(Map<String, List<String>> groups, String key, String name) {\n    List<String> group = groups.get(key);\n    if (group == null) {\n        group = new ArrayList<>();\n    }\n    group.add(name);\n}",
        "void add(Map<String, List<String>> groups, String key, String name) {\n    List<String> group = groups.get(key);\n    if (group == null) {\n        group = new ArrayList<>();\n        groups.put(key, group);\n    }\n    group.add(name);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.92,
    suppressed_by: &["ModifiedButNotUsed"],
    looks_at: &[Kind::Assignment, Kind::Declarator],
    find,
};

const FILLERS: [&str; 11] = [
    "add",
    "addAll",
    "put",
    "putAll",
    "putIfAbsent",
    "computeIfAbsent",
    "merge",
    "offer",
    "push",
    "append",
    "incrementAndGet",
];

/// The variable that gets a new object in place of a missing one, that object, and where it was sought.
fn replacement<'u, 't>(unit: &'u Unit<'t>, node: Node<'t>) -> Option<(&'u Variable<'t>, Node<'t>, Node<'t>)> {
    if node.kind() == Kind::Declarator {
        let lookup = node.child(Role::Value).filter(|value| value.name() == "getOrDefault")?;
        let created = lookup.arguments().nth(1).filter(|last| last.kind() == Kind::New)?;
        return Some((local_named(unit, node.child(Role::Name)?)?, created, lookup.child(Role::Object)?));
    }
    let created = node.child(Role::Right).filter(|value| value.kind() == Kind::New)?;
    let target = node.child(Role::Left)?;
    let test = null_test(branching_around(node.parent()?)?.child(Role::Condition)?.without_parentheses())?;
    let variable =
        local_named(unit, target).filter(|_| test.if_null && test.subject.hash() == target.hash())?;
    let source = variable.initializer().filter(|source| !source.is_constant())?;
    Some((variable, created, source.child(Role::Object).filter(|_| source.name() == "get").unwrap_or(source)))
}

fn find<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Finding> {
    let (variable, created, source) = replacement(unit, node)?;
    let mut fills = Vec::new();
    for place in unit.uses(variable).into_iter().filter(|place| place.index() > created.index()) {
        // Any other use may store it, or may be all that it is for.
        let call = place.receiver_of().filter(|call| FILLERS.contains(&call.name()))?;
        let chain = std::iter::successors(Some(call), |link| link.receiver_of()).last()?;
        fills.push((chain.parent_kind() == Kind::ExpressionStatement).then_some(call)?);
    }
    // A wrapper writes through to what it is given.
    let is_container =
        ["java.util.Collection", "java.util.Map", "java.lang.Number", "java.lang.CharSequence"]
            .iter()
            .any(|class| unit.is_a(created, class));
    let fill = fills.first().filter(|_| is_container)?;
    let evidence = format!(
        "It is created when {} has none, and line {} adds to it, but nothing stores it there.",
        quote(source.text()),
        unit.line(*fill)
    );
    Some(Finding::new(created, format!("The new {} is never stored", quote(variable.name.text())), evidence))
}
