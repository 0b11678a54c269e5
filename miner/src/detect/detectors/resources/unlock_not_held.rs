//! A `finally` that releases a lock even where the attempt to take it failed.

use super::calls::{calls_in, is_call_on, mentions, method_around, surroundings};
use super::locks::{RELEASING, TAKING, is_lock, is_result_of};
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{Step, body_around, holder};
use crate::java::{Kind, Node, Role, Unit, Variable, is_logging};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unlock-not-held",
    family: "concurrency",
    title: "A lock is released though it may not be held",
    why: "Unlocking a lock that is not held throws `IllegalMonitorStateException`, and a semaphore gains a permit. Enter the `try` only once it is taken.",
    example: [
        "void run(Lock lock, Runnable task) {\n    try {\n        if (lock.tryLock()) {\n            task.run();\n        }\n    } finally {\n        lock.unlock();\n    }\n}",
        "void run(Lock lock, Runnable task) {\n    if (lock.tryLock()) {\n        try {\n            task.run();\n        } finally {\n            lock.unlock();\n        }\n    }\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Crash,
    confidence: 0.9,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, release: Node<'t>) -> Option<Finding> {
    let lock = release.child(Role::Object).filter(|_| RELEASING.contains(&release.name()))?;
    // A test or a `catch` around the release shows that the author has thought of this.
    let clause = surroundings(release)
        .find(|outer| matches!(outer.kind(), Kind::Finally | Kind::If | Kind::Try))
        .filter(|outer| outer.kind() == Kind::Finally)?;
    let takes = |node: Node<'t>| is_call_on(node, lock, &TAKING);
    let mut earlier =
        calls_in(body_around(release)?).filter(|call| takes(*call) && call.index() < clause.index());
    let Some(taken) = earlier.next() else { return never_taken(unit, release, lock) };
    if earlier.next().is_some() || !is_lock(unit, lock) {
        return None;
    }
    let (name, line) = (taken.name(), unit.line(taken));
    let evidence = match name {
        "tryLock" | "tryAcquire" => {
            // A result that is handed to something else may be asserted there.
            let is_tested_here = matches!(
                taken.parent_kind(),
                Kind::Parenthesized | Kind::Unary | Kind::Binary | Kind::ExpressionStatement
            ) && !matches!(taken.parent()?.operator(), "==" | "!=");
            let is_kept_here = holder(unit, taken).is_some_and(|result| {
                unit.uses(&result).iter().all(|place| place.passed_to().is_none_or(is_logging))
            });
            let after_failure = unit.function(taken)?.reachable(Some(Step::Done(taken)), |step| match step {
                Step::Assume(condition, outcome) => outcome && is_result_of(unit, condition, taken),
                Step::Throws(node) => node.kind() != Kind::Throw,
                _ => false,
            });
            ((is_tested_here || is_kept_here) && after_failure.contains(&Step::Done(release)))
                .then(|| format!("This `finally` also runs when `{name}` on line {line} returns false."))?
        }
        "acquire" | "lockInterruptibly" if clause.parent()?.contains(taken) => {
            format!(
                "This `finally` also runs when `{name}` on line {line} is interrupted, and takes nothing."
            )
        }
        _ => return None,
    };
    let title = format!("{} is released though it may not be held", quote(lock.text()));
    // Taking it inside the `try` is a habit that fills whole files, and one comment tells of it.
    let cause = (!name.starts_with("try")).then_some(0);
    Some(Finding { cause, ..Finding::new(release, title, evidence) })
}

/// A public method that unlocks its class's private lock, with nothing before it that could lock it.
fn never_taken<'t>(unit: &Unit<'t>, release: Node<'t>, lock: Node<'t>) -> Option<Finding> {
    let method = method_around(release)
        .filter(|method| method.has_modifier("public") && release.name() == "unlock")?;
    let made =
        unit.variable(lock).filter(|each| !each.is_field()).and_then(Variable::initializer).unwrap_or(lock);
    let is_half = matches!(made.name(), "readLock" | "writeLock");
    let owner = if is_half { made.child(Role::Object)? } else { made };
    // One that is named for an ending is the second half of a pair.
    let endings =
        ["lock", "release", "end", "close", "commit", "rollback", "finish", "after", "complete", "exit"];
    let may_take = |call: Node<'t>| {
        call != release
            && call != made
            && (call.child(Role::Object).is_none() || mentions(call.name(), &["lock", "acquire"]))
            && call.index() < release.index()
    };
    let first_try = method.child(Role::Body)?.parts().find(|statement| statement.kind() == Kind::Try)?;
    if !unit.variable_of(owner)?.declaration.has_modifier("private")
        || !is_lock(unit, lock)
        || mentions(&method.name().replace("Block", ""), &endings)
        || calls_in(method)
            .any(|call| may_take(call) && !first_try.contains(call) || TAKING.contains(&call.name()))
    {
        return None;
    }
    let evidence = format!("The public `{}` never takes it.", method.name());
    Some(Finding::new(
        first_try.children().next()?,
        format!("{} is released but not taken", quote(lock.text())),
        evidence,
    ))
}
