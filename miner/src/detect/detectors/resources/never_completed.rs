//! A future or a sink that is completed when the work succeeds, and left waiting when it does not.

use super::calls::{calls_in, is_alike, surroundings};
use super::catches::{caught_name, caught_types};
use crate::detect::repair::{Repair, end_with_comment};
use crate::detect::{Detector, Finding};
use crate::java::flow::{Step, body_around};
use crate::java::pattern::rewrite::Splice;
use crate::java::pattern::rewrite::layout::{indent_step, indentation, line_ending};
use crate::java::{Kind, Node, Role, Unit, is_logging};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "never-completed",
    family: "concurrency",
    title: "A future is not completed on every path",
    why: "Whoever waits for the result waits for ever, or until a timeout that hides the cause. Complete it on this path too.",
    example: [
        "void relay(CompletableFuture<String> source, CompletableFuture<String> reply) {\n    source.thenAccept(text -> reply.complete(text.trim()));\n}",
        "void relay(CompletableFuture<String> source, CompletableFuture<String> reply) {\n    source.thenAccept(text -> reply.complete(text.trim())).exceptionally(failure -> {\n        reply.completeExceptionally(failure);\n        return null;\n    });\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Hang,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

/// Stages that are skipped when the one before them fails.
const ON_SUCCESS: [&str; 6] =
    ["thenAccept", "thenAcceptAsync", "thenRun", "thenRunAsync", "thenApply", "thenApplyAsync"];

const ON_FAILURE: [&str; 6] =
    ["exceptionally", "whenComplete", "whenCompleteAsync", "handle", "handleAsync", "orTimeout"];

/// A longer stage would bury what a suggestion adds to it.
const MAX_LINES: usize = 24;

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    match call.name() {
        "create" => silent_sink(unit, call),
        "complete" => {
            let future = call
                .child(Role::Object)
                .filter(|future| unit.is_a(*future, "java.util.concurrent.CompletableFuture"))?;
            // A field is within reach of other methods, which may time it out.
            let variable = unit.variable(future).filter(|each| !each.is_field())?;
            // Nobody waits for one that is made here, and only ever completed.
            let only_completes = |place: &Node<'t>| {
                place.receiver_of().is_some_and(|call| call.name().starts_with("complete"))
            };
            if variable.initializer().is_some_and(|value| value.kind() == Kind::New)
                && unit.uses(variable).iter().all(only_completes)
            {
                return None;
            }
            unwatched_stage(unit, call, future).or_else(|| silent_catch(unit, call, future))
        }
        _ => None,
    }
}

/// `source.thenAccept(… future.complete(…));` with nothing for a failure of the source.
fn unwatched_stage<'t>(unit: &Unit<'t>, call: Node<'t>, future: Node<'t>) -> Option<Finding> {
    let stage =
        body_around(call)?.parent()?.passed_to().filter(|stage| ON_SUCCESS.contains(&stage.name()))?;
    let source = stage.child(Role::Object)?;
    let is_watched = |other: Node<'t>| {
        ON_FAILURE.contains(&other.name())
            && (source.contains(other) || other.child(Role::Object).is_some_and(|own| is_alike(own, source)))
            || other.name().ends_with("Timeout")
                && other.child(Role::Object).is_some_and(|own| is_alike(own, future))
    };
    if stage.parent_kind() != Kind::ExpressionStatement || calls_in(call.member()?).any(is_watched) {
        return None;
    }
    let evidence = format!(
        "It is completed on line {}, inside `{}`. That is skipped if the stage before it fails, and nothing handles the failure.",
        unit.line(call),
        stage.name()
    );
    let title = format!("`{}` is never completed after a failure", future.text());
    Some(
        Finding::new(stage.child(Role::Name)?, title, evidence)
            .with_repair(add_failure_stage(unit, stage, future)),
    )
}

/// Whether `work` runs once, is all that can complete the future, and completes no other. In a race or a
/// retry, one failure must not beat a later success.
fn is_only_chance<'t>(unit: &Unit<'t>, work: Node<'t>, future: Node<'t>) -> Option<bool> {
    // A future that comes from elsewhere may have been given to others too.
    let variable = unit
        .variable(future)
        .filter(|each| each.initializer().is_some_and(|made| made.kind() == Kind::New))?;
    let repeats = |outer: Node<'t>| {
        (outer.kind().is_loop()
            || outer.kind() == Kind::Lambda && runs_again(outer)
            || outer.kind() == Kind::ClassBody)
            && !outer.contains(variable.name)
    };
    let only_waits = |place: Node<'t>| {
        place.parent_kind() == Kind::Return
            || place.receiver_of().is_some_and(|call| call.name() != "complete")
    };
    let is_own = |call: Node<'t>| call.child(Role::Object).is_some_and(|object| is_alike(object, future));
    Some(
        !work.contains(variable.name)
            && !work.ancestors().any(repeats)
            && unit.uses(variable).into_iter().all(|place| work.contains(place) || only_waits(place))
            && calls_in(work).filter(|call| call.name() == "complete").all(is_own),
    )
}

/// Whether a lambda goes anywhere but to a call that is known to run it once.
fn runs_again(lambda: Node<'_>) -> bool {
    const ONCE: [&str; 5] = ["execute", "submit", "schedule", "runAsync", "supplyAsync"];
    lambda.passed_to().is_none_or(|call| !ONCE.contains(&call.name()) && !ON_SUCCESS.contains(&call.name()))
}

/// Adds a last stage that hands the failure to the future.
fn add_failure_stage<'t>(unit: &Unit<'t>, stage: Node<'t>, future: Node<'t>) -> Option<Repair> {
    let name = ["failure", "throwable"].into_iter().find(|name| !unit.is_name_taken(name, stage))?;
    let (text, range) = (stage.source(), stage.child(Role::Name)?.range().start..stage.range().end);
    let is_stage = unit.is_a(stage.child(Role::Object)?, "java.util.concurrent.CompletionStage");
    if !is_stage || !is_only_chance(unit, stage, future)? || text[range.clone()].lines().count() > MAX_LINES {
        return None;
    }
    let line = format!("{}{}", line_ending(text, range.end), indentation(text, range.end - 1));
    let inner = format!("{line}{}", indent_step(stage));
    let text = format!(
        "{}.exceptionally({name} -> {{{inner}{}.completeExceptionally({name});{inner}return null;{line}}})",
        &text[range.clone()],
        future.text()
    );
    Some(Repair { splice: Splice { range, text }, imports: Vec::new() })
}

/// A `catch` that only logs, after which nothing names the future again.
fn silent_catch<'t>(unit: &Unit<'t>, call: Node<'t>, future: Node<'t>) -> Option<Finding> {
    let attempt = surroundings(call).find(|outer| outer.kind() == Kind::Try)?;
    let only_logs = |clause: &Node<'t>| {
        clause.kind() == Kind::Catch
            && clause
                .child(Role::Body)
                .is_some_and(|body| body.parts().all(|each| each.parts().next().is_some_and(is_logging)))
    };
    let clause = attempt
        .parts()
        .find(only_logs)
        .filter(|_| attempt.child(Role::Body).is_some_and(|body| body.contains(call)))?;
    let later = unit.function(call)?.reachable(Some(Step::Begin(clause)), |_| false);
    let is_used = |step: &Step<'t>| matches!(step, Step::Done(node) if node.hash() == future.hash() && node.parent_kind() != Kind::Return);
    if later.iter().any(is_used) {
        return None;
    }
    let evidence = format!(
        "This `catch` takes a `{}` that skips `complete` on line {}, and tells the future nothing.",
        caught_types(clause).next()?,
        unit.line(call)
    );
    let title = format!("`{}` is never completed after a failure", future.text());
    let finding = Finding::new(clause.child_of_kind(Kind::CatchParameter)?, title, evidence);
    Some(finding.with_repair(fail_in_catch(unit, clause, future)))
}

/// Fails the future on a new first line of a `catch`.
fn fail_in_catch<'t>(unit: &Unit<'t>, clause: Node<'t>, future: Node<'t>) -> Option<Repair> {
    let body = clause.child(Role::Body)?;
    let (text, first) = (clause.source(), body.parts().next()?.range().start);
    let range = clause.range().start..end_with_comment(body.children().next()?);
    if !text[range.end..first].contains('\n') || !is_only_chance(unit, clause.parent()?, future)? {
        return None;
    }
    let line = format!("{}{}", line_ending(text, range.end), indentation(text, first));
    let text = format!(
        "{}{line}{}.completeExceptionally({});",
        &text[range.clone()],
        future.text(),
        caught_name(clause)
    );
    Some(Repair { splice: Splice { range, text }, imports: Vec::new() })
}

/// A `return` from `Mono.create(sink -> …)` on a path that has not touched the sink.
fn silent_sink<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    call.child(Role::Object)
        .filter(|class| matches!(class.text(), "Mono" | "Flux" | "Single" | "Maybe" | "Completable"))?;
    let lambda = call.arguments().next().filter(|first| first.kind() == Kind::Lambda)?;
    let (sink, body) = (
        lambda.child(Role::Parameters)?.leaves().find(|leaf| leaf.kind() == Kind::Name)?,
        lambda.child(Role::Body)?,
    );
    let touches = |step: Step<'t>| match step {
        Step::Done(node) => {
            node.hash() == sink.hash()
                || matches!(node.kind(), Kind::Lambda | Kind::ClassBody) && node.has_code(sink)
        }
        _ => false,
    };
    let exit = unit.function(body)?.reachable(None, touches).into_iter().find_map(|step| match step {
        Step::Done(node) if node.kind() == Kind::Return => Some(node),
        _ => None,
    })?;
    // A `finally` may still complete it.
    if surroundings(exit).any(|outer| outer.child_of_kind(Kind::Finally).is_some()) {
        return None;
    }
    let evidence = format!(
        "This `return` leaves the `create` of line {} before anything is sent to it.",
        unit.line(call)
    );
    Some(Finding::new(exit, format!("`{}` is never completed on this path", sink.text()), evidence))
}
