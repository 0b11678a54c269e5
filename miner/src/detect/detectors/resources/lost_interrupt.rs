//! An `InterruptedException` that is dropped, or turned into another exception, without setting the
//! thread's flag again.

use super::calls::{calls_in, mentions, method_around, surroundings};
use super::catches::{attempted, caught_types, exception_uses, is_named_unwanted};
use crate::detect::{Detector, Finding};
use crate::java::pattern::rewrite::layout::{indentation, line_ending};
use crate::java::{Kind, Node, Role, Unit, has_comment, is_logging};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "lost-interrupt",
    family: "swallowed",
    title: "An interrupt is lost",
    why: "Catching the exception clears the thread's flag, so the callers cannot see that they were asked to stop. Call `Thread.currentThread().interrupt()` in the `catch`.",
    example: [
        "public void drain(CountDownLatch done) {\n    try {\n        done.await();\n    } catch (InterruptedException e) {\n        throw new IllegalStateException(e);\n    }\n}",
        "public void drain(CountDownLatch done) {\n    try {\n        done.await();\n    } catch (InterruptedException e) {\n        Thread.currentThread().interrupt();\n        throw new IllegalStateException(e);\n    }\n}",
    ],
    pattern: BugPattern::ErrorHandling,
    consequence: Consequence::Hang,
    confidence: 0.6,
    suppressed_by: &["InterruptedExceptionSwallowed"],
    looks_at: &[Kind::Catch],
    find,
};

/// Waits for another thread, which are what a caller interrupts in order to cancel.
const WAITS: [&str; 8] = ["await", "awaitTermination", "get", "join", "take", "acquire", "waitFor", "wait"];

const RESTORE: &str = "Thread.currentThread().interrupt()";

fn find<'t>(unit: &Unit<'t>, clause: Node<'t>) -> Option<Finding> {
    if !caught_types(clause).eq(["InterruptedException"]) {
        return None;
    }
    if let Some(finding) = in_loop_until_interrupted(unit, clause) {
        return Some(finding);
    }
    let (block, method) = (clause.child(Role::Body)?, method_around(clause)?);
    let is_in_loop = surroundings(clause).any(|outer| outer.kind().is_loop());
    if let Some(finding) = only_asks(block).filter(|_| !is_in_loop) {
        return Some(finding);
    }
    // The top of a thread has no caller to tell, and in a loop the flag would make the next wait spin.
    if matches!(method.name(), "run" | "call" | "main")
        || is_in_loop
        || has_comment(block.text())
        || is_named_unwanted(clause)
        || calls_in(method).any(|call| mentions(call.name(), &["interrupt"]))
    {
        return None;
    }
    let outcome = match block.statements()[..] {
        [] => "drops the interrupt".to_owned(),
        [only] if only.kind() == Kind::Throw => {
            // A factory may set the flag, and an exception named for interrupts carries the news itself.
            let thrown = only.parts().next().filter(|thrown| thrown.kind() == Kind::New)?.callee_name();
            exception_uses(clause).next().filter(|_| !mentions(thrown, &["interrupt", "cancel"]))?;
            format!("throws `{thrown}` instead")
        }
        _ => return None,
    };
    let wait = calls_in(attempted(clause)?).find(|call| {
        WAITS.contains(&call.name())
            && unit.callee(*call).is_some_and(|callee| {
                callee.throws.iter().any(|thrown| thrown.is("java.lang.InterruptedException"))
            })
    })?;
    let evidence =
        format!("If `{}` on line {} is interrupted, this `catch` {outcome}.", wait.name(), unit.line(wait));
    let title = format!("`{}` loses the thread's interrupt", method.name());
    let finding = Finding::new(clause.child_of_kind(Kind::CatchParameter)?, title, evidence);
    // Code that goes on after the `catch` may wait again, and would then fail at once.
    let Some(throw) = block.parts().next().filter(|_| block.text().contains('\n')) else {
        return Some(finding);
    };
    let (text, start) = (block.source(), throw.range().start);
    let head = &text[clause.range().start..start];
    let line = format!("{}{}", line_ending(text, start), indentation(text, start));
    Some(finding.with_fix(clause.range().start..start, format!("{head}{RESTORE};{line}")))
}

/// `Thread.interrupted();` as a statement, which is a slip for the call that sets the flag.
fn only_asks(block: Node<'_>) -> Option<Finding> {
    let call = calls_in(block).find(|call| {
        call.parent_kind() == Kind::ExpressionStatement
            && matches!(call.text(), "Thread.interrupted()" | "Thread.currentThread().isInterrupted()")
    })?;
    let title = format!("`{}()` does not set the thread's flag", call.name());
    let evidence = "It only reads the flag, which the exception has cleared, and its answer is dropped.";
    // A comment before it may say that the flag is meant to stay clear.
    (!has_comment(&block.source()[block.range().start..call.range().start]))
        .then(|| Finding::new(call, title, evidence.to_owned()).with_fix(call.range(), RESTORE.to_owned()))
}

/// A loop that ends by the flag, around a `catch` that neither sets the flag nor leaves.
fn in_loop_until_interrupted<'t>(unit: &Unit<'t>, clause: Node<'t>) -> Option<Finding> {
    let condition = surroundings(clause).find(|outer| outer.kind().is_loop())?.child(Role::Condition)?;
    let test = calls_in(condition).find(|call| matches!(call.name(), "isInterrupted" | "interrupted"))?;
    let only_logs = clause
        .child(Role::Body)?
        .statements()
        .into_iter()
        .all(|each| each.parts().next().is_some_and(is_logging));
    // A second condition is another way to stop it.
    if !only_logs || condition.without_parentheses().kind() == Kind::Binary {
        return None;
    }
    let evidence = format!(
        "The loop on line {} ends only when `{}` is true, but this `catch` goes on with the flag cleared.",
        unit.line(test),
        test.name()
    );
    Some(Finding::new(
        clause.child_of_kind(Kind::CatchParameter)?,
        "An interrupt does not stop this loop".to_owned(),
        evidence,
    ))
}
