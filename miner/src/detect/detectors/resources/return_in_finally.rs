//! A `return` in a `finally` block, which discards whatever the `try` threw or returned.

use super::calls::surroundings;
use super::catches::caught_types;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "return-in-finally",
    family: "swallowed",
    title: "A `return` in `finally` discards exceptions",
    why: "The caller sees a normal result where the work failed. Move the `return` after the `finally` block.",
    example: [
        "boolean run(Runnable task, AtomicBoolean busy) {\n    try {\n        task.run();\n    } finally {\n        return busy.getAndSet(false);\n    }\n}",
        "void run(Runnable task, AtomicBoolean busy) {\n    try {\n        task.run();\n    } finally {\n        busy.set(false);\n    }\n}",
    ],
    pattern: BugPattern::ErrorHandling,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &["finally", "Finally", "ReturnFromFinallyBlock", "ReturnInsideFinallyBlock"],
    looks_at: &[Kind::Return],
    find,
};

fn find<'t>(unit: &Unit<'t>, exit: Node<'t>) -> Option<Finding> {
    let clause = surroundings(exit).find(|outer| outer.kind() == Kind::Finally)?;
    let attempt = clause.parent()?;
    let catches = || attempt.parts().filter(|part| part.kind() == Kind::Catch);
    let rethrow = catches().flat_map(Node::descendants).find(|node| node.kind() == Kind::Throw);
    let evidence = match rethrow {
        Some(rethrow) => {
            format!("It also runs after the `throw` on line {}, and cancels it.", unit.line(rethrow))
        }
        // The failure that the author expects is handled, and most runs of the block let others pass.
        None if exit.enclosing(&[Kind::If]).is_some_and(|test| clause.contains(test))
            && catches().next().is_some() =>
        {
            return None;
        }
        // Every exception has been dealt with by then.
        None if catches().flat_map(caught_types).any(|name| matches!(name, "Exception" | "Throwable")) => {
            return None;
        }
        None => format!(
            "It also runs when the `try` on line {} throws, and ends the exception.",
            unit.line(attempt)
        ),
    };
    let finding = Finding::new(exit, "This `return` in `finally` discards an exception".to_owned(), evidence);
    Some(Finding { cause: Some(clause.range().start), ..finding })
}
