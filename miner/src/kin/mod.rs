//! Carries a lesson over from the calls that history fixed to others of the same kind.
//!
//! An organization that has closed a leaked `FileReader` would close a leaked `ZipFile` too, but
//! a small history holds a fix for few calls. History shows that a kind of mistake matters here,
//! and the present code shows which other calls it applies to, by treating them right.

mod survey;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use survey::{Habits, survey};

use crate::Template;
use crate::generalize::{self, Candidate, Example, decisions};
use crate::java::flow::Care;
use crate::pair::Habit;
use crate::template::{Effect, Form, Hole, Pattern, Rule};

/// One fix of a kind could be an accident.
const MIN_DECISIONS: usize = 2;

/// A null check in one file could be one author's whim. One file does show that a call takes a cause.
const MIN_FILES: u32 = 2;

/// As many as a comment links.
const PRECEDENTS: usize = 3;

/// A candidate with no fix of its own.
pub(crate) struct Kin<'h> {
    pub candidate: Candidate<'h>,
    /// The most telling fixes of its kind, oldest first.
    pub precedent: Vec<Example<'h>>,
}

/// `surveys` has one entry for each repository, and `learned` is what their histories yielded.
pub(crate) fn kin<'h>(surveys: &[&Habits], learned: &[Candidate<'h>]) -> Vec<Kin<'h>> {
    let mut files: BTreeMap<&Habit, u32> = BTreeMap::new();
    surveys.iter().copied().flatten().for_each(|(habit, count)| *files.entry(habit).or_default() += count);
    let mut habits = Vec::from_iter(files);
    habits.sort_by_key(|(_, files)| Reverse(*files));

    let mut precedents: Vec<(Effect, Vec<Example<'h>>)> = Vec::new();
    let mut subjects = BTreeSet::new();
    let mut adopt = |habit: &Habit| {
        let pattern = Pattern::try_from(rule(habit)).ok()?;
        let effect = Effect::of(&pattern, false);
        if precedents.iter().all(|(kind, _)| *kind != effect) {
            precedents.push((effect, precedent(effect, learned)));
        }
        let precedent = precedents.iter().find(|(kind, _)| *kind == effect)?.1.clone();
        // Of two ways to treat one call, the commoner is the habit.
        let is_first = subjects.insert((pattern.rule.subject(), habit.arguments.clone()));
        let receivers = Vec::from_iter(habit.receiver.iter().chain(&habit.arguments).cloned());
        let id = generalize::id(&habit.shape, false, &receivers);
        let candidate =
            Candidate { id, pattern: Arc::new(pattern), examples: Vec::new(), voted_out: Vec::new() };
        (is_first && !precedent.is_empty()).then_some(Kin { candidate, precedent })
    };
    habits.retain(|(habit, files)| {
        *files >= MIN_FILES || habit.shape.care.is_none_or(|care| care == Care::Closed)
    });
    habits.into_iter().filter_map(|(habit, _)| adopt(habit)).collect()
}

/// Adds the templates by analogy whose calls history does not speak for already: with two for one
/// place, the second would take over once the first was retired.
pub(crate) fn join(templates: &mut Vec<Template>, mut carried: Vec<Template>) {
    let speaking = templates.iter().filter(|template| template.state.speaks());
    let taken: BTreeSet<String> = speaking.map(|template| template.rule().subject()).collect();
    carried.retain(|template| !taken.contains(&template.rule().subject()));
    templates.retain(|template| carried.iter().all(|other| other.id != template.id));
    templates.append(&mut carried);
}

fn rule(habit: &Habit) -> Rule {
    let typed = (habit.receiver.iter().chain(&habit.arguments))
        .map(|name| Hole { types: BTreeSet::from([name.clone()]), ..Hole::default() });
    let cause = habit.passes_cause.then(|| Hole { is: Some(Form::Caught), ..Hole::default() });
    let holes = (1..).map(|number| format!("${number}")).zip(typed.chain(cause)).collect();
    Rule { holes, ..Rule::of_shape(&habit.shape) }
}

/// Empty unless history has enough fixes with this effect. Bug fixes come first, then small commits.
fn precedent<'h>(effect: Effect, learned: &[Candidate<'h>]) -> Vec<Example<'h>> {
    let is_alike = |Candidate { pattern, .. }: &&Candidate<'h>| {
        !pattern.rule.for_tests && Effect::of(pattern, false) == effect
    };
    let mut fixes: Vec<Example<'h>> =
        learned.iter().filter(is_alike).flat_map(|other| other.examples.iter().copied()).collect();
    if decisions(&fixes) < MIN_DECISIONS {
        return Vec::new();
    }
    fixes.sort_by_key(|Example { lesson, pair, .. }| {
        let is_bug = lesson.class.is_plain_fix;
        (!is_bug, lesson.pairs.len() > 2, Reverse(lesson.time), &lesson.commit, pair.site)
    });
    fixes.dedup_by_key(|fix| &fix.lesson.commit);
    fixes.truncate(PRECEDENTS);
    fixes.sort_by_key(|fix| fix.lesson.time);
    fixes
}
