//! Decides from the evidence whether a template speaks, where, and how confidently.
//!
//! The rules here hold for every kind of rewrite. Each kind has its own thresholds in its file under
//! `detect/rewrites`. All were set by replaying real histories, as docs/quality.md describes.

use std::collections::BTreeSet;

use super::Record;
use crate::detect::{Effect, Facts, RewriteKind, Verdict};
use crate::java::pattern::hole_of;
use crate::learn::generalize;
use crate::model::{Scope, ScopeLevel, State};

pub(super) struct Ruling {
    pub state: State,
    pub reason: String,
    pub confidence: f64,
    pub scope: Scope,
}

pub(super) fn rule_on(record: &Record<'_, '_>, effect: Effect) -> Ruling {
    let (kind, pattern) = (effect.kind(), &record.candidate.pattern);
    let vetting = Vetting { record, kind, facts: record.facts() };
    let mut scope = vetting.widest_scope();
    let mut verdict = vetting.weigh(&scope);
    let may_narrow =
        kind.can_be_local(pattern) && (matches!(verdict, Verdict::Shadow(_)) || vetting.is_disputed());
    if let Some((narrower, reason)) = may_narrow.then(|| vetting.narrower_scope()).flatten() {
        verdict = Verdict::Speak(reason);
        // An edit that is right wherever it applies keeps its scope: it was only noticed here first.
        if kind.is_optional(pattern) {
            scope = narrower;
        }
    }
    let tally = record.within(&scope);
    let strength = kind.agreement(&tally) * tally.decisions as f64 / (tally.decisions as f64 + 1.0);
    match verdict {
        Verdict::Speak(reason) => {
            let least = kind.least_confidence();
            Ruling { state: State::Active, reason, confidence: least + (1.0 - least) * strength, scope }
        }
        Verdict::Shadow(reason) => {
            Ruling { state: State::Shadow, reason, confidence: 0.45 * strength, scope }
        }
    }
}

struct Vetting<'a> {
    record: &'a Record<'a, 'a>,
    kind: &'a dyn RewriteKind,
    facts: Facts,
}

impl Vetting<'_> {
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
            true => Scope::new(ScopeLevel::Repository, self.places(ScopeLevel::Repository)),
            false => Scope::default(),
        }
    }

    /// Some repository goes on with the old form, so a choice of API is not the organization's.
    fn is_disputed(&self) -> bool {
        let dissents = |key: &str| {
            let tally =
                self.record.within(&Scope::new(ScopeLevel::Repository, BTreeSet::from([key.to_owned()])));
            tally.left_alone >= 3 && tally.left_alone > 2 * tally.fixed
        };
        self.kind.is_optional(&self.record.candidate.pattern)
            && self.record.counts.iter().any(|(key, _)| dissents(key))
    }

    /// The repositories, or else the modules, whose own evidence is enough.
    fn narrower_scope(&self) -> Option<(Scope, String)> {
        [ScopeLevel::Repository, ScopeLevel::Module].into_iter().find_map(|level| {
            let judged = self.places(level).into_iter().filter_map(|place| {
                let scope = Scope::new(level, BTreeSet::from([place.clone()]));
                // Any edit looks thorough in a small enough module, or in one that has moved away.
                let tally = self.record.within(&scope);
                let is_telling = tally.patched > 0 && (level == ScopeLevel::Repository || tally.people >= 3);
                match self.weigh(&scope) {
                    Verdict::Speak(reason) if is_telling => Some((place, reason)),
                    _ => None,
                }
            });
            let (within, reasons): (BTreeSet<String>, Vec<String>) = judged.unzip();
            Some((Scope::new(level, within), format!("in one {level}, {}", reasons.first()?)))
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
        } else if candidate.pattern.swaps_exception() && !self.facts.deprecated {
            Some("which exception is right depends on what failed")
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
        let shadow = |reason: &str| Verdict::Shadow(reason.to_owned());
        if let Some(objection) = self.objection() {
            return shadow(objection);
        }
        let support = self.record.support(scope);
        let tally = &support.tally;
        let by_several = tally.bug_fixers >= 2 || tally.bug_fixes >= 3;
        // Tests are left out here, because a test changes along with a fix without having had the bug.
        if by_several && !support.for_tests && tally.left_alone == 0 && tally.bug_fixes * 2 > tally.decisions
        {
            return Verdict::Speak("made in several bug fixes, and never left alone".to_owned());
        }
        if self.kind.yields_to_rivals() && self.record.rival_places * 2 > self.record.candidate.examples.len()
        {
            return shadow("the same code was often changed in another way");
        }
        if tally.alone * 3 < tally.decisions && !self.kind.is_right_anywhere() && !support.replaces_an_idiom {
            return shadow("it mostly came with other edits, so it may be half a change");
        }
        if support.for_tests && !self.kind.matters_in_tests() {
            return shadow("it matters little in tests");
        }
        match self.kind.weigh(&support) {
            Verdict::Speak(_)
                if self.kind.is_tidying(&self.record.candidate.pattern) && !tally.is_enforced() =>
            {
                Verdict::by_places(false, tally, "it only tidies, and the team does not enforce it")
            }
            verdict => verdict,
        }
    }
}
