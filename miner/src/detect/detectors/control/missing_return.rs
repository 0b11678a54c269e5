//! A branch that reports a failure to the caller, and then runs on into the code for success.

use super::statements::{
    branching_around, expression_of, following, indentation, is_jump, mentions, words_of,
};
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

/// Whether a call, by its name alone, says that a task has failed (`false`) or is done (`true`).
fn verdict(call: Node<'_>) -> Option<bool> {
    match call.name() {
        "failed"
        | "fail"
        | "completeExceptionally"
        | "onFailure"
        | "onError"
        | "setFailure"
        | "tryFailure" => Some(false),
        "complete" | "succeeded" | "succeed" | "success" | "onSuccess" | "setSuccess" | "trySuccess" => {
            Some(true)
        }
        _ => None,
    }
}

/// A branch that gives one verdict, where the code straight after it gives the other.
fn both_verdicts<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
    let report = expression_of(statement)?;
    let first = verdict(report)?;
    let branching = branching_around(statement).filter(|outer| outer.kind() == Kind::If)?;
    let next = following(branching).find(|later| later.kind() != Kind::Local && !is_incidental(*later))?;
    let second = expression_of(next).filter(|call| verdict(*call) == Some(!first))?;
    // A `CompletableFuture` that has its result ignores a later failure, and no harm is done.
    if second.name() == "completeExceptionally" {
        return None;
    }
    let told = |call: Node<'t>| call.child(Role::Object).map(Node::hash);
    // A test's `fail` throws.
    let returns = || match unit.summary(report) {
        Some(callee) => !callee.never_returns,
        None => report.name() != "fail",
    };
    (told(report) == told(second) && following(statement).all(is_incidental) && returns())
        .then(|| goes_on(unit, report, branching, second))
}

fn goes_on<'t>(unit: &Unit<'t>, report: Node<'t>, branching: Node<'t>, second: Node<'t>) -> Finding {
    let title = format!("The method goes on after {}", quote(report.text()));
    let evidence = format!(
        "The branch does not leave, so {} on line {} runs too.",
        quote(second.text()),
        unit.line(second)
    );
    let finding = Finding::new(report, title, evidence);
    // A `return` must skip nothing but the second report, and leave that reachable.
    let is_void = branching.parent().and_then(Node::parent).is_some_and(|method| {
        method.kind() == Kind::Method
            && method.child(Role::Type).is_some_and(|result| result.text() == "void")
    });
    let is_last = branching.kind() == Kind::If
        && branching.child(Role::Else).is_none()
        && following(branching).map(Some).eq([second.parent()]);
    let statement = report.parent().filter(|own| {
        is_void && is_last && own.parent_kind() == Kind::Block && following(*own).next().is_none()
    });
    match statement.and_then(|own| Some((own, indentation(own)?))) {
        Some((own, margin)) => finding.with_fix(own.range(), format!("{}\n{margin}return;", own.text())),
        None => finding,
    }
}

fn find<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
    after_failure(unit, statement).or_else(|| both_verdicts(unit, statement))
}

fn after_failure<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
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
    Some(goes_on(unit, report, branching, success))
}
