//! The patch computes something else, so it was probably a decision about one place.
//!
//! `a < b` becomes `a <= b`. An edit that no other kind recognizes is taken to be of this kind.

use super::edit::Edit;
use super::support::{Support, Tally, Verdict};
use super::{Effect, RewriteKind};
use crate::java::Node;
use crate::java::pattern::{Pattern, hole_of};
use crate::model::{Evidence, TemplateShape};

/// Recognizes the edits that cannot be of a later kind: they drop an input, or add a guard or a wrapper.
pub(super) fn recognize(edit: &Edit<'_>) -> Option<Effect> {
    (drops_input(edit) || edit.pattern.shape() != TemplateShape::Rewrite).then_some(Effect::ChangesLogic)
}

pub(super) struct LogicChange;

impl RewriteKind for LogicChange {
    fn explain(&self, _: &Pattern, _: &Evidence) -> String {
        "Earlier fixes made this same change to code like this.".to_owned()
    }

    fn cites_history(&self) -> bool {
        true
    }

    fn is_right_anywhere(&self) -> bool {
        false
    }

    fn agreement(&self, tally: &Tally) -> f64 {
        tally.fixed_share()
    }

    fn yields_to_rivals(&self) -> bool {
        true
    }

    fn weigh(&self, support: &Support) -> Verdict {
        let tally = &support.tally;
        let is_usual = tally.bug_fixers >= 3 && tally.fixed_share() >= 0.75;
        Verdict::by_places(
            is_usual,
            tally,
            "it changes what the code computes, which takes bug fixes by several people",
        )
    }
}

/// The defect takes in a value that the patch ignores.
fn drops_input(edit: &Edit<'_>) -> bool {
    let defect = &edit.pattern.defect;
    let is_declared =
        |hole: Node<'_>| defect.leaves().any(|name| name.hash() == hole.hash() && !name.is_expression());
    let inputs = defect
        .leaves()
        .filter(|leaf| hole_of(*leaf).is_some() && leaf.is_expression() && !is_declared(*leaf));
    inputs.into_iter().any(|input| edit.patch.leaves().all(|leaf| leaf.hash() != input.hash()))
}
