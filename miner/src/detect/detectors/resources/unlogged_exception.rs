//! A failure of any cause that is logged as an error, with no word of the exception.

use super::calls::{calls_in, mentions};
use super::catches::{
    attempted, catches_all, caught_name, caught_types, exception_uses, is_broad, is_named_unwanted,
};
use super::loggers::has_room_for_exception;
use crate::detect::detectors::control::guards::guards;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, has_comment, is_logging, null_test, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unlogged-exception",
    family: "swallowed",
    title: "A failure is logged without its exception",
    why: "The log says that something failed, but not what or where. Pass the exception as the last argument.",
    example: [
        "void send(Logger log, Runnable mail) {\n    try {\n        mail.run();\n    } catch (Exception e) {\n        log.error(\"cannot send the mail\");\n    }\n}",
        "void send(Logger log, Runnable mail) {\n    try {\n        mail.run();\n    } catch (Exception e) {\n        log.error(\"cannot send the mail\", e);\n    }\n}",
    ],
    pattern: BugPattern::ErrorHandling,
    consequence: Consequence::Error,
    confidence: 0.85,
    suppressed_by: &["UnusedException"],
    looks_at: &[Kind::Catch, Kind::Lambda],
    find,
};

/// When these fail, the message says all that there is to say, or the exception may quote a secret.
const PROBES: [&str; 10] = [
    "parse",
    "valueOf",
    "fromString",
    "forName",
    "loadClass",
    "decode",
    "decrypt",
    "sleep",
    "close",
    "getDeclared",
];

/// A message with one of these gives the reason itself.
const REASONS: [&str; 7] = ["invalid", "parse", "parsing", "not found", "no such", "missing", "default"];

fn find<'t>(unit: &Unit<'t>, handler: Node<'t>) -> Option<Finding> {
    let block = handler.child(Role::Body)?;
    let (name, evidence) = match handler.kind() {
        Kind::Catch => unused_in_catch(unit, handler)?,
        _ => unused_in_callback(unit, handler)?,
    };
    // A warning about one expected kind of failure is often complete as it is.
    let is_expected = handler.kind() == Kind::Catch && !catches_all(handler);
    let log = calls_in(block).find(|call| {
        (matches!(call.name(), "error" | "fatal") || call.name() == "warn" && !is_expected)
            && is_logging(*call)
            && call.enclosing(&[Kind::Catch, Kind::Lambda]) == Some(handler)
            && may_be_any_failure(unit, *call, name)
    })?;
    // A comment may say why, and another exception may be the one that matters.
    if has_comment(&block.source()[block.range().start..log.range().start])
        || log.descendants().any(|node| node.kind() == Kind::Name && unit.is_a(node, "java.lang.Throwable"))
    {
        return None;
    }
    if log.leaves().any(|word| word.kind() != Kind::Name && mentions(word.text(), &REASONS)) {
        return None;
    }
    let last = log.arguments().last()?;
    let finding = Finding::new(log, format!("`{name}` is left out of the log"), evidence);
    Some(match has_room_for_exception(unit, log) {
        true => finding.with_fix(
            log.range().start..last.range().end,
            format!("{}, {name}", &log.source()[log.range().start..last.range().end]),
        ),
        false => finding,
    })
}

/// False in a callback's branch for success, or for one kind of failure, which its message then names.
fn may_be_any_failure<'t>(unit: &Unit<'t>, log: Node<'t>, name: &str) -> bool {
    const ANY: [&str; 5] =
        ["Throwable", "Exception", "RuntimeException", "CompletionException", "ExecutionException"];
    !guards(unit, log).iter().any(|guard| {
        let Some(test) = null_test(guard.test).filter(|test| test.subject.text() == name) else {
            return false;
        };
        let is_success = test.is_exact && guard.holds == test.if_null;
        let is_one_kind = guard.test.kind() == Kind::InstanceOf
            && guard.holds
            && !guard.test.leaves().any(|word| ANY.contains(&word.text()));
        is_success || is_one_kind
    })
}

fn unused_in_catch<'t>(unit: &Unit<'t>, clause: Node<'t>) -> Option<(&'t str, String)> {
    if !is_broad(clause)
        || is_named_unwanted(clause)
        || exception_uses(clause).next().is_some()
        || calls_in(attempted(clause)?).any(|call| starts_with_word(call.name(), &PROBES))
    {
        return None;
    }
    let (line, caught) = (unit.line(clause), caught_types(clause).next()?);
    Some((
        caught_name(clause),
        format!("The `catch` on line {line} takes any `{caught}`, and never uses it."),
    ))
}

/// The failure that a future hands to its callback, which at most tests it for null.
fn unused_in_callback<'t>(unit: &Unit<'t>, lambda: Node<'t>) -> Option<(&'t str, String)> {
    let stage = lambda.passed_to()?.name();
    let position = match stage {
        "whenComplete" | "whenCompleteAsync" => 1,
        "exceptionally" | "doOnError" => 0,
        _ => return None,
    };
    let parameters = lambda.child(Role::Parameters)?;
    let name = parameters.leaves().filter(|leaf| leaf.kind() == Kind::Name).nth(position)?;
    let is_test = |place: &Node<'t>| place.ancestors().take(2).any(|outer| null_test(outer).is_some());
    let places = unit.uses(unit.variable(name)?);
    let is_wanted = !starts_with_word(name.text(), &["_", "ignore", "ignored", "unused"]);
    (is_wanted && places.len() >= position && places.iter().all(is_test))
        .then(|| (name.text(), format!("`{stage}` hands it the failure, which goes nowhere else.")))
}
