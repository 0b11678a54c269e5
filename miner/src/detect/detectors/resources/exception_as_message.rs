//! An exception that is given to Log4j or Commons Logging as the message, which drops its stack trace.

use super::loggers::logs_objects;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "exception-as-message",
    family: "swallowed",
    title: "An exception is logged as the message",
    why: "The log gets one line of text, with no stack trace and no cause. Pass a message first, and the exception after it.",
    example: [
        "void report(org.apache.logging.log4j.Logger log, Exception failure) {\n    log.error(failure);\n}",
        "void report(org.apache.logging.log4j.Logger log, Exception failure) {\n    log.error(failure.getMessage(), failure);\n}",
    ],
    pattern: BugPattern::ErrorHandling,
    consequence: Consequence::Error,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    // At a lower level, one line may be all that is wanted.
    if !matches!(call.name(), "error" | "fatal") || call.arguments().count() != 1 {
        return None;
    }
    let failure = call.arguments().next()?;
    let variable = unit.variable(failure)?;
    let is_caught = variable.declaration.kind() == Kind::CatchParameter;
    if !(is_caught || unit.is_a(failure, "java.lang.Throwable")) || !logs_objects(unit, call) {
        return None;
    }
    // Bad input is explained by the message alone.
    if is_caught && variable.declaration.text().contains("ParseException") {
        return None;
    }
    // If it is thrown on or printed as well, the trace is kept.
    let is_kept = |place: &Node<'t>| {
        place.parent_kind() == Kind::Throw
            || place.passed_to().is_some_and(|other| other.kind() == Kind::New || is_caught && other != call)
            || place.receiver_of().is_some_and(|other| other.name() == "printStackTrace")
    };
    if unit.uses(variable).iter().any(is_kept) {
        return None;
    }
    let (name, level) = (failure.text(), call.name());
    let evidence =
        format!("With one argument, this is `{level}(Object)`, which prints only `{name}.toString()`.");
    let finding = Finding::new(call, format!("The stack trace of `{name}` is not logged"), evidence);
    // Only a caught exception is sure not to be null.
    Some(if is_caught {
        finding.with_fix(failure.range(), format!("{name}.getMessage(), {name}"))
    } else {
        finding
    })
}
