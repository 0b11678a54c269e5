//! Decides whether the present code alone is evidence enough for a call that no fix was about.

use super::Record;
use crate::detect::Effect;

/// The reason for speaking, and the confidence: below that of a similar rule from history.
pub(super) fn weigh(record: &Record<'_, '_>, effect: Effect) -> Option<(String, f64)> {
    let support = record.support(record.home);
    let (right, share) = (support.tally.patched, support.tally.usage_share());
    let reason = format!("similar calls were fixed, and this one has that fix in {}", support.tally.usage());
    let confidence = 0.5 + 0.2 * share * right as f64 / (right as f64 + 1.0);
    let is_worthwhile =
        !effect.kind().is_tidying(&record.candidate.pattern) || support.tally.is_nearly_done();
    (effect.kind().holds_by_analogy(&support) && is_worthwhile && !support.facts.patch_is_gone)
        .then_some((reason, confidence))
}
