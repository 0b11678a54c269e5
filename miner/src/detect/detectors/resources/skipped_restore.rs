//! A busy flag or a thread's class loader that is set for a piece of work, and put back only if that
//! work succeeds.

use super::calls::{calls_in, is_call_on, surroundings};
use super::skipped_release::describe_skip;
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{body_around, is_on_failure, skipping_exit};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "skipped-restore",
    family: "leak",
    title: "A temporary setting is not put back on every path",
    why: "After one failure it stays as it is for good, and later work is skipped or goes wrong. Put it back in a `finally`.",
    example: [
        "void refresh(AtomicBoolean busy, Runnable work) {\n    if (busy.compareAndSet(false, true)) {\n        work.run();\n        busy.set(false);\n    }\n}",
        "void refresh(AtomicBoolean busy, Runnable work) {\n    if (busy.compareAndSet(false, true)) {\n        try {\n            work.run();\n        } finally {\n            busy.set(false);\n        }\n    }\n}",
    ],
    pattern: BugPattern::ErrorHandling,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, set: Node<'t>) -> Option<Finding> {
    let is_given =
        |call: Node<'t>, text: &str| call.arguments().last().is_some_and(|last| last.text() == text);
    let is_flag = match set.name() {
        "compareAndSet" if is_given(set, "true") => true,
        "setContextClassLoader" => false,
        _ => return None,
    };
    let (object, body) = (set.child(Role::Object)?, body_around(set)?);
    let restores = Vec::from_iter(calls_in(body).filter(|call| {
        call.index() > set.index()
            && match is_flag {
                true => is_call_on(*call, object, &["set", "compareAndSet"]) && is_given(*call, "false"),
                false => is_call_on(*call, object, &[set.name()]),
            }
    }));
    // One that is put back only after a failure, or in one case, is meant to stay set otherwise.
    let restore = *restores.last()?;
    let is_conditional = surroundings(restore).any(|outer| outer.kind() == Kind::If && !outer.contains(set));
    if is_on_failure(restore, set) || is_conditional || body_around(restore) != Some(body) {
        return None;
    }
    let exit = skipping_exit(unit, set, &restores, |condition, outcome| condition == set && !outcome)?;
    // With a `finally`, the gap that is left is too narrow to be worth a comment, unless it returns.
    let is_tested = !is_flag || matches!(set.parent_kind(), Kind::Parenthesized | Kind::Unary | Kind::Binary);
    if !is_tested
        || exit.kind() != Kind::Return && surroundings(restore).any(|outer| outer.kind() == Kind::Finally)
    {
        return None;
    }
    let subject = if is_flag { quote(object.text()) } else { "The thread's class loader".to_owned() };
    Some(Finding::new(
        set,
        format!("{subject} is not put back on every path"),
        describe_skip(unit, exit, restore),
    ))
}
