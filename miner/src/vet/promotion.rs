//! A person's word over mining's: what it changes in a template, and when it cannot help.

use super::tally::Record;
use crate::detect::LEAST_CONFIDENCE;
use crate::java::words;
use crate::model::{Hole, Rule, State, Template, TemplateSet, is_hole};

pub(super) const UNDOES_ITSELF: &str =
    "its patch only swaps parts that nothing tells apart, so it would flag its own result";

/// Whether the patch is the defect with its holes in another order, and each fits where it then
/// stands. No place can be given such a patch, and no count can tell the old form from the new.
fn undoes_itself(rule: &Rule) -> bool {
    let fits = |old: &str, new: &str| {
        let accepts = |wanted: &Hole| *wanted == Hole::default() || rule.holes.get(new) == Some(wanted);
        old == new || is_hole(old) && is_hole(new) && rule.holes.get(old).is_none_or(accepts)
    };
    let (old, new) = (Vec::from_iter(words(&rule.defect)), Vec::from_iter(words(&rule.patch)));
    old != new && old.len() == new.len() && old.iter().zip(&new).all(|(old, new)| fits(old, new))
}

impl Record<'_, '_> {
    pub(super) fn undoes_itself(&self) -> bool {
        undoes_itself(&self.candidate.pattern.rule)
    }
}

impl Template {
    /// Why it could make no suggestion in any state, if that is so.
    pub fn why_mute(&self) -> Option<&'static str> {
        self.rule().is_some_and(undoes_itself).then_some(UNDOES_ITSELF)
    }

    /// Whether mining doubted it and a person put it to work all the same. The counts that mining
    /// doubted it for must not silence it again at each place.
    pub(crate) fn overrules_counts(&self) -> bool {
        self.evidence.promoted && self.confidence < LEAST_CONFIDENCE
    }
}

impl TemplateSet {
    /// Puts the template with this id to work on a person's word.
    pub fn promote(&mut self, id: &str, reason: &str) {
        self.set_state(id, State::Active, reason);
        self.change(id, |template| template.evidence.promoted = true);
    }

    /// Gives the template with this id the confidence that votes have moved it to.
    pub fn set_confidence(&mut self, id: &str, confidence: f64) {
        self.change(id, |template| template.confidence = confidence.clamp(0.0, 1.0));
    }

    fn change(&mut self, id: &str, change: impl FnOnce(&mut Template)) {
        self.templates.iter_mut().find(|template| template.id == id).map(change);
    }
}
