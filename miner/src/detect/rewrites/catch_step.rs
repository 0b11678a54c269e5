//! A `catch` lacks a step that every `catch` of that exception needs.
//!
//! `catch (InterruptedException e) { … }` gains `Thread.currentThread().interrupt();`.

use super::edit::Edit;
use super::site::within_function;
use super::wording::how_many;
use super::{Effect, RewriteKind, technique};
use crate::detect::Remedy;
use crate::java::flow::body_around;
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::Match;
use crate::java::pattern::rewrite::{Place, standalone};
use crate::java::{Kind, Node, Role, Unit, is_logging, starts_with_word};
use crate::model::{Evidence, Labels, PatchType, Technique};

pub(super) fn recognize(edit: &Edit<'_>) -> Option<Effect> {
    if edit.old.kind() != Kind::Catch {
        return None;
    }
    // A step that takes arguments or calls the organization's own code is about one place only.
    // One that only reads the exception is what is left of a longer statement, and does nothing alone.
    let only_reads = |call: &Node<'_>| starts_with_word(call.name(), &["get", "to", "print"]);
    let is_general = edit.pattern.is_about_jdk()
        && !edit.pattern.added_calls().iter().any(only_reads)
        && edit.patch.nodes().all(|node| node.passed_to().is_none() || node.kind() == Kind::Token);
    Some(if is_general { Effect::Handles } else { Effect::ChangesLogic })
}

pub(super) struct CatchStep;

impl RewriteKind for CatchStep {
    fn explain(&self, pattern: &Pattern, evidence: &Evidence) -> String {
        if is_about_interrupt(pattern) {
            return "Catching it clears the thread's interrupt flag, so the callers never learn that they were asked to stop.".to_owned();
        }
        format!("Earlier fixes added this step where it was missing.{}", how_many(evidence, "have it"))
    }

    fn cites_history(&self) -> bool {
        true
    }

    fn patch_type(&self) -> Option<PatchType> {
        Some(PatchType::Reliability)
    }

    fn labels(&self) -> Option<Labels> {
        Some(Labels { failure_path: Some(true), ..technique(Technique::ErrorReporting) })
    }

    fn has_point<'t>(&self, _: &Unit<'t>, _: &Pattern, site: Node<'t>) -> bool {
        should_tell_caller(site)
    }

    fn least_confidence(&self) -> f64 {
        0.7
    }

    fn remedy<'t>(
        &self,
        place: &Place<'_, 't>,
        pattern: &Pattern,
        found: &Match<'t>,
        _: Option<Node<'t>>,
    ) -> Option<Remedy> {
        Some(match Remedy::of_patch(place, pattern, found)? {
            Remedy::Patch { splice, imports } if is_about_interrupt(pattern) && works_on(found.nodes[0]) => {
                let note = "With the flag set, any wait in the code that follows fails at once.".to_owned();
                Remedy::Advice {
                    example: standalone(place.unit.tree.text(), &splice),
                    imports,
                    note: Some(note),
                }
            }
            remedy => remedy,
        })
    }
}

fn is_about_interrupt(pattern: &Pattern) -> bool {
    pattern.rule.uses.iter().any(|caught| caught.contains("Interrupted"))
}

/// Whether the method goes on to other calls after the `catch`.
fn works_on(clause: Node<'_>) -> bool {
    let last = clause.child(Role::Body).and_then(|body| body.parts().last());
    let end = clause.parent().unwrap_or(clause).range().end;
    let is_later_work =
        |call: Node<'_>| call.kind() == Kind::Call && call.range().start >= end && !is_logging(call);
    last.is_none_or(|last| !matches!(last.kind(), Kind::Return | Kind::Throw))
        && body_around(clause).is_some_and(|body| body.descendants().any(is_later_work))
}

/// Whether a `catch` hands control back to a caller who could want to know.
fn should_tell_caller(clause: Node<'_>) -> bool {
    let function = clause.ancestors().find(|outer| matches!(outer.kind(), Kind::Lambda | Kind::Method));
    let is_task = function.is_some_and(|function| {
        let takes_nothing =
            function.child(Role::Parameters).is_some_and(|list| list.parts().next().is_none());
        function.kind() == Kind::Lambda
            || function.name() == "main"
            || matches!(function.name(), "run" | "call") && takes_nothing
    });
    let leaves = clause
        .descendants()
        .any(|node| matches!(node.kind(), Kind::Return | Kind::Throw) || node.text() == "break");
    // A loop that goes on is retrying, and the added step could make it spin.
    let retries = !leaves && within_function(clause).any(|outer| outer.kind().is_loop());
    let is_meant = clause.text().to_lowercase().contains("ignore")
        || clause.descendants().any(|call| call.kind() == Kind::Call && call.name().starts_with("interrupt"));
    // An exception named for the interrupt tells the caller, and often sets the flag itself.
    let is_told = clause.descendants().any(|node| match node.kind() {
        Kind::Throw => node.parts().any(|thrown| thrown.callee_name().contains("Interrupt")),
        Kind::Call => {
            node.name().contains("Interrupt")
                || node.name().contains("hrow")
                || matches!(node.name(), "exit" | "halt")
        }
        _ => false,
    });
    !is_task && !retries && !is_meant && !is_told
}
