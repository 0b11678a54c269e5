//! An empty `catch` around work that is done for its effect, so that nobody learns when it fails.

use super::calls::{calls_in, mentions, method_around, surroundings};
use super::catches::{attempted, caught_types, is_named_unwanted};
use crate::detect::{Detector, Finding};
use crate::java::flow::body_around;
use crate::java::{Kind, Node, Role, Unit, has_comment, is_logging, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "empty-catch",
    family: "swallowed",
    title: "An empty `catch` hides a failure",
    why: "The code goes on as if the work had been done, and leaves no trace to debug from. Log the exception or pass it on, or say in a comment why it does not matter.",
    example: [
        "void save(Path file, byte[] order) {\n    try {\n        Files.write(file, order);\n    } catch (IOException e) {\n    }\n}",
        "void save(Path file, byte[] order) {\n    try {\n        Files.write(file, order);\n    } catch (IOException e) {\n        throw new UncheckedIOException(e);\n    }\n}",
    ],
    pattern: BugPattern::ErrorHandling,
    consequence: Consequence::Wrong,
    confidence: 0.75,
    suppressed_by: &["EmptyCatch", "EmptyCatchBlock", "CatchMayIgnoreException"],
    looks_at: &[Kind::Catch],
    find,
};

/// Tidying up and waiting, whose failure leaves nothing to be done.
const BEST_EFFORT: [&str; 20] = [
    "close",
    "shutdown",
    "stop",
    "destroy",
    "dispose",
    "disconnect",
    "release",
    "cancel",
    "clean",
    "delete",
    "rollback",
    "unlock",
    "unregister",
    "deregister",
    "sleep",
    "wait",
    "join",
    "interrupt",
    "quiet",
    "silent",
];

/// Calls whose failure is an answer: the text is no number, or the class is not there.
const PROBES: [&str; 12] = [
    "parse",
    "valueOf",
    "forName",
    "loadClass",
    "getMethod",
    "getField",
    "getDeclared",
    "setAccessible",
    "decode",
    "check",
    "validate",
    "connect",
];

/// Parts of the names of exceptions that report an ordinary outcome rather than a failure.
const ANSWERS: [&str; 20] = [
    "arithmetic",
    "cannot",
    "interrupted",
    "format",
    "parse",
    "notfound",
    "nosuch",
    "timeout",
    "unsupported",
    "illegal",
    "exists",
    "duplicate",
    "closed",
    "cancel",
    "eof",
    "security",
    "classcast",
    "noclassdef",
    "malformed",
    "rejected",
];

/// With more empty clauses than this, they are the file's idiom, as in a script whose steps may be run twice.
const MAX_IN_FILE: usize = 8;

fn find<'t>(unit: &Unit<'t>, clause: Node<'t>) -> Option<Finding> {
    let (block, work) = (clause.child(Role::Body)?, attempted(clause)?);
    if block.parts().next().is_some()
        || has_comment(clause.text())
        || is_named_unwanted(clause)
        || caught_types(clause).all(|name| mentions(name, &ANSWERS))
    {
        return None;
    }
    // A second failure must not hide the first, and some methods promise by name not to fail.
    let is_best_effort = surroundings(clause)
        .any(|outer| matches!(outer.kind(), Kind::Finally | Kind::Catch))
        || method_around(clause).is_some_and(|method| {
            mentions(method.name(), &BEST_EFFORT)
                || starts_with_word(method.name(), &["try", "safe", "is", "log"])
        });
    // What follows the `try` is then the fallback.
    let has_fallback = work.descendants().any(|node| match node.kind() {
        Kind::Return | Kind::Jump => true,
        Kind::Assignment => {
            node.operator() == "="
                && node
                    .child(Role::Left)
                    .and_then(|left| unit.variable(left))
                    .is_some_and(|each| !each.is_field())
        }
        _ => false,
    });
    if is_best_effort || has_fallback || calls_in(work).any(|call| starts_with_word(call.name(), &PROBES)) {
        return None;
    }
    let effect = calls_in(work).find(|call| {
        call.parent_kind() == Kind::ExpressionStatement
            && body_around(*call) == body_around(work)
            && !is_logging(*call)
            && !mentions(call.name(), &BEST_EFFORT)
            && !starts_with_word(
                call.name(),
                &["set", "add", "put", "append", "flush", "remove", "print", "println"],
            )
    })?;
    let is_empty = |other: &Node<'t>| {
        other.kind() == Kind::Catch
            && other.child(Role::Body).is_some_and(|body| body.parts().next().is_none())
    };
    if unit.tree.root().descendants().filter(is_empty).nth(MAX_IN_FILE).is_some() {
        return None;
    }
    let title = format!("A failure of `{}` is silently dropped", effect.name());
    let evidence = format!(
        "This `catch` takes any `{}` from the call on line {}, and does nothing with it.",
        caught_types(clause).next()?,
        unit.line(effect)
    );
    Some(Finding::new(clause.child_of_kind(Kind::CatchParameter)?, title, evidence))
}
