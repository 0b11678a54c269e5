//! Names the kind of mistake that a template is about. Settings and scripts rely on these names.

use super::{Effect, detectors};
use crate::model::{Obligation, Template};

impl Template {
    /// A short, stable name that templates of one kind share, such as `null-result`.
    pub fn family(&self) -> &str {
        // A file from a later release may name a detector that this one lacks.
        if let Some(id) = self.detector() {
            return detectors::by_id(id).map_or(id, |detector| detector.family);
        }
        let Some(pattern) = self.pattern() else { return "security" };
        match pattern.effect_given(self.evidence.deprecated) {
            Effect::Fulfills(Obligation::NotNull) => "null-result",
            Effect::Fulfills(Obligation::LongEnough | Obligation::Found | Obligation::Present) => {
                "unchecked-result"
            }
            Effect::Fulfills(Obligation::Closed) | Effect::Releases => "leak",
            Effect::KeepsCause => "lost-cause",
            Effect::Handles => "catch-step",
            Effect::NullSafe => "constant-first",
            Effect::NamesDefault(_) => "machine-default",
            Effect::LeavesDeprecated => "deprecation",
            Effect::Saves(_) => "saving",
            Effect::Adopts | Effect::Swaps => "migration",
            Effect::ChangesLogic => "logic-change",
            Effect::Cosmetic => "tidying",
            Effect::Bans => "ban",
            Effect::Pairs => "paired-call",
            Effect::Declares => "declaration",
        }
    }
}
