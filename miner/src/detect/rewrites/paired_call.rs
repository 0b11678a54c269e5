//! A call lacks the one that must come before it or after it, as when a logging context is set and
//! not cleared on some path.

use super::support::{Support, Verdict};
use super::wording::{Words, how_many};
use super::{RewriteKind, bug, plain_finding};
use crate::detect::{Finding, Remedy};
use crate::java::flow::Pairing;
use crate::java::pattern::matcher::Match;
use crate::java::pattern::rewrite::Place;
use crate::java::pattern::rewrite::amend::filled;
use crate::java::pattern::{Pattern, needs};
use crate::java::{Kind, Node};
use crate::model::{BugPattern, Consequence, Evidence, Labels, Order, PatchType};

pub(super) struct PairedCall;

impl RewriteKind for PairedCall {
    fn title(&self, words: &Words<'_>) -> String {
        let name = |nodes: &[Node<'_>]| match nodes {
            [call] if call.kind().is_invocation() => words.callee(*call),
            _ => words.sketch(nodes),
        };
        let needs = words
            .pattern
            .needs
            .iter()
            .map(|(order, call)| format!("{} {}", name(&call.roots()), order.word()));
        format!("Call {} {}", Vec::from_iter(needs).join(" and "), name(&words.pattern.defect.roots()))
    }

    fn explain(&self, _: &Pattern, evidence: &Evidence) -> String {
        format!("The calls belong together on every path.{}", how_many(evidence, "pair them"))
    }

    fn patch_type(&self) -> Option<PatchType> {
        Some(PatchType::Bug)
    }

    fn labels(&self) -> Option<Labels> {
        Some(bug(BugPattern::Semantic, Consequence::Unknown))
    }

    fn least_confidence(&self) -> f64 {
        0.6
    }

    /// Among many repositories, some always happen to pair two of the JDK's calls.
    fn can_be_local(&self, pattern: &Pattern) -> bool {
        !pattern.is_about_jdk()
    }

    /// Nearly every caller must pair them. Without a bug fix to say that it matters, more must.
    fn weigh(&self, Support { tally, .. }: &Support) -> Verdict {
        let least = if tally.bug_fixes > 0 { 5 } else { 8 };
        Verdict::by_callers(tally.patched >= least && tally.usage_share() >= 0.8, tally)
    }

    fn finding<'t>(
        &self,
        place: &Place<'_, 't>,
        pattern: &Pattern,
        found: &Match<'t>,
        _: Option<Node<'t>>,
    ) -> Option<Finding> {
        let (order, call, Pairing::Skipped(exit)) = needs::unmet(place.unit, pattern, found)? else {
            return None;
        };
        let evidence = match (order, exit) {
            (Order::Before, _) => "A path gets to it without the other call.".to_owned(),
            (Order::After, None) => {
                "A path gets from it to the end of the method without the other call.".to_owned()
            }
            (Order::After, Some(exit)) => {
                let line = exit.source()[..exit.range().start].matches('\n').count() + 1;
                match exit.kind() {
                    Kind::Return | Kind::Throw => {
                        format!("The `{}` on line {line} leaves without the other call.", exit.keyword())
                    }
                    _ => format!(
                        "If `{}()` on line {line} throws, the other call does not run.",
                        exit.callee_name()
                    ),
                }
            }
        };
        let example = order.example(&place.unit.tree.text()[found.range()], &filled(call.first(), found));
        Some(Finding {
            evidence: Some(evidence),
            remedy: Some(Remedy::advice(example)),
            ..plain_finding(found)
        })
    }
}
