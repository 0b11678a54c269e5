//! Carries a rule over from the calls that history fixed to others of the same kind.
//!
//! An organization that has closed a leaked `FileReader` would close a leaked `ZipFile` too, but
//! a small history holds a fix for few calls. History shows that a kind of mistake matters here,
//! and the present code shows which other calls it applies to, by treating them right.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::generalize::{Candidate, Example, Identity, decisions};
use super::pair::Usage;
use super::rename::Past;
use crate::detect::Effect;
use crate::java::pattern::Pattern;
use crate::learn::survey::Usages;
use crate::model::{Form, Hole, Obligation, Rule, Template};

/// One fix of a kind could be an accident.
const MIN_DECISIONS: usize = 2;

/// A null check in one file could be one author's whim. One file does show that a call takes a cause.
const MIN_FILES: u32 = 2;

/// As many as a comment links.
const PRECEDENTS: usize = 3;

/// A candidate with no fix of its own.
pub(crate) struct Analogy<'h> {
    pub candidate: Candidate<'h>,
    /// The most telling fixes of its kind, oldest first.
    pub precedent: Vec<Example<'h>>,
    /// The subject of its rule, under today's names and under earlier ones.
    pub subjects: BTreeSet<String>,
}

impl<'h> Analogy<'h> {
    /// `pasts` are those of the repositories that have the usage.
    fn new(usage: &Usage, pattern: Pattern, precedent: Vec<Example<'h>>, pasts: &[&Past]) -> Self {
        let receivers = Vec::from_iter(usage.receiver.iter().chain(&usage.arguments).cloned());
        let hole_types = receivers.iter().map(|name| Some(name.into())).collect();
        let identity = Identity { shape: usage.shape.clone(), for_tests: false, receivers, hole_types };
        let versions = Vec::from_iter(pasts.iter().flat_map(|past| past.versions_of(&identity)));
        let subject = |Identity { shape, receivers, .. }: &Identity| {
            let mut types = receivers.iter().cloned();
            let receiver = usage.receiver.as_ref().and_then(|_| types.next());
            rule(&Usage { shape: shape.clone(), receiver, arguments: types.collect(), ..*usage }).subject()
        };
        let subjects = versions.iter().map(subject).chain([pattern.rule.subject()]).collect();
        let mut candidate = Candidate::new(identity, pattern, Vec::new());
        candidate.was(&versions);
        Self { candidate, precedent, subjects }
    }
}

/// `surveys` has one entry for each repository, and `learned` is what their histories yielded.
pub(crate) fn analogies<'h>(surveys: &[(&Usages, &Past)], learned: &[Candidate<'h>]) -> Vec<Analogy<'h>> {
    let mut seen: BTreeMap<&Usage, (u32, Vec<&Past>)> = BTreeMap::new();
    for (usages, past) in surveys {
        for (usage, count) in *usages {
            let (files, pasts) = seen.entry(usage).or_default();
            *files += count;
            pasts.push(past);
        }
    }
    let mut usages = Vec::from_iter(seen);
    usages.sort_by_key(|(_, (files, _))| Reverse(*files));

    let mut precedents: Vec<(Effect, Vec<Example<'h>>)> = Vec::new();
    let mut subjects = BTreeSet::new();
    let mut adopt = |usage: &Usage, pasts: &[&Past]| {
        let pattern = Pattern::try_from(rule(usage)).ok()?;
        let effect = pattern.effect();
        if precedents.iter().all(|(kind, _)| *kind != effect) {
            precedents.push((effect, precedent(effect, learned)));
        }
        let precedent = precedents.iter().find(|(kind, _)| *kind == effect)?.1.clone();
        // Of two ways to treat one call, the commoner is the usage.
        let is_first = subjects.insert((pattern.rule.subject(), usage.arguments.clone()));
        (is_first && !precedent.is_empty()).then(|| Analogy::new(usage, pattern, precedent, pasts))
    };
    usages.retain(|(usage, (files, _))| {
        *files >= MIN_FILES
            || usage.shape.obligation.is_none_or(|obligation| obligation == Obligation::Closed)
    });
    usages.into_iter().filter_map(|(usage, (_, pasts))| adopt(usage, &pasts)).collect()
}

/// Adds the templates by analogy whose calls history does not speak for already: with two for one
/// place, the second would take over once the first was retired, or had its fixes voted out.
pub(crate) fn join(templates: &mut Vec<Template>, mut carried: Vec<Template>) {
    let judged = templates.iter().filter(|each| each.state.speaks() || !each.evidence.voted_out.is_empty());
    let taken: BTreeSet<String> = judged.filter_map(Template::rule).map(Rule::subject).collect();
    carried.retain(|template| template.rule().is_none_or(|rule| !taken.contains(&rule.subject())));
    templates.retain(|template| carried.iter().all(|other| other.id != template.id));
    templates.append(&mut carried);
}

fn rule(usage: &Usage) -> Rule {
    let typed = (usage.receiver.iter().chain(&usage.arguments))
        .map(|name| Hole { types: BTreeSet::from([name.clone()]), ..Hole::default() });
    let cause = usage.passes_cause.then(|| Hole { is: Some(Form::Caught), ..Hole::default() });
    let holes = (1..).map(|number| format!("${number}")).zip(typed.chain(cause)).collect();
    Rule { holes, ..Rule::of_shape(&usage.shape) }
}

/// Empty unless history has enough fixes with this effect. Bug fixes come first, then small commits.
fn precedent<'h>(effect: Effect, learned: &[Candidate<'h>]) -> Vec<Example<'h>> {
    let is_alike =
        |Candidate { pattern, .. }: &&Candidate<'h>| !pattern.rule.for_tests && pattern.effect() == effect;
    let mut fixes: Vec<Example<'h>> =
        learned.iter().filter(is_alike).flat_map(|other| other.examples.iter().copied()).collect();
    if decisions(&fixes) < MIN_DECISIONS {
        return Vec::new();
    }
    fixes.sort_by_key(|Example { mined, pair, .. }| {
        let is_bug = mined.class.is_plain_fix;
        (!is_bug, mined.pairs.len() > 2, Reverse(mined.time), &mined.commit, pair.site)
    });
    fixes.dedup_by_key(|fix| &fix.mined.commit);
    fixes.truncate(PRECEDENTS);
    fixes.sort_by_key(|fix| fix.mined.time);
    fixes
}
