//! Code uses a deprecated API, and history shows what replaced it.
//!
//! `new Integer(n)` becomes `Integer.valueOf(n)`.

use super::edit::Edit;
use super::support::{Support, Verdict};
use super::{Effect, RewriteKind};
use crate::java::Kind;
use crate::java::pattern::{Pattern, hole_of};
use crate::model::{Evidence, Labels, PatchType};

pub(super) fn recognize(edit: &Edit<'_>) -> Option<Effect> {
    let has_successor = hole_of(edit.new).is_none() || edit.old.kind() == Kind::New;
    (edit.is_deprecated && has_successor).then_some(Effect::LeavesDeprecated)
}

pub(super) struct Deprecation;

impl RewriteKind for Deprecation {
    fn explain(&self, _: &Pattern, _: &Evidence) -> String {
        "The old form is deprecated, and this is what earlier changes replaced it with.".to_owned()
    }

    fn patch_type(&self) -> Option<PatchType> {
        Some(PatchType::Maintenance)
    }

    fn labels(&self) -> Option<Labels> {
        Some(Labels::default())
    }

    fn least_confidence(&self) -> f64 {
        0.6
    }

    fn is_optional(&self, pattern: &Pattern) -> bool {
        // The JDK hardly ever removes what it deprecates, and code for an older release sees no warning.
        pattern.is_about_jdk()
    }

    fn yields_to_rivals(&self) -> bool {
        true
    }

    fn matters_in_tests(&self) -> bool {
        true
    }

    fn weigh(&self, support: &Support) -> Verdict {
        let tally = &support.tally;
        if support.for_tests && tally.patched_share() < 0.5 {
            // Tests go on using a deprecated API for as long as it needs testing.
            Verdict::by_places(false, tally, "tests still use the old form")
        } else if tally.people < 2 && support.is_bare_call {
            // With no input to carry over, one person's choice of a successor may suit one place only.
            Verdict::by_places(false, tally, "only one person chose this successor")
        } else if support.brings_new_class && tally.usage_share() < 0.5 && tally.people < 3 {
            // A detour through another class may suit only the values that one place had.
            Verdict::by_places(false, tally, "few places use this successor")
        } else {
            Verdict::Speak("the old form is deprecated".to_owned())
        }
    }
}
