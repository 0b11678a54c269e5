//! A `finally` that releases a lock even where the attempt to take it failed.

use super::calls::{calls_in, is_call_on, surroundings};
use super::locks::{RELEASING, TAKING, is_lock, is_result_of};
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{Step, body_around, holder};
use crate::java::{Kind, Node, Role, Unit, is_logging};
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
    let taken = earlier.next().filter(|_| earlier.next().is_none() && is_lock(unit, lock))?;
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
