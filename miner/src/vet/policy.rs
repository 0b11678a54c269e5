//! Decides from the evidence whether a template speaks, where, and how confidently.
//!
//! The thresholds were set by replaying real histories; docs/quality.md has the result.

use std::collections::BTreeSet;

use super::Record;
use super::probe::Facts;
use super::tally::Tally;
use crate::detect::Effect;
use crate::java::pattern::hole_of;
use crate::learn::generalize;
use crate::model::{Obligation, Profile, Scope, ScopeLevel, State};

pub(super) struct Ruling {
    pub state: State,
    pub reason: String,
    pub confidence: f64,
    pub scope: Scope,
}

/// Either way with the reason, in words that follow the state.
type Verdict = Result<String, String>;

pub(super) fn rule_on(record: &Record<'_, '_>, effect: Effect) -> Ruling {
    let case = Vetting { record, effect, facts: record.facts() };
    let mut scope = case.widest_scope();
    let mut hit = case.weigh(&scope);
    let may_narrow = case.can_be_local() && (hit.is_err() || case.is_disputed());
    match may_narrow.then(|| case.narrower_scope()).flatten() {
        // What is right wherever it applies was only noticed in one place first.
        Some((_, reason)) if !case.is_optional() => hit = Ok(reason),
        Some((narrower, reason)) => (scope, hit) = (narrower, Ok(reason)),
        None => {}
    }
    let tally = record.within(&scope);
    let strength = case.agreement(&tally) * tally.decisions as f64 / (tally.decisions as f64 + 1.0);
    match hit {
        Ok(reason) => Ruling {
            state: State::Active,
            reason,
            confidence: case.floor() + (1.0 - case.floor()) * strength,
            scope,
        },
        Err(reason) => Ruling { state: State::Shadow, reason, confidence: 0.45 * strength, scope },
    }
}

struct Vetting<'a> {
    record: &'a Record<'a, 'a>,
    effect: Effect,
    facts: Facts,
}

fn share(part: usize, rest: usize) -> f64 {
    part as f64 / (part + rest).max(1) as f64
}

impl Vetting<'_> {
    /// The least confidence of an active template: what prevents a failure is said first.
    fn floor(&self) -> f64 {
        match self.effect {
            Effect::Fulfills(_)
            | Effect::Releases
            | Effect::NamesDefault(_)
            | Effect::Handles
            | Effect::KeepsCause => 0.7,
            Effect::LeavesDeprecated | Effect::NullSafe => 0.6,
            _ => 0.5,
        }
    }

    fn agreement(&self, tally: &Tally) -> f64 {
        match self.effect {
            Effect::Adopts | Effect::Swaps | Effect::ChangesLogic | Effect::Cosmetic => {
                share(tally.fixed, tally.left_alone)
            }
            _ => share(tally.patched.max(tally.fixed), tally.left_alone),
        }
    }

    fn places(&self, level: ScopeLevel) -> BTreeSet<String> {
        let examples = self.record.candidate.examples.iter();
        examples
            .map(|example| match level {
                ScopeLevel::Module => Scope::place(example.repository, &example.pair.module),
                _ => example.repository.to_owned(),
            })
            .collect()
    }

    /// A rule about a repository's own classes stays there, unless their declarations state it:
    /// then it holds for every user of those classes.
    fn widest_scope(&self) -> Scope {
        let examples = &self.record.candidate.examples;
        let is_internal = !examples.is_empty() && examples.iter().all(|example| example.pair.is_internal);
        let is_declared = self.facts.nullable || self.facts.deprecated && examples.len() > 1;
        match is_internal && !is_declared {
            true => Scope { level: ScopeLevel::Repository, within: self.places(ScopeLevel::Repository) },
            false => Scope::default(),
        }
    }

    /// Whether one repository's usage counts when the organization has none. Among many, some
    /// always happen to check a result or to favour one JDK class, which proves nothing.
    fn can_be_local(&self) -> bool {
        match self.effect {
            Effect::Fulfills(_) => false,
            Effect::Swaps => !self.record.candidate.pattern.is_about_jdk(),
            _ => true,
        }
    }

    /// Whether a repository may reasonably keep the old form. The JDK hardly ever removes what it
    /// deprecates, and code for an older release sees no warning.
    fn is_optional(&self) -> bool {
        !self.effect.is_right_anywhere()
            || self.effect == Effect::LeavesDeprecated && self.record.candidate.pattern.is_about_jdk()
    }

    /// Some repository goes on with the old form, so a choice of API is not the organization's.
    fn is_disputed(&self) -> bool {
        let dissents = |key: &str| {
            let tally = self
                .record
                .within(&Scope { level: ScopeLevel::Repository, within: BTreeSet::from([key.to_owned()]) });
            tally.left_alone >= 3 && tally.left_alone > 2 * tally.fixed
        };
        self.is_optional() && self.record.counts.iter().any(|(key, _)| dissents(key))
    }

    /// The repositories, or else the modules, whose own evidence is enough.
    fn narrower_scope(&self) -> Option<(Scope, String)> {
        [ScopeLevel::Repository, ScopeLevel::Module].into_iter().find_map(|level| {
            let judged = self.places(level).into_iter().filter_map(|place| {
                let scope = Scope { level, within: BTreeSet::from([place.clone()]) };
                // Any edit looks thorough in a small enough module, or in one that has moved away.
                let tally = self.record.within(&scope);
                let is_telling = tally.patched > 0 && (level == ScopeLevel::Repository || tally.people >= 3);
                Some((place, self.weigh(&scope).ok().filter(|_| is_telling)?))
            });
            let (within, reasons): (BTreeSet<String>, Vec<String>) = judged.unzip();
            Some((Scope { level, within }, format!("in one {level}, {}", reasons.first()?)))
        })
    }

    /// A patch that is only a hole leaves no trace to count.
    fn is_extinct(&self) -> bool {
        let leaves_trace =
            self.record.candidate.pattern.patch.as_ref().is_none_or(|patch| hole_of(patch.first()).is_none());
        leaves_trace
            && self
                .record
                .counts
                .iter()
                .all(|(_, counts)| counts.unfixed.is_empty() && counts.patched.is_empty())
    }

    fn is_foreign(&self) -> bool {
        let home = (!self.record.upstreams.is_empty()).then(|| self.record.within(self.record.home));
        home.is_some_and(|home| home.fixed == 0 && home.left_alone >= 3 && home.left_alone > 2 * home.patched)
    }

    /// What speaks against it in any scope.
    fn objection(&self) -> Option<&'static str> {
        let candidate = self.record.candidate;
        if !candidate.is_supported() {
            Some("too few fixes are left since people voted some out")
        } else if self.facts.patch_is_gone {
            Some("what the patch calls is gone or deprecated")
        } else if self.facts.defect_is_gone {
            Some("the old form no longer compiles")
        } else if self.is_extinct() {
            Some("neither form is in the code any more")
        } else if self.record.changed_back * 3 > generalize::decisions(&candidate.examples) {
            Some("people also changed it back")
        } else if self.is_foreign() {
            Some("only other projects made this change, and this organization's code goes on without it")
        } else {
            None
        }
    }

    fn weigh(&self, scope: &Scope) -> Verdict {
        if let Some(objection) = self.objection() {
            return Err(objection.to_owned());
        }
        let tally = self.record.within(scope);
        let by_several = tally.bug_fixers >= 2 || tally.bug_fixes >= 3;
        // A test changes along with the fix, without having had the bug.
        let for_tests = self.record.candidate.pattern.rule.for_tests;
        if by_several && !for_tests && tally.left_alone == 0 && tally.bug_fixes * 2 > tally.decisions {
            return Ok("made in several bug fixes, and never left alone".to_owned());
        }
        // Of two helpers, what a module can import decides; two successors leave a choice to make.
        let is_choice =
            matches!(self.effect, Effect::LeavesDeprecated | Effect::Swaps | Effect::ChangesLogic);
        if is_choice && self.record.rival_places * 2 > self.record.candidate.examples.len() {
            return Err("the same code was often changed in another way".to_owned());
        }
        if tally.alone * 3 < tally.decisions
            && !self.effect.is_right_anywhere()
            && !self.record.candidate.pattern.names_an_idiom(self.effect)
        {
            return Err("it mostly came with other edits, so it may be half a change".to_owned());
        }
        if for_tests && !matches!(self.effect, Effect::LeavesDeprecated | Effect::Adopts) {
            return Err("it matters little in tests".to_owned());
        }
        match self.effect {
            Effect::Cosmetic => Err("cosmetic".to_owned()),
            Effect::Fulfills(obligation) => self.weigh_obligation(obligation, &tally),
            // Tests go on using a deprecated API for as long as it needs testing.
            Effect::LeavesDeprecated if for_tests && self.agreement(&tally) < 0.5 => {
                verdict(false, &tally, "tests still use the old form")
            }
            // With no input to carry over, one person's choice of a successor may suit one place only.
            Effect::LeavesDeprecated if tally.people < 2 && self.record.candidate.pattern.is_bare_call() => {
                verdict(false, &tally, "only one person chose this successor")
            }
            Effect::LeavesDeprecated => Ok("the old form is deprecated".to_owned()),
            Effect::Adopts | Effect::Swaps => self.weigh_migration(&tally),
            Effect::ChangesLogic => {
                let is_usual = tally.bug_fixers >= 3 && share(tally.fixed, tally.left_alone) >= 0.75;
                verdict(
                    is_usual,
                    &tally,
                    "it changes what the code computes, which takes bug fixes by several people",
                )
            }
            _ => {
                let (followed, others) = (self.agreement(&tally), tally.patched.saturating_sub(tally.fixed));
                let is_usual = match generalize::recurs(&self.record.candidate.examples, Profile::Default) {
                    true => followed >= if tally.decisions >= 2 { 0.2 } else { 0.6 },
                    // A forgotten default fails only on other machines, so few ever learn of it.
                    false if matches!(self.effect, Effect::NamesDefault(_)) && others >= 5 => {
                        followed >= 0.15
                    }
                    false => followed >= 0.33 && others >= 3,
                };
                verdict(is_usual, &tally, "too few have followed")
            }
        }
    }

    fn weigh_migration(&self, tally: &Tally) -> Verdict {
        let done = share(tally.fixed, tally.left_alone);
        let is_followed = tally.written_again * 3 <= tally.written_right * 2;
        let is_usual = match self.effect {
            Effect::Adopts
                if self.record.candidate.pattern.names_an_idiom(self.effect)
                    && tally.patched >= tally.fixed + 5
                    && share(tally.patched, tally.left_alone) >= 0.6 =>
            {
                true
            }
            // A shorter way to say it with the JDK is a matter of taste until several people agree.
            Effect::Adopts if self.record.candidate.pattern.is_about_jdk() => {
                tally.people >= 3 && done >= 0.5
            }
            Effect::Adopts => tally.decisions >= 2 && done >= 0.25 || tally.fixed >= 3 && done >= 0.75,
            // While both APIs are in use, whoever picks the old one may have a reason.
            _ => {
                tally.decisions >= 3 && tally.left_alone == 0
                    || tally.decisions >= 2 && tally.fixed >= 10 && done >= 0.85
            }
        };
        verdict(is_usual && is_followed, tally, "the old form is still in use")
    }

    fn weigh_obligation(&self, obligation: Obligation, tally: &Tally) -> Verdict {
        let Facts { nullable, generic, holds_resource, .. } = self.facts;
        let (taken, others) = (self.agreement(tally), tally.patched.saturating_sub(1));
        let is_usual = match obligation {
            // Reflection describes the program's own code, which its author knows.
            Obligation::LongEnough | Obligation::NotNull if self.facts.reflective && !self.facts.keyed => {
                false
            }
            // Owners often know what their container holds, so nearly all must check.
            Obligation::NotNull if generic => {
                nullable && taken >= if self.facts.keyed { 0.85 } else { 0.95 } && others >= 10
            }
            Obligation::NotNull if self.facts.never_null && !nullable => false,
            // A lookup can miss, whereas a getter is mostly null only in states that callers rule out.
            Obligation::NotNull if self.facts.keyed && nullable => taken >= 0.7 && others >= 2,
            Obligation::NotNull if self.facts.keyed => taken >= 0.8 && (others >= 4 || tally.people >= 2),
            Obligation::NotNull => {
                taken >= 0.8 && (nullable && tally.decisions >= 2 || tally.bug_fixers >= 2)
            }
            Obligation::Closed if holds_resource => taken >= 0.5 && others >= 1,
            Obligation::Closed => taken >= 0.8 && tally.people >= 2,
            Obligation::LongEnough | Obligation::Found | Obligation::Present => {
                taken >= 0.9 && !generic && (tally.people >= 2 || others >= 10)
            }
        };
        let counts = format!("{} callers take this care and {} do not", tally.patched, tally.left_alone);
        if is_usual { Ok(counts) } else { Err(format!("too little to go on: {counts}")) }
    }
}

fn verdict(is_usual: bool, tally: &Tally, doubt: &str) -> Verdict {
    let counts = format!("fixed in {} places and left alone in {}", tally.fixed, tally.left_alone);
    if is_usual { Ok(counts) } else { Err(format!("{doubt}: {counts}")) }
}
