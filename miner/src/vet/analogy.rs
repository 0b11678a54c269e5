//! Decides whether the present code alone is evidence enough for a call that no fix was about.

use super::Record;
use crate::detect::{Effect, Saving};
use crate::model::Obligation;

/// The reason for speaking, and the confidence: below that of a similar rule from history.
pub(super) fn weigh(record: &Record<'_, '_>, effect: Effect) -> Option<(String, f64)> {
    let (facts, tally) = (record.facts(), record.within(record.home));
    let (right, careless) = (tally.patched, tally.left_alone);
    let share = right as f64 / (right + careless).max(1) as f64;
    let is_usual = match effect {
        Effect::Fulfills(Obligation::NotNull) if facts.keyed => share >= 0.8,
        // A getter is mostly null only in states that its callers rule out, but the JDK's own
        // report the outside world: the end of a file, a missing folder.
        Effect::Fulfills(Obligation::NotNull) => {
            record.candidate.pattern.is_about_jdk() && !facts.reflective && share >= 0.95 && right >= 10
        }
        Effect::Fulfills(Obligation::Present) => share >= 0.9 && right >= 3,
        Effect::Fulfills(Obligation::Closed) | Effect::KeepsCause | Effect::Saves(Saving::Lookup) => {
            share >= 0.5
        }
        // A forgotten locale fails only on other machines, so few ever learn of it. A charset does
        // not carry over: bytes from the machine itself are rightly read in its own.
        Effect::NamesDefault("locale") => share >= 0.1 && right >= 3,
        _ => false,
    };
    let reason = format!(
        "like calls were fixed, and this one is treated right in {right} places and not in {careless}"
    );
    let confidence = 0.5 + 0.2 * share * right as f64 / (right as f64 + 1.0);
    (is_usual && !facts.patch_is_gone).then_some((reason, confidence))
}
