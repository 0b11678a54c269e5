//! A thread-local, an MDC entry or the like that is set for a piece of work, and removed only if that
//! work succeeds.

use super::calls::{calls_in, is_alike, surroundings};
use super::skipped_release::describe_skip;
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{body_around, is_on_failure, skipping_exit};
use crate::java::{Kind, Node, Role, Unit, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "thread-state-left",
    family: "leak",
    title: "A thread's context is not cleared on every path",
    why: "A pooled thread carries the value into its next, unrelated task. Remove it in a `finally`.",
    example: [
        "void runAs(ThreadLocal<String> user, String name, Runnable task) {\n    user.set(name);\n    task.run();\n    user.remove();\n}",
        "void runAs(ThreadLocal<String> user, String name, Runnable task) {\n    user.set(name);\n    try {\n        task.run();\n    } finally {\n        user.remove();\n    }\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Leak,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

const REMOVING: [&str; 6] = ["remove", "clear", "unbind", "pop", "reset", "unset"];

fn find<'t>(unit: &Unit<'t>, removal: Node<'t>) -> Option<Finding> {
    let verb = REMOVING.into_iter().find(|verb| starts_with_word(removal.name(), &[verb]))?;
    let store = removal.child(Role::Object)?;
    let is_log_context = matches!(store.text(), "MDC" | "ThreadContext");
    // A static pair such as `Tenants.setCurrent(id)` and `Tenants.clearCurrent()` wraps a thread-local.
    let is_per_thread = is_log_context
        || removal.arguments().next().is_none()
            && (unit.is_a(store, "java.lang.ThreadLocal") || unit.class_of_qualifier(store).is_some());
    let body = body_around(removal).filter(|_| is_per_thread)?;
    let on_store =
        || calls_in(body).filter(|call| call.child(Role::Object).is_some_and(|own| is_alike(own, store)));
    let is_same_key = |call: &Node<'t>| {
        removal.arguments().zip(call.arguments()).all(|(removed, set)| is_alike(removed, set))
    };
    let set = on_store().filter(is_same_key).find(|call| {
        call.index() < removal.index()
            && starts_with_word(call.name(), &["set", "put", "bind", "push"])
            && call.name().ends_with(&removal.name()[verb.len()..])
    })?;
    let removals = Vec::from_iter(on_store().filter(|call| starts_with_word(call.name(), &REMOVING)));
    if is_on_failure(removal, set) {
        return None;
    }
    let exit = skipping_exit(unit, set, &removals, |_, _| false)?;
    // With a `finally`, the gap that is left is too narrow to be worth a comment, unless it returns.
    let is_in_finally = |call: &Node<'t>| surroundings(*call).any(|outer| outer.kind() == Kind::Finally);
    if exit.kind() != Kind::Return && removals.iter().any(is_in_finally) {
        return None;
    }
    // Around a worker's loop, the value is meant to last as long as the thread.
    if surroundings(exit).any(|outer| outer.kind() == Kind::While && !outer.contains(set)) {
        return None;
    }
    let title =
        format!("What {} sets can stay on the thread", quote(&format!("{}.{}", store.text(), set.name())));
    let finding = Finding::new(set, title, describe_skip(unit, exit, removal));
    Some(Finding { cause: Some(body.range().start), ..finding })
}
