//! The kinds of rewrite that mining can learn or a person can teach, one to a file.
//!
//! History shows that people made an edit, but not whether it would be right elsewhere. Passing a
//! cause along is right wherever it applies, while turning `<` into `<=` was right only where it was
//! done. So each rule is sorted into a kind by the structure of its edit, and the kind decides how
//! much evidence the rule needs and how a comment explains it.
//!
//! To add a kind, write a file with a `recognize` function and a [`RewriteKind`], and name it in
//! [`Effect`], [`Effect::kind`] and [`RECOGNIZERS`].

mod ban;
mod catch_step;
mod constant_first;
mod cosmetic;
mod declaration;
mod default_effect;
mod deprecation;
mod edit;
mod logic;
mod lost_cause;
mod machine_default;
mod migration;
mod paired_call;
mod release_in_finally;
mod saving;
pub(super) mod site;
pub(super) mod support;
#[cfg(test)]
mod tests;
mod unchecked_result;
mod unclosed_resource;
mod wording;

pub(crate) use machine_default::{Setting, neutral_constant};
pub(crate) use saving::Saving;
pub(crate) use unchecked_result::declared_obligation;
pub(crate) use unclosed_resource::opens_resource;

use super::{Finding, Remedy};
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::Match;
use crate::java::pattern::rewrite::Place;
use crate::java::{Node, Unit};
use crate::model::{BugPattern, Consequence, Evidence, Labels, Obligation, PatchType, Technique};
use edit::Edit;
use support::{Support, Tally, Verdict};
use unchecked_result::UncheckedResult;
use wording::Words;

/// What a patch does to the meaning of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Checks or closes the result of a call.
    Fulfills(Obligation),
    /// Moves a release into `finally`.
    Releases,
    /// Passes a caught exception on.
    KeepsCause,
    /// Adds a step to each `catch` of one exception.
    Handles,
    /// Compares from the side that cannot be null.
    NullSafe,
    /// States the charset, locale or time zone.
    NamesDefault(Setting),
    /// Replaces what is deprecated.
    LeavesDeprecated,
    /// Gets the same from the JDK with fewer objects, or without a lookup by name.
    Saves(Saving),
    /// Leaves several steps to one helper.
    Adopts,
    /// Gives the same inputs to another API. Both may have their uses.
    Swaps,
    /// Computes something else, so it was probably a decision about one place.
    ChangesLogic,
    /// Says the same in other words.
    Cosmetic,
    /// Forbids the defect, and has no patch.
    Bans,
    /// Asks for another call before the defect or after it.
    Pairs,
    /// Changes annotations or modifiers.
    Declares,
}

/// In order of precedence: the first that recognizes an edit decides its effect.
const RECOGNIZERS: [fn(&Edit<'_>) -> Option<Effect>; 10] = [
    catch_step::recognize,
    release_in_finally::recognize,
    deprecation::recognize,
    logic::recognize,
    constant_first::recognize,
    lost_cause::recognize,
    machine_default::recognize,
    cosmetic::recognize,
    saving::recognize,
    migration::recognize,
];

impl Effect {
    fn recognize(pattern: &Pattern, is_deprecated: bool) -> Self {
        let Some(patch) = &pattern.patch else {
            let convention = if pattern.needs.is_empty() { Self::Bans } else { Self::Pairs };
            return pattern.rule.result_must_be.map_or(convention, Self::Fulfills);
        };
        if pattern.is_declaration {
            return Self::Declares;
        }
        let edit = Edit { pattern, patch, old: pattern.defect.first(), new: patch.first(), is_deprecated };
        RECOGNIZERS.iter().find_map(|recognize| recognize(&edit)).unwrap_or(Self::ChangesLogic)
    }

    pub fn kind(&self) -> &dyn RewriteKind {
        match self {
            Self::Fulfills(Obligation::NotNull) => &UncheckedResult::Null,
            Self::Fulfills(Obligation::LongEnough) => &UncheckedResult::TooShort,
            Self::Fulfills(Obligation::Found) => &UncheckedResult::NotFound,
            Self::Fulfills(Obligation::Present) => &UncheckedResult::Empty,
            Self::Fulfills(Obligation::Closed) => &unclosed_resource::UnclosedResource,
            Self::Releases => &release_in_finally::ReleaseInFinally,
            Self::KeepsCause => &lost_cause::LostCause,
            Self::Handles => &catch_step::CatchStep,
            Self::NullSafe => &constant_first::ConstantFirst,
            Self::NamesDefault(setting) => setting,
            Self::LeavesDeprecated => &deprecation::Deprecation,
            Self::Saves(saving) => saving,
            Self::Adopts => &migration::Helper,
            Self::Swaps => &migration::Swap,
            Self::ChangesLogic => &logic::LogicChange,
            Self::Cosmetic => &cosmetic::Cosmetic,
            Self::Bans => &ban::Ban,
            Self::Pairs => &paired_call::PairedCall,
            Self::Declares => &declaration::Declaration,
        }
    }
}

impl Pattern {
    /// The effect that the rule's own text shows. It is worked out once.
    pub fn effect(&self) -> Effect {
        *self.effect.get_or_init(|| Effect::recognize(self, false))
    }

    /// The effect once vetting has found out whether the patch replaces something deprecated.
    pub fn effect_given(&self, is_deprecated: bool) -> Effect {
        if is_deprecated { Effect::recognize(self, true) } else { self.effect() }
    }
}

/// Everything that differs between kinds of rewrite. The defaults suit an edit that is right anywhere.
pub(crate) trait RewriteKind {
    /// One line that says what to change.
    fn title(&self, words: &Words<'_>) -> String {
        words.pattern.patch.as_ref().map(|patch| words.replacement(patch)).unwrap_or_default()
    }

    /// Why the change is worth making.
    fn explain(&self, pattern: &Pattern, evidence: &Evidence) -> String;

    /// Whether the explanation speaks of earlier fixes, which a taught template does not have.
    fn cites_history(&self) -> bool {
        false
    }

    /// `None` where only the commits can tell.
    fn patch_type(&self) -> Option<PatchType> {
        None
    }

    /// `None` where only the commits can tell.
    fn labels(&self) -> Option<Labels> {
        None
    }

    /// Whether the edit does no harm wherever its rule matches, whoever wrote the code.
    fn is_right_anywhere(&self) -> bool {
        true
    }

    /// Whether it prefers one working form to another, and mends nothing.
    fn is_preference(&self) -> bool {
        false
    }

    /// Whether it gains so little that it is worth a comment only where the team enforces it.
    fn is_tidying(&self, _pattern: &Pattern) -> bool {
        false
    }

    /// Whether the patch would achieve at this place what it achieved in its examples.
    fn has_point<'t>(&self, _unit: &Unit<'t>, _pattern: &Pattern, _site: Node<'t>) -> bool {
        true
    }

    /// The confidence that an active template starts from. It is higher for what prevents a failure.
    fn least_confidence(&self) -> f64 {
        0.5
    }

    /// How far the code agrees with the rule, from 0 to 1. It raises the confidence.
    fn agreement(&self, tally: &Tally) -> f64 {
        tally.patched_share()
    }

    /// Whether the evidence of one repository counts when the organization as a whole has too little.
    /// Among many repositories, some always happen to check a result or to favour one JDK class.
    fn can_be_local(&self, _pattern: &Pattern) -> bool {
        true
    }

    /// Whether a repository may reasonably keep the old form.
    fn is_optional(&self, _pattern: &Pattern) -> bool {
        !self.is_right_anywhere()
    }

    /// Whether it stays in shadow if the same defect often got another patch.
    fn yields_to_rivals(&self) -> bool {
        false
    }

    /// Whether a template of this kind may speak about test code.
    fn matters_in_tests(&self) -> bool {
        false
    }

    /// The thresholds: whether the evidence is enough for the template to speak.
    fn weigh(&self, support: &Support) -> Verdict {
        support.weigh_harmless_edit()
    }

    /// The thresholds for a call that no fix was about, where the present code is the only evidence.
    fn holds_by_analogy(&self, _support: &Support) -> bool {
        false
    }

    /// The repair at one place, or `None` if the patch does not fit there. `failing_use` is the use
    /// of the result that breaks the rule's obligation, if it has one.
    fn remedy<'t>(
        &self,
        place: &Place<'_, 't>,
        pattern: &Pattern,
        found: &Match<'t>,
        _failing_use: Option<Node<'t>>,
    ) -> Option<Remedy> {
        Remedy::of_patch(place, pattern, found)
    }

    /// What it says at a place that has the defect. `None` if it has nothing to offer there.
    fn finding<'t>(
        &self,
        place: &Place<'_, 't>,
        pattern: &Pattern,
        found: &Match<'t>,
        failing_use: Option<Node<'t>>,
    ) -> Option<Finding> {
        Some(Finding {
            remedy: Some(self.remedy(place, pattern, found, failing_use)?),
            ..plain_finding(found)
        })
    }
}

fn plain_finding(found: &Match<'_>) -> Finding {
    Finding::plain(found.range(), found.nodes[0].hash())
}

pub(crate) fn title(pattern: &Pattern, effect: Effect) -> String {
    effect.kind().title(&Words { pattern })
}

pub(crate) fn explain(pattern: &Pattern, effect: Effect, evidence: &Evidence) -> String {
    effect.kind().explain(pattern, evidence)
}

fn bug(pattern: BugPattern, consequence: Consequence) -> Labels {
    Labels { pattern: Some(pattern), consequence: Some(consequence), ..Labels::default() }
}

fn technique(technique: Technique) -> Labels {
    Labels { technique: Some(technique), ..Labels::default() }
}
