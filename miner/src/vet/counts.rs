//! Counts, in one repository as it stands, the places with each defect and with each patch.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use xxhash_rust::xxh3::Xxh3;

use super::probe::probe;
use super::vocabulary::Vocabulary;
use crate::detect::{Facts, Judgement, judge_existing};
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::{Index, Side};
use crate::java::{self, FileCache, Inquiry, Outline, Unit, class_key_of};
use crate::learn::pair::MinedCommit;
use crate::repo::Snapshot;

const RULES_PER_TASK: usize = 128;
const SECONDS_PER_WEEK: i64 = 7 * 86_400;

pub(crate) fn week_of(time: i64) -> i32 {
    (time / SECONDS_PER_WEEK) as i32
}

/// How many places there are, by module and by the week in which their method last changed.
pub(crate) type WeeklyCounts = BTreeMap<(SmolStr, i32), u32>;

/// What one repository says about one rule.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RuleCounts {
    pub unfixed: WeeklyCounts,
    pub patched: WeeklyCounts,
    pub facts: Facts,
}

/// One for each rule, by its key, of which a repository has anything to say.
pub(crate) type CountsByRule = BTreeMap<u64, RuleCounts>;

/// The week in which each version of a member, by its hash, first appeared.
pub(crate) type Dates = FxHashMap<u32, i32>;

/// `mined_commits` are oldest first.
pub(crate) fn dates(mined_commits: &[MinedCommit]) -> Dates {
    mined_commits
        .iter()
        .rev()
        .flat_map(|mined| mined.written.iter().map(|member| (*member, week_of(mined.time))))
        .collect()
}

#[derive(Serialize, Deserialize)]
struct Sighting {
    is_patched: bool,
    member: Option<u32>,
    facts: Option<Facts>,
}

/// What counting has found in each file of a repository, and the names in all that it has read.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sightings {
    by_file: FileCache<Sighting>,
    vocabulary: Vocabulary,
}

/// Enough of a repository at one commit to tell that it has nothing to do with a rule.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Names {
    vocabulary: Vocabulary,
    classes: FxHashSet<u32>,
}

impl Names {
    /// `sightings` were last counted in `snapshot`.
    pub fn of(snapshot: &Snapshot, sightings: Sightings) -> Self {
        Self { vocabulary: sightings.vocabulary, classes: classes_of(snapshot) }
    }
}

fn classes_of(snapshot: &Snapshot) -> FxHashSet<u32> {
    snapshot.java_files().iter().map(|(path, _)| class_key_of(path)).collect()
}

/// The rules to count, with the work that all repositories share.
pub(crate) struct RuleCounter {
    /// Each rule once.
    pub patterns: Vec<Arc<Pattern>>,
    pub keys: Vec<u64>,
    index: Index,
    /// What the JDK alone says of each rule, and the classes by which a repository could say more.
    baselines: Vec<OnceLock<(Facts, FxHashSet<u32>)>>,
    /// A repository with no classes.
    nothing: Snapshot,
}

pub(crate) fn key_of(pattern: &Pattern) -> u64 {
    let mut hasher = Xxh3::new();
    pattern.rule.hash(&mut hasher);
    hasher.finish()
}

impl RuleCounter {
    pub fn new(patterns: impl Iterator<Item = Arc<Pattern>>) -> Self {
        let (keys, patterns): (Vec<_>, Vec<_>) =
            BTreeMap::from_iter(patterns.map(|pattern| (key_of(&pattern), pattern))).into_iter().unzip();
        let index = Index::new(patterns.clone(), &[Side::Defect, Side::Patch]);
        let baselines = keys.iter().map(|_| OnceLock::new()).collect();
        Self { patterns, keys, index, baselines, nothing: Snapshot::empty() }
    }

    /// Counts the rules at these positions. `on_file` is called for each file that is read. Also
    /// says whether every file could be.
    pub fn count(
        &self,
        rules: &[usize],
        snapshot: &Snapshot,
        Sightings { by_file: file_cache, vocabulary }: &mut Sightings,
        dates: &Dates,
        on_file: &(dyn Fn() + Sync),
    ) -> (CountsByRule, bool) {
        let (questions, mut asked_as) =
            (Vec::from_iter(rules.iter().map(|&rule| self.keys[rule])), vec![None; self.keys.len()]);
        (0..).zip(rules).for_each(|(question, &rule)| asked_as[rule] = Some(question));
        let answer = |inquiry: Inquiry<'_>| {
            vocabulary.add(&inquiry.text);
            self.file(inquiry, &asked_as)
        };
        let is_whole = file_cache.ask(snapshot, &questions, |_| true, &answer, on_file);

        let (mut counts_by_rule, questions) = (self.probe(rules, snapshot), FxHashSet::from_iter(questions));
        snapshot.with_project(|project| {
            for (path, key, sighting) in file_cache.answers().filter(|(_, key, _)| questions.contains(key)) {
                // Code that only a merge wrote has no date, and counts as old.
                let week = sighting.member.and_then(|member| dates.get(&member)).copied().unwrap_or(0);
                let RuleCounts { unfixed, patched, facts } = counts_by_rule.entry(key).or_default();
                *if sighting.is_patched { patched } else { unfixed }
                    .entry((project.module_of(path).into(), week))
                    .or_default() += 1;
                *facts = facts.or(sighting.facts.unwrap_or_default());
            }
        });
        (counts_by_rule, is_whole)
    }

    /// What [`Self::count`] would give, if the repository's names alone tell that.
    pub fn count_unread(&self, rules: &[usize], names: &Names) -> Option<CountsByRule> {
        let wanted = FxHashSet::from_iter(rules.iter().copied());
        if self.index.may_match_among(|rule| wanted.contains(&rule), |word| names.vocabulary.may_have(word)) {
            return None;
        }
        let mut counts_by_rule = CountsByRule::new();
        for &rule in rules {
            let (facts, asked) = self.baseline(rule);
            if !asked.is_disjoint(&names.classes) {
                return None;
            }
            if *facts != Facts::default() {
                counts_by_rule.insert(self.keys[rule], RuleCounts { facts: *facts, ..RuleCounts::default() });
            }
        }
        Some(counts_by_rule)
    }

    fn baseline(&self, rule: usize) -> &(Facts, FxHashSet<u32>) {
        self.baselines[rule].get_or_init(|| {
            self.nothing.with_project(|empty| (probe(&self.patterns[rule], empty), empty.take_asked()))
        })
    }

    fn probe(&self, rules: &[usize], snapshot: &Snapshot) -> CountsByRule {
        let classes = classes_of(snapshot);
        let probe_all = |rules: &[usize]| {
            snapshot.with_project(|project| {
                let facts = |&rule: &usize| {
                    let (pattern, (facts, asked)) = (&self.patterns[rule], self.baseline(rule));
                    (
                        self.keys[rule],
                        if asked.is_disjoint(&classes) { *facts } else { probe(pattern, project) },
                    )
                };
                Vec::from_iter(rules.iter().map(facts))
            })
        };
        let found = rules
            .par_chunks(RULES_PER_TASK)
            .flat_map_iter(probe_all)
            .filter(|(_, facts)| *facts != Facts::default());
        found.map(|(key, facts)| (key, RuleCounts { facts, ..RuleCounts::default() })).collect()
    }

    fn file(
        &self,
        Inquiry { project, path, text, is_open }: Inquiry<'_>,
        asked_as: &[Option<usize>],
    ) -> Vec<(usize, Sighting)> {
        let is_test = java::is_test_path(path);
        let wanted = |rule: usize, _| {
            asked_as[rule].is_some_and(is_open) && self.patterns[rule].rule.for_tests == is_test
        };
        let Some(tree) = self.index.parse(text, wanted) else { return Vec::new() };
        let (unit, outline) = (Unit::new(&tree, project), OnceCell::new());
        let member_at = |offset: usize| {
            let outline = outline.get_or_init(|| Outline::new(tree.text()));
            outline.member_from(offset).map(|item| outline.hash(item) as u32)
        };
        self.index
            .matches(&unit, wanted)
            .into_iter()
            .filter_map(|(rule, side, found)| {
                let pattern: &Pattern = &self.patterns[rule];
                let verdict = Some(judge_existing(&unit, pattern, side, &found))
                    .filter(|verdict| !matches!(verdict, Judgement::Irrelevant(_)))?;
                let member = member_at(found.range().start);
                let facts = pattern.patch.is_none().then(|| Facts::of_origin(&unit, found.nodes[0]));
                Some((asked_as[rule]?, Sighting { is_patched: verdict == Judgement::Fixed, member, facts }))
            })
            .collect()
    }
}
