//! A callback, sink or observer that is told of a success, and then of a failure as well.
//! `missing-return` knows the other order.

use super::calls::{calls_in, is_call_on, surroundings};
use crate::detect::{Detector, Finding};
use crate::java::flow::{Step, body_around};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "completed-twice",
    family: "missing-exit",
    title: "A result is reported as both a failure and a success",
    why: "The receiver then acts on both outcomes, or throws at the second. End the branch with a `return`, or put the rest in an `else`.",
    example: [
        "void reply(Flow.Subscriber<String> client, boolean found) {\n    if (found) {\n        client.onComplete();\n    }\n    client.onError(new NoSuchElementException());\n}",
        "void reply(Flow.Subscriber<String> client, boolean found) {\n    if (found) {\n        client.onComplete();\n        return;\n    }\n    client.onError(new NoSuchElementException());\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

/// The methods by which a receiver is told of a success, each with those for a failure. A
/// `CompletableFuture` is left out, since it ignores the second outcome and no harm is done.
const OUTCOMES: [(&str, &[&str]); 6] = [
    ("onCompleted", &["onError"]),
    ("onComplete", &["onError"]),
    ("onSuccess", &["onError", "onFailure", "onException"]),
    ("onResponse", &["onError", "onFailure", "onException"]),
    ("setSuccess", &["setFailure"]),
    ("success", &["error"]),
];

fn find<'t>(unit: &Unit<'t>, first: Node<'t>) -> Option<Finding> {
    let (name, failures) = *OUTCOMES.iter().find(|(success, _)| *success == first.name())?;
    let receiver = first.child(Role::Object).filter(|_| first.parent_kind() == Kind::ExpressionStatement)?;
    let branch = surroundings(first).find(|outer| matches!(outer.kind(), Kind::If | Kind::Catch))?;
    // Reports and builders take any number of both.
    if matches!(name, "success" | "setSuccess") {
        let held = unit.type_of(receiver)?;
        ["Sink", "Promise"].iter().find(|end| held.name.ends_with(**end))?;
    }
    unit.variable_of(receiver)?;
    let is_opposite = |call: Node<'t>| is_call_on(call, receiver, failures) && call.index() > first.index();
    calls_in(body_around(first)?).find(|call| is_opposite(*call))?;
    // A condition in between may rule the second out, and one in `finally` is a safety net.
    let reached = unit.function(first)?.reachable(Some(Step::Done(first)), |step| match step {
        Step::Begin(node) => node.parent_kind() == Kind::Finally,
        _ => matches!(step, Step::Assume(..) | Step::Throws(_)),
    });
    let second = reached.into_iter().find_map(|step| match step {
        Step::Done(call) if is_opposite(call) && !branch.contains(call) => Some(call),
        _ => None,
    })?;
    let evidence = format!(
        "The code goes on after `{name}`, and always comes to `{}` on line {}.",
        second.name(),
        unit.line(second)
    );
    Some(Finding::new(first, format!("`{}` is completed twice", receiver.text()), evidence))
}
