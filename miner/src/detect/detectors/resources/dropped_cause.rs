//! A `catch` for failures of many causes that throws a new exception, and keeps nothing of the one it
//! caught.

use super::calls::calls_in;
use super::catches::{
    attempted, catches_all, caught_name, caught_types, exception_uses, is_broad, is_named_unwanted,
};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Type, Unit, has_comment, starts_with_word};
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
const CHECKS: [&str; 10] = [
    "parse",
    "valueOf",
    "fromString",
    "readValue",
    "decode",
    "decrypt",
    "forName",
    "check",
    "validate",
    "verify",
];

fn find<'t>(unit: &Unit<'t>, clause: Node<'t>) -> Option<Finding> {
    let block = clause.child(Role::Body)?;
    let thrown = block.parts().last().filter(|last| last.kind() == Kind::Throw)?.parts().next()?;
    if thrown.kind() != Kind::New
        || !is_broad(clause)
        || exception_uses(clause).next().is_some()
        || is_named_unwanted(clause)
        || has_comment(&block.source()[block.range().start..thrown.range().start])
        || calls_in(attempted(clause)?).any(|call| starts_with_word(call.name(), &CHECKS))
        || thrown.arguments().any(|argument| unit.is_a(argument, "java.lang.Throwable"))
    {
        return None;
    }
    let (name, arguments) = (caught_name(clause), Vec::from_iter(thrown.arguments()));
    let has_message = matches!(arguments[..], [only] if unit.is_a(only, "java.lang.String"));
    let is_general = WRAPPERS.contains(&thrown.callee_name()) && (has_message || arguments.is_empty());
    // An exception of one's own for any failure at all is mostly the answer to bad input.
    if !is_general && catches_all(clause) {
        return None;
    }
    let example = if is_general { None } else { Some(given_a_cause(unit, thrown)?) };
    let mut evidence = format!(
        "The `{}` caught on line {} is neither logged nor given to the new `{}`.",
        caught_types(clause).next()?,
        unit.line(clause),
        thrown.callee_name()
    );
    evidence.extend(example.map(|other| format!(" Line {} gives one a cause.", unit.line(other))));
    let finding = Finding::new(thrown, format!("The cause `{name}` is dropped"), evidence);
    // Another class may have a constructor for one kind of cause only.
    let takes_any = is_general && unit.type_of(thrown).is_some_and(|made| made.name.starts_with("java."))
        || example.and_then(|other| unit.callee(other)).is_some_and(|with_cause| {
            let is_any = |last: &Type| last.is("java.lang.Throwable");
            has_message && matches!(&with_cause.parameters[..], [text, last] if text.is("java.lang.String") && is_any(last))
        });
    Some(match arguments[..] {
        [message] if takes_any => finding.with_fix(message.range(), format!("{}, {name}", message.text())),
        [] if takes_any => finding.with_fix(thrown.child(Role::Arguments)?.range(), format!("({name})")),
        _ => finding,
    })
}

/// Where the class makes the same exception with one more argument, which is a caught exception.
fn given_a_cause<'t>(unit: &Unit<'t>, thrown: Node<'t>) -> Option<Node<'t>> {
    /// A class with more nodes is not searched to its end for each `catch`.
    const MAX_NODES: usize = 30_000;
    let is_caught =
        |last| unit.variable(last).is_some_and(|each| each.declaration.kind() == Kind::CatchParameter);
    thrown.enclosing(&[Kind::ClassBody])?.descendants().take(MAX_NODES).find(|other| {
        other.kind() == Kind::New
            && other.callee_name() == thrown.callee_name()
            && other.arguments().count() == thrown.arguments().count() + 1
            && other.arguments().last().is_some_and(is_caught)
    })
}
