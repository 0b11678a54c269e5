//! A task that counts a latch down as its last step, and so not when it fails or returns early.

use super::calls::{calls_in, is_call_on, surroundings};
use super::skipped_release::describe_skip;
use crate::detect::{Detector, Finding};
use crate::java::flow::{body_around, skipping_exit};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "skipped-count-down",
    family: "concurrency",
    title: "A task does not count its latch down on every path",
    why: "The thread that awaits the latch then waits for ever. Count down in a `finally` around the whole task.",
    example: [
        "void runAll(Executor pool, Runnable work) throws InterruptedException {\n    CountDownLatch done = new CountDownLatch(1);\n    pool.execute(() -> {\n        work.run();\n        done.countDown();\n    });\n    done.await();\n}",
        "void runAll(Executor pool, Runnable work) throws InterruptedException {\n    CountDownLatch done = new CountDownLatch(1);\n    pool.execute(() -> {\n        try {\n            work.run();\n        } finally {\n            done.countDown();\n        }\n    });\n    done.await();\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Hang,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, count: Node<'t>) -> Option<Finding> {
    let latch = count.child(Role::Object).filter(|_| count.name() == "countDown")?;
    let body = body_around(count)?;
    let task = body.ancestors().find(|outer| matches!(outer.kind(), Kind::Lambda | Kind::New))?;
    // A listener is called many times, and counts down at the one event that is awaited.
    task.passed_to()
        .filter(|call| matches!(call.callee_name(), "execute" | "submit" | "runAsync" | "Thread"))?;
    let counts = Vec::from_iter(calls_in(body).filter(|call| is_call_on(*call, latch, &["countDown"])));
    // A wait with a timeout ends anyway.
    let wait = calls_in(count.member()?)
        .find(|call| is_call_on(*call, latch, &["await"]) && call.arguments().next().is_none())?;
    if counts.last() != Some(&count)
        || surroundings(count).any(|outer| matches!(outer.kind(), Kind::If | Kind::Catch | Kind::Finally))
    {
        return None;
    }
    let exit = skipping_exit(unit, body, &counts, |_, _| false)?;
    let evidence =
        format!("{} Line {} awaits it with no timeout.", describe_skip(unit, exit, count), unit.line(wait));
    Some(Finding::new(count, format!("`{}` is not counted down on every path", latch.text()), evidence))
}
