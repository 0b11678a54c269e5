//! A collection gains or loses an element inside a for-each loop over it, and the loop goes on.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "changed-while-iterated",
    family: "other-pitfall",
    title: "A collection is changed in its own for-each loop",
    why: "The next turn of the loop throws `ConcurrentModificationException`. Use `removeIf` or an \
          iterator, or loop over a copy.",
    example: [
        "void prune(List<String> names) {\n    for (String name : names) {\n        if (name.isEmpty()) {\n            names.remove(name);\n        }\n    }\n}",
        "void prune(List<String> names) {\n    for (String name : new ArrayList<>(names)) {\n        if (name.isEmpty()) {\n            names.remove(name);\n        }\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.88,
    suppressed_by: &["ModifyCollectionInEnhancedForLoop"],
    looks_at: &[Kind::Call],
    find,
};

const FAIL_FAST: [&str; 9] = [
    "ArrayList",
    "LinkedList",
    "Vector",
    "HashSet",
    "LinkedHashSet",
    "TreeSet",
    "HashMap",
    "LinkedHashMap",
    "TreeMap",
];

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if !matches!(call.name(), "add" | "addAll" | "remove" | "removeAll" | "removeIf" | "clear") {
        return None;
    }
    let collection = call.child(Role::Object)?;
    let variable = unit.variable_of(collection)?;
    let is_over_it = |each: &Node<'t>| {
        let iterated = each.child(Role::Value).filter(|_| each.kind() == Kind::ForEach).map(|value| {
            match value.name() {
                "keySet" | "values" | "entrySet" => value.child(Role::Object).unwrap_or(value),
                _ => value,
            }
        });
        iterated.and_then(|value| unit.variable_of(value)).is_some_and(|other| other.name == variable.name)
    };
    // The body of a lambda or an inner class may run after the loop.
    let around =
        || call.ancestors().take_while(|outer| !matches!(outer.kind(), Kind::Lambda | Kind::ClassBody));
    let each = around().find(is_over_it)?;
    let leaves = |node: Node<'t>| {
        matches!(node.kind(), Kind::Return | Kind::Throw)
            || node.kind() == Kind::Jump && node.text() != "continue;"
    };
    if each.descendants().any(|node| node.index() > call.index() && leaves(node)) {
        return None;
    }
    let declared = unit.type_of(collection).filter(|found| found.name.starts_with("java.util."))?;
    let is_fail_fast = match variable.initializer() {
        _ if FAIL_FAST.contains(&simple_name(&declared.name)) => true,
        Some(value) if value.kind() == Kind::New => FAIL_FAST.contains(&value.callee_name()),
        // A list that comes from elsewhere is seldom a concurrent one. A map or a field often is.
        _ => !variable.is_field() && declared.is("java.util.List") && !call.source().contains("CopyOnWrite"),
    };
    // The variable may hold a copy by now.
    if !is_fail_fast || each.descendants().any(|node| node.hash() == collection.hash() && node.is_written()) {
        return None;
    }
    let title = format!("{} is changed while a loop runs over it", quote(collection.text()));
    Some(Finding::new(
        call,
        title,
        format!("The loop on line {} goes on after this `{}`.", unit.line(each), call.name()),
    ))
}
