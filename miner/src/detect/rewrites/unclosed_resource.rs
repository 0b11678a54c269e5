//! A file, stream or connection is opened, and some path does not close it.
//!
//! `Reader in = new FileReader(file);` becomes `try (Reader in = new FileReader(file)) { … }`.

use super::support::{Support, Verdict};
use super::unchecked_result::obligation_example;
use super::wording::Words;
use super::{RewriteKind, bug};
use crate::detect::fit;
use crate::detect::remedy::Remedy;
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::Match;
use crate::java::pattern::rewrite::layout::{indent_step, indentation, line_ending, shift};
use crate::java::pattern::rewrite::{Place, Splice};
use crate::java::{Node, Unit, flow, has_comment};
use crate::model::{BugPattern, Consequence, Evidence, Labels, MemoryFault, Obligation, PatchType};

/// A longer suggestion is harder to check than to make by hand.
const MAX_LINES: usize = 25;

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
        let fits = |splice: &Splice| {
            fit::new_problems(place, pattern, splice, &[]).is_some_and(|problems| problems.is_empty())
        };
        Some(match try_with_resources(place.unit, origin).filter(fits) {
            Some(splice) => Remedy::Patch { splice, imports: Vec::new() },
            None => Remedy::advice(obligation_example(place.unit, Obligation::Closed, origin, failing_use)),
        })
    }
}

/// Whether the caller must close the result. What a getter returns may be shared, or closed by its owner.
pub(crate) fn opens_resource<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    unit.callee(call).is_some() && flow::is_system_resource(unit, call) && !call.name().starts_with("get")
}

/// Turns the resource's declaration into a try-with-resources statement.
pub(crate) fn try_with_resources<'t>(unit: &Unit<'t>, origin: Node<'t>) -> Option<Splice> {
    let run = flow::closing_run(unit, origin)?;
    let text = unit.tree.text();
    let (declaration, last) = (run.declaration.range(), run.body.last()?.range());
    let end = run.close.map_or(last.end, |close| close.range().end);
    let body = &text[declaration.end..last.end];
    let rest_of_line = text[end..].lines().next().unwrap_or_default();
    if body.lines().count() > MAX_LINES
        || !body.contains('\n')
        || body.contains("\"\"\"")
        || has_comment(&text[last.end..end])
        || has_comment(rest_of_line)
    {
        return None;
    }
    let resource = text[declaration.clone()].trim_end_matches(';').trim_end();
    let (ending, indent) = (line_ending(text, declaration.start), indentation(text, declaration.start));
    let body = shift(body, indent_step(run.declaration), 1);
    Some(Splice {
        range: declaration.start..end,
        text: format!("try ({resource}) {{{body}{ending}{indent}}}"),
    })
}
