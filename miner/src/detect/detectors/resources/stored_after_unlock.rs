//! A value that is looked up and made under a lock, and stored only after the lock is released.

use super::calls::{is_alike, surroundings};
use super::locks::is_locked_region;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "stored-after-unlock",
    family: "concurrency",
    title: "A value is stored after the lock that guards its lookup is released",
    why: "Another thread can take the lock in between, find nothing, and make a second one. Store it before the lock is released.",
    example: [
        "Object lockFor(Map<String, Object> locks, String key) {\n    Object lock;\n    synchronized (locks) {\n        lock = locks.get(key);\n        if (lock == null) {\n            lock = new Object();\n        }\n    }\n    locks.put(key, lock);\n    return lock;\n}",
        "Object lockFor(Map<String, Object> locks, String key) {\n    synchronized (locks) {\n        return locks.computeIfAbsent(key, absent -> new Object());\n    }\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, store: Node<'t>) -> Option<Finding> {
    // `putIfAbsent` settles the race by itself.
    if !starts_with_word(store.name(), &["put"]) || store.name().ends_with("IfAbsent") {
        return None;
    }
    let (map, key, value) =
        (store.child(Role::Object)?, store.arguments().next()?, store.arguments().nth(1)?);
    let variable = unit.variable(value).filter(|each| {
        each.declaration.kind() == Kind::Local
            && each.initializer().is_none_or(|first| first.kind() == Kind::Null)
    })?;
    if surroundings(store).any(is_locked_region) {
        return None;
    }
    let writes =
        unit.uses(variable).into_iter().filter(|place| place.is_written() && place.index() < store.index());
    let sources = Vec::from_iter(writes.filter_map(|place| place.parent()?.child(Role::Right)));
    let is_lookup = |source: &Node<'t>| {
        starts_with_word(source.name(), &["get"])
            && source.child(Role::Object).is_some_and(|own| is_alike(own, map))
            && source.arguments().next().is_some_and(|own| is_alike(own, key))
    };
    let lookup = *sources.iter().find(|source| is_lookup(source))?;
    let region = surroundings(lookup).find(|outer| is_locked_region(*outer))?;
    // Making it outside the lock is a choice to let threads make it twice.
    let made = *sources
        .last()
        .filter(|last| last.kind().is_invocation() && !is_lookup(last) && region.contains(**last))?;
    let evidence = format!(
        "The lookup on line {} and the creation on line {} are under a lock, but this `{}` is not.",
        unit.line(lookup),
        unit.line(made),
        store.name()
    );
    Some(Finding::new(store, format!("`{}` is stored after the lock is released", value.text()), evidence))
}
