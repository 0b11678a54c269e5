//! A branch that reports a failure to the caller, and then runs on into the code for success.

use super::statements::{branching_around, expression_of, following, is_jump, mentions, words_of};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, is_incidental, is_logging};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "missing-return",
    family: "missing-exit",
    title: "The method goes on after reporting a failure",
    why: "A `return` is probably missing.",
    example: [
        "void load(String name, CompletableFuture<String> answer) {\n    if (name.isEmpty()) {\n        answer.completeExceptionally(new IllegalArgumentException());\n    }\n    answer.complete(name.trim());\n}",
        "void load(String name, CompletableFuture<String> answer) {\n    if (name.isEmpty()) {\n        answer.completeExceptionally(new IllegalArgumentException());\n        return;\n    }\n    answer.complete(name.trim());\n}",
    ],
    pattern: BugPattern::ErrorHandling,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::ExpressionStatement],
    find,
};

const FAILURE: [&str; 12] = [
    "error",
    "fail",
    "failed",
    "failure",
    "exception",
    "exceptionally",
    "invalid",
    "illegal",
    "denied",
    "forbidden",
    "unauthorized",
    "not",
];
const SUCCESS: [&str; 4] = ["success", "succeed", "succeeded", "ok"];

/// The calls that end an exchange badly, each with those that go on with it as if all were well.
const CALLBACKS: [(&str, &[&str]); 8] = [
    ("completeExceptionally", &["complete"]),
    ("onError", &["onNext", "onCompleted", "onComplete", "onSuccess", "onResponse"]),
    ("onFailure", &["onSuccess", "onResponse"]),
    ("onFail", &["onSuccess"]),
    ("onException", &["onSuccess", "onResponse"]),
    ("setFailure", &["setSuccess"]),
    ("sendError", &["doFilter", "sendRedirect"]),
    ("sendRedirect", &["doFilter", "sendRedirect", "forward"]),
];

/// Whether a call is given a constant, such as `Status.FAILED`, with one of these words in its name.
fn passes(call: Node<'_>, words: &[&str]) -> bool {
    let names = call
        .arguments()
        .flat_map(Node::leaves)
        .filter(|leaf| leaf.kind() == Kind::Name && leaf.is_constant());
    names.flat_map(|name| words_of(name.text())).any(|word| words.contains(&word.as_str()))
}

/// The object that a call reports to: its receiver, or else its first argument.
fn addressee(call: Node<'_>) -> Option<Node<'_>> {
    call.child(Role::Object)
        .or_else(|| call.arguments().next())
        .filter(|object| object.kind() == Kind::Name && !object.text().starts_with(char::is_uppercase))
}

fn find<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
    let report = expression_of(statement).filter(|call| call.kind() == Kind::Call && !is_logging(*call))?;
    let (branching, told) = (branching_around(statement)?, addressee(report)?);
    let sequels =
        CALLBACKS.iter().find(|(failure, _)| *failure == report.name()).map(|(_, sequels)| *sequels);
    // A list or a counter takes any number of outcomes.
    let is_status = || {
        ["set", "put", "send", "write"].iter().any(|verb| report.name().starts_with(verb))
            && report.name() != "put"
            && passes(report, &FAILURE)
    };
    if sequels.is_none() && !is_status() || following(statement).any(|later| later.descendants().any(is_jump))
    {
        return None;
    }
    // A future keeps its first outcome, so after a `catch` the second does no harm.
    if report.name() == "completeExceptionally" && branching.kind() == Kind::Try {
        return None;
    }
    // Any later branch that can leave may be where the failure is acted on.
    let is_exit = |later: &Node<'t>| {
        later.kind() == Kind::If
            && later.descendants().any(is_jump)
            && (following(statement).any(|each| !is_incidental(each))
                || later.child(Role::Condition).is_some_and(|test| mentions(test, told.text())))
    };
    let success =
        following(branching).take_while(|later| !is_exit(later)).filter_map(expression_of).find(|call| {
            call.kind() == Kind::Call
                && mentions(*call, told.text())
                && match sequels {
                    Some(sequels) => sequels.contains(&call.name()),
                    None => {
                        call.name() == report.name()
                            && addressee(*call).map(Node::hash) == Some(told.hash())
                            && passes(*call, &SUCCESS)
                            && !passes(*call, &FAILURE)
                    }
                }
        })?;
    if super::overwritten_setting::overwriting(unit, statement).is_some() {
        return None;
    }
    let title = format!("The method goes on after {}", quote(report.text()));
    let evidence = format!(
        "The branch does not leave, so {} on line {} runs too.",
        quote(success.text()),
        unit.line(success)
    );
    Some(Finding::new(report, title, evidence))
}
