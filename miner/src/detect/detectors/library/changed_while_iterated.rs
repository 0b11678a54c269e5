//! A collection gains or loses an element inside a for-each loop over it, and the loop goes on.

use super::operands::own_method;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, simple_name, starts_with_word};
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

const RESIZING: [&str; 6] = ["add", "addAll", "remove", "removeAll", "removeIf", "clear"];

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let is_direct = RESIZING.contains(&call.name()) && call.child(Role::Object).is_some();
    if !is_direct && !starts_with_word(call.name(), &["remove", "delete", "unregister"]) {
        return None;
    }
    // The body of any other lambda, or of an inner class, may run after the loop.
    let around = call.ancestors().take_while(|outer| match outer.kind() {
        Kind::Lambda => outer.passed_to().is_some_and(|user| user.name() == "forEach"),
        kind => kind != Kind::ClassBody,
    });
    let (each, collection) =
        around.filter_map(|each| Some((each, iterated(each, call)?))).find(|(_, collection)| {
            let changes = |change: Node<'t>| {
                RESIZING.contains(&change.name())
                    && change.child(Role::Object).is_some_and(|target| is_same(unit, target, *collection))
            };
            // Each call of a method has its own locals.
            let is_shared = unit.variable_of(*collection).is_none_or(|own| own.is_field());
            changes(call)
                || is_shared && own_method(call).is_some_and(|method| method.descendants().any(changes))
        })?;
    let leaves = |node: Node<'t>| match node.kind() {
        Kind::Return => each.kind() == Kind::ForEach,
        Kind::Jump => node.text() != "continue;",
        kind => kind == Kind::Throw,
    };
    if each.descendants().any(|node| node.index() > call.index() && leaves(node)) {
        return None;
    }
    // The variable may hold a copy by now.
    if !is_fail_fast(unit, collection)?
        || each.descendants().any(|node| node.hash() == collection.hash() && node.is_written())
    {
        return None;
    }
    let title = format!("{} is changed while a loop runs over it", quote(collection.text()));
    let evidence = format!("The loop on line {} goes on after this `{}`.", unit.line(each), call.name());
    Some(Finding::new(call, title, evidence))
}

/// The collection over which a for-each loop, or a call of `forEach`, runs `inner`.
fn iterated<'t>(each: Node<'t>, inner: Node<'t>) -> Option<Node<'t>> {
    let value = match each.kind() {
        Kind::ForEach => each.child(Role::Value)?,
        Kind::Call if each.name() == "forEach" => each.child(Role::Object)?,
        _ => return None,
    };
    let mut views = std::iter::successors(Some(value), |view| view.child(Role::Object));
    views
        .find(|view| !matches!(view.name(), "keySet" | "values" | "entrySet" | "stream" | "filter"))
        .filter(|_| !value.contains(inner))
}

fn is_same<'t>(unit: &Unit<'t>, a: Node<'t>, b: Node<'t>) -> bool {
    match (unit.variable_of(a), unit.variable_of(b)) {
        (Some(a), Some(b)) => a.name == b.name,
        _ => a.hash() == b.hash() && a.member() == b.member(),
    }
}

fn is_fail_fast<'t>(unit: &Unit<'t>, collection: Node<'t>) -> Option<bool> {
    let declared = unit.type_of(collection).filter(|found| found.name.starts_with("java.util."))?;
    // A list that comes from elsewhere is seldom a concurrent one. A map or a field often is.
    let is_plain_list = declared.is("java.util.List") && !collection.source().contains("CopyOnWrite");
    let Some(variable) = unit.variable_of(collection) else {
        // Any other method may return a copy.
        return Some(is_plain_list && unit.summary(collection)?.getter_of.is_some());
    };
    Some(match variable.initializer() {
        _ if FAIL_FAST.contains(&simple_name(&declared.name)) => true,
        Some(value) if value.kind() == Kind::New => FAIL_FAST.contains(&value.callee_name()),
        Some(value) if value.kind() == Kind::Call && value.name().starts_with("new") => {
            FAIL_FAST.contains(&&value.name()[3..])
        }
        _ => !variable.is_field() && is_plain_list,
    })
}
