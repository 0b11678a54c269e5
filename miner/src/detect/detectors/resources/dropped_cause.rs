//! A `catch` for failures of many causes that throws a new exception, and keeps nothing of the one it
//! caught.

use super::calls::calls_in;
use super::catches::{attempted, caught_name, caught_types, exception_uses, is_named_unwanted};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, has_comment, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "dropped-cause",
    family: "swallowed",
    title: "The cause of a failure is dropped",
    why: "Whoever reads the stack trace learns that something failed, but not what or why. Pass the caught exception as the cause.",
    example: [
        "byte[] load(Path file) {\n    try {\n        return Files.readAllBytes(file);\n    } catch (IOException e) {\n        throw new IllegalStateException(\"cannot load the orders\");\n    }\n}",
        "byte[] load(Path file) {\n    try {\n        return Files.readAllBytes(file);\n    } catch (IOException e) {\n        throw new IllegalStateException(\"cannot load the orders\", e);\n    }\n}",
    ],
    pattern: BugPattern::ErrorHandling,
    consequence: Consequence::Error,
    confidence: 0.75,
    suppressed_by: &["UnusedException", "PreserveStackTrace"],
    looks_at: &[Kind::Catch],
    find,
};

/// The JDK's general exceptions, each of which takes a cause after its message.
const WRAPPERS: [&str; 4] = ["RuntimeException", "IllegalStateException", "IOException", "Exception"];

/// When these fail, the input is bad, and the new message says all that there is to say.
const CHECKS: [&str; 8] = ["parse", "valueOf", "decode", "decrypt", "forName", "check", "validate", "verify"];

fn find<'t>(unit: &Unit<'t>, clause: Node<'t>) -> Option<Finding> {
    let block = clause.child(Role::Body)?;
    let thrown = block.parts().last().filter(|last| last.kind() == Kind::Throw)?.parts().next()?;
    if thrown.kind() != Kind::New
        || !WRAPPERS.contains(&thrown.callee_name())
        || !is_broad(clause)
        || exception_uses(clause).next().is_some()
        || is_named_unwanted(clause)
        || has_comment(&block.source()[block.range().start..thrown.range().start])
        || calls_in(attempted(clause)?).any(|call| starts_with_word(call.name(), &CHECKS))
    {
        return None;
    }
    let mut arguments = thrown.arguments();
    let message = arguments.next();
    // It has another cause already.
    if arguments.next().is_some() || message.is_some_and(|only| !unit.is_a(only, "java.lang.String")) {
        return None;
    }
    let name = caught_name(clause);
    let evidence = format!(
        "The `{}` caught on line {} is neither logged nor given to the new `{}`.",
        caught_types(clause).next()?,
        unit.line(clause),
        thrown.callee_name()
    );
    let finding = Finding::new(thrown, format!("The cause `{name}` is dropped"), evidence);
    Some(match message.filter(|_| unit.type_of(thrown).is_some_and(|made| made.name.starts_with("java."))) {
        Some(message) => finding.with_fix(message.range(), format!("{}, {name}", message.text())),
        None => finding,
    })
}

/// Whether it catches failures of many causes, so that the type alone says little of what happened.
fn is_broad(clause: Node<'_>) -> bool {
    caught_types(clause).any(|name| {
        matches!(name, "Throwable" | "Exception" | "RuntimeException" | "IOException" | "SQLException")
    })
}
