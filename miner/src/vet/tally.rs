//! Adds a candidate's evidence up over a scope.

use std::collections::{BTreeMap, BTreeSet};

use super::counts::{RuleCounts, WeeklyCounts, week_of};
use crate::detect::{Facts, Support, Tally};
use crate::learn::generalize::{Candidate, Example, decisions, recurs};
use crate::model::{Labels, PatchType, Profile, Scope};
use crate::study::classify::Class;

/// Everything that is known about a candidate.
pub(crate) struct Record<'a, 'h> {
    pub candidate: &'a Candidate<'h>,
    /// By repository key, for those that have anything to say.
    pub counts: &'a [(&'a str, &'a RuleCounts)],
    /// The organization's own repositories.
    pub home: &'a Scope,
    /// The keys of the repositories that are not the organization's.
    pub upstreams: &'a [&'a str],
    /// Decisions that made the opposite edit.
    pub changed_back: usize,
    /// The most places in which the same defect got one other patch.
    pub rival_places: usize,
}

impl Record<'_, '_> {
    pub(super) fn facts(&self) -> Facts {
        self.counts.iter().fold(Facts::default(), |facts, (_, counts)| facts.or(counts.facts))
    }

    fn classes(&self) -> Vec<&Class> {
        let commits =
            self.candidate.examples.iter().map(|example| (&example.mined.commit, &example.mined.class));
        BTreeMap::from_iter(commits).into_values().collect()
    }

    pub(super) fn labels(&self) -> Labels {
        Labels::of_most(&Vec::from_iter(self.classes().into_iter().map(|class| &class.labels)))
    }

    /// The type of most of its commits. An edit that comes along with features is upkeep.
    pub(super) fn patch_type(&self) -> PatchType {
        let classes = self.classes();
        let has_majority = |wanted: &PatchType| {
            classes.iter().filter(|each| each.patch_type == *wanted).count() * 2 > classes.len()
        };
        [PatchType::Bug, PatchType::Performance, PatchType::Reliability]
            .into_iter()
            .find(has_majority)
            .unwrap_or(PatchType::Maintenance)
    }

    /// Everything that the thresholds need, counted within a scope.
    pub(super) fn support(&self, scope: &Scope) -> Support {
        let Candidate { pattern, examples, .. } = self.candidate;
        Support {
            tally: self.within(scope),
            facts: self.facts(),
            recurs: recurs(examples, Profile::Default),
            for_tests: pattern.rule.for_tests,
            is_about_jdk: pattern.is_about_jdk(),
            is_bare_call: pattern.is_bare_call(),
            replaces_an_idiom: pattern.replaces_an_idiom(),
            brings_new_class: pattern.rule.imports.iter().any(|class| !pattern.rule.uses.contains(class)),
        }
    }

    pub(super) fn within(&self, scope: &Scope) -> Tally {
        let all = self.candidate.examples.iter();
        let examples: Vec<&Example<'_>> =
            all.filter(|example| scope.covers(example.repository, &example.pair.module)).collect();
        let people = |wanted: fn(&Example<'_>) -> bool| {
            examples
                .iter()
                .filter(|example| wanted(example))
                .map(|example| example.mined.author)
                .collect::<BTreeSet<_>>()
                .len()
        };
        let second =
            examples.iter().find(|example| decisions([examples[0], example]) > 1).or(examples.first());
        let learned = second.map_or(i32::MAX, |example| week_of(example.mined.time));
        // All the places of one side, and those that were written after the rule was learned.
        let count = |side: fn(&RuleCounts) -> &WeeklyCounts| {
            let (mut all, mut later) = (0, 0);
            for (key, counts) in self.counts {
                let mut last = None;
                for ((module, week), count) in side(counts) {
                    last = last
                        .filter(|(known, _)| *known == module)
                        .or_else(|| Some((module, scope.covers(key, module))));
                    if last.is_some_and(|(_, is_covered)| is_covered) {
                        all += *count as usize;
                        later += if *week > learned { *count as usize } else { 0 };
                    }
                }
            }
            (all, later)
        };
        let ((left_alone, written_again), (patched, written_right)) =
            (count(|counts| &counts.unfixed), count(|counts| &counts.patched));
        Tally {
            fixed: examples.len(),
            decisions: decisions(examples.iter().copied()),
            people: people(|_| true),
            bug_fixers: people(|example| example.mined.class.is_plain_fix),
            bug_fixes: decisions(examples.iter().copied().filter(|example| example.mined.class.is_plain_fix)),
            alone: decisions(examples.iter().copied().filter(|example| example.pair.is_alone)),
            left_alone,
            patched,
            written_again,
            written_right,
        }
    }
}

/// For each candidate, the most places in which another one patched the same defect.
pub(crate) fn rival_places(candidates: &[Candidate<'_>]) -> Vec<usize> {
    let defect = |position: usize| {
        let rule = &candidates[position].pattern.rule;
        (
            &rule.defect,
            &rule.uses,
            rule.result_must_be,
            rule.for_tests,
            rule.holes.get("$1").map(|hole| &hole.types),
        )
    };
    let mut by_defect: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    (0..candidates.len()).for_each(|position| by_defect.entry(defect(position)).or_default().push(position));
    let strongest = |position: usize| {
        let others = by_defect[&defect(position)].iter().map(|&other| &candidates[other]);
        let rivals =
            others.filter(|other| other.pattern.rule.patch != candidates[position].pattern.rule.patch);
        rivals.map(|rival| rival.examples.len()).max().unwrap_or(0)
    };
    (0..candidates.len()).map(strongest).collect()
}
