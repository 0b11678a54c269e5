//! A plain collection that a class changes under a lock in one method, and with none in another.

use super::calls::{mentions, method_around, surroundings};
use super::locks::{change_at, is_locked_region, is_plain_collection, may_hold_lock};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unguarded-change",
    family: "concurrency",
    title: "A guarded collection is changed without its lock",
    why: "A lock protects a collection only if every change takes it. Take the same lock here.",
    example: [
        "private final List<String> waiting = new ArrayList<>();\n\npublic void add(String order) {\n    waiting.add(order);\n}\n\npublic synchronized String next() {\n    return waiting.remove(0);\n}",
        "private final List<String> waiting = new ArrayList<>();\n\npublic synchronized void add(String order) {\n    waiting.add(order);\n}\n\npublic synchronized String next() {\n    return waiting.remove(0);\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Corruption,
    confidence: 0.7,
    suppressed_by: &["GuardedBy"],
    looks_at: &[Kind::Declarator],
    find,
};

/// While an object is being started or ended, one thread has it.
const LIFECYCLE: [&str; 9] =
    ["init", "start", "load", "setup", "close", "shutdown", "destroy", "stop", "test"];

fn find<'t>(unit: &Unit<'t>, declarator: Node<'t>) -> Option<Finding> {
    declarator.parent().filter(|outer| outer.kind() == Kind::Field && outer.has_modifier("private"))?;
    let field = unit.variable(declarator.declared_name()?)?;
    field.initializer().filter(|made| is_plain_collection(unit, *made))?;
    let changes = Vec::from_iter(unit.field_uses(field).into_iter().filter_map(change_at));
    let is_locked = |change: &Node<'t>| {
        surroundings(*change).any(is_locked_region)
            || method_around(*change).is_some_and(|method| method.has_modifier("synchronized"))
    };
    let guarded = *changes.iter().find(|change| is_locked(change))?;
    let bare = Vec::from_iter(changes.iter().filter(|change| {
        // The callers of a method that is not public may hold the lock.
        method_around(**change).is_some_and(|method| {
            method.has_modifier("public")
                && method.annotations().all(|mark| mark.name() == "Override")
                && !mentions(method.name(), &LIFECYCLE)
        }) && !may_hold_lock(**change)
    }));
    // Where most changes take no lock, that lock is there for something else.
    if bare.len() > changes.iter().filter(|change| is_locked(change)).count() {
        return None;
    }
    // Swing calls its models on one thread.
    if !bare.is_empty() && declarator.source().contains("import javax.swing.") {
        return None;
    }
    let (change, name) = (**bare.first()?, field.name.text());
    let evidence = format!(
        "Line {} changes it under a lock, but the public `{}` takes none.",
        unit.line(guarded),
        method_around(change)?.name()
    );
    Some(Finding::new(change, format!("`{name}` is changed without its lock"), evidence))
}
