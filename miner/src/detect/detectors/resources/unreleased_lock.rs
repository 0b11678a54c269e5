//! A lock or a permit that a method releases on one path, and keeps on another.

use super::calls::{calls_in, is_alike, is_call_on, mentions, method_around};
use super::locks::{RELEASING, TAKING, is_lock, is_result_of, is_semaphore};
use super::skipped_release::describe_skip;
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{Step, body_around, is_on_failure, skipping_exit};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unreleased-lock",
    family: "leak",
    title: "A lock is not released on every path",
    why: "What is never released blocks every thread that asks for it later. Release it in a `finally` whose `try` starts right after it is taken.",
    example: [
        "void run(Lock lock, Runnable task) {\n    lock.lock();\n    task.run();\n    lock.unlock();\n}",
        "void run(Lock lock, Runnable task) {\n    lock.lock();\n    try {\n        task.run();\n    } finally {\n        lock.unlock();\n    }\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Hang,
    confidence: 0.85,
    suppressed_by: &["LockNotBeforeTry"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, taken: Node<'t>) -> Option<Finding> {
    let lock = taken.child(Role::Object).filter(|_| TAKING.contains(&taken.name()))?;
    let body = body_around(taken)?;
    let releases = Vec::from_iter(calls_in(body).filter(|call| is_call_on(*call, lock, &RELEASING)));
    // With no release on the normal path, or with such a name, the method is meant to hand it over.
    let release =
        *releases.iter().rfind(|each| each.index() > taken.index() && !is_on_failure(**each, taken))?;
    if method_around(taken).is_some_and(|method| {
        mentions(&method.name().to_ascii_lowercase().replace("block", ""), &["lock", "acquire"])
            && !mentions(method.name(), &["with", "under", "inlock"])
    }) {
        return None;
    }
    // A pair of `lock` and `unlock` is a lock of any class, but `acquire` and `release` can mean much else.
    if !is_lock(unit, lock) && release.name() == "release" {
        return None;
    }
    // Whatever is given the lock may release it.
    let is_shared = |call: Node<'t>| call.arguments().any(|argument| is_alike(argument, lock));
    if body.descendants().filter(|node| node.kind().is_invocation()).any(is_shared) {
        return None;
    }
    // An attempt whose result goes somewhere else may have failed on any path.
    let is_attempt = taken.name().starts_with("try") || taken.parent_kind() != Kind::ExpressionStatement;
    let is_decided =
        |step| matches!(step, Step::Assume(condition, _) if is_result_of(unit, condition, taken));
    if is_attempt
        && !unit.function(taken)?.reachable(Some(Step::Done(taken)), |_| false).into_iter().any(is_decided)
    {
        return None;
    }
    let helpers = calls_in(body).filter(|call| {
        call.child(Role::Object).is_none_or(|object| object.kind() == Kind::This)
            && mentions(call.name(), &["unlock", "release"])
    });
    let all = Vec::from_iter(releases.iter().copied().chain(helpers));
    let exit = skipping_exit(unit, taken, &all, |condition, outcome| {
        !outcome && is_result_of(unit, condition, taken)
    })?;
    // A permit that a callback gives back is in flight once any call has been made that can fail.
    if exit.kind().is_invocation() && is_semaphore(unit, lock) && body_around(release) != Some(body) {
        return None;
    }
    let title = format!("{} is not released on every path", quote(lock.text()));
    Some(Finding::new(taken, title, describe_skip(unit, exit, release)))
}
