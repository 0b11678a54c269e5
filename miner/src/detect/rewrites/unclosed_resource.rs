//! A file, stream or connection is opened, and some path does not close it.
//!
//! `Reader in = new FileReader(file);` becomes `try (Reader in = new FileReader(file)) { … }`.

use super::support::{Support, Verdict};
use super::unchecked_result::obligation_example;
use super::wording::Words;
use super::{RewriteKind, bug};
use crate::detect::fit;
use crate::detect::remedy::Remedy;
use crate::detect::repair::close;
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::Match;
use crate::java::pattern::rewrite::Place;
use crate::java::{Node, Unit, flow};
use crate::model::{BugPattern, Consequence, Evidence, Labels, MemoryFault, Obligation, PatchType};

pub(super) struct UnclosedResource;

impl RewriteKind for UnclosedResource {
    fn title(&self, words: &Words<'_>) -> String {
        format!("{} opens a resource that is not always closed", words.defect_callee())
    }

    fn explain(&self, _: &Pattern, _: &Evidence) -> String {
        "It leaks unless every path closes it, including those that throw. A try-with-resources statement does that.".to_owned()
    }

    fn patch_type(&self) -> Option<PatchType> {
        Some(PatchType::Bug)
    }

    fn labels(&self) -> Option<Labels> {
        Some(Labels { memory: Some(MemoryFault::ResourceLeak), ..bug(BugPattern::Memory, Consequence::Leak) })
    }

    fn is_right_anywhere(&self) -> bool {
        false
    }

    fn least_confidence(&self) -> f64 {
        0.7
    }

    fn can_be_local(&self, _: &Pattern) -> bool {
        false
    }

    fn weigh(&self, support: &Support) -> Verdict {
        let tally = &support.tally;
        let is_usual = match support.facts.holds_resource {
            true => tally.patched_share() >= 0.5 && tally.patched >= 2,
            false => tally.patched_share() >= 0.8 && tally.people >= 2,
        };
        Verdict::by_callers(is_usual, tally)
    }

    fn holds_by_analogy(&self, support: &Support) -> bool {
        support.tally.usage_share() >= 0.5
    }

    fn remedy<'t>(
        &self,
        place: &Place<'_, 't>,
        pattern: &Pattern,
        found: &Match<'t>,
        failing_use: Option<Node<'t>>,
    ) -> Option<Remedy> {
        let origin = found.nodes[0];
        Some(match close(place.unit, origin).filter(|repair| fit::accepts(place, pattern, repair)) {
            Some(repair) => repair.into(),
            None => Remedy::advice(obligation_example(place.unit, Obligation::Closed, origin, failing_use)),
        })
    }
}

/// Whether the caller must close the result. What a getter returns may be shared, or closed by its owner.
pub(crate) fn opens_resource<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    unit.callee(call).is_some() && flow::is_system_resource(unit, call) && !call.name().starts_with("get")
}
