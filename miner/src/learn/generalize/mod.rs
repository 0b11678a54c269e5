//! Turns each cluster into candidate templates (Precfix, section 4.1.3).
//!
//! A cluster yields a candidate for each shape that recurs in it, and one for each more general
//! shape that its neighbours align to. Either is then split by the types that its calls are made
//! on, since `submit` on an executor and on a form are different rules.

mod align;
mod identity;
pub(crate) mod memo;
mod merge;
mod restrict;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) use identity::Identity;

use super::cluster::Cluster;
use super::pair::{MinedCommit, Pair, Slot};
use crate::detect::Effect;
use crate::java::pattern::Pattern;
use crate::model::{Profile, Rule, Shape, is_hole};
use memo::{Covered, Shapes};

/// One fix could be an accident, and so could several in one file.
const MIN_DECISIONS: usize = 2;
const MIN_FILES: usize = 2;

/// A single decision is worth vetting if it was carried out in this many files.
const SWEEP_FILES: usize = 3;

/// Fixes that agree in all but their types make a candidate for those types from this many on.
const POOLED_DECISIONS: usize = 3;

/// What was seen once and is longer than this will not be seen again.
const MAX_RARE_BYTES: usize = 80;

const SECONDS_PER_DAY: i64 = 86_400;

/// A pair, with the commit and repository that it comes from.
#[derive(Clone, Copy)]
pub(crate) struct Example<'h> {
    pub repository: &'h str,
    pub mined: &'h MinedCommit,
    pub pair: &'h Pair,
}

/// What one person does in one day is one decision, however many files or commits it takes.
pub(crate) fn decisions<'a, 'h: 'a>(examples: impl IntoIterator<Item = &'a Example<'h>>) -> usize {
    let made =
        examples.into_iter().map(|example| (example.mined.author, example.mined.time / SECONDS_PER_DAY));
    made.collect::<BTreeSet<_>>().len()
}

/// Whether an edit was made often enough to be a pattern by that alone.
pub(crate) fn recurs(examples: &[Example<'_>], profile: Profile) -> bool {
    let files = examples.iter().map(|example| example.pair.file).collect::<BTreeSet<_>>().len();
    let is_repeated = decisions(examples) >= MIN_DECISIONS;
    match profile {
        Profile::Paper => is_repeated,
        Profile::Default => is_repeated && files >= MIN_FILES || files >= SWEEP_FILES,
    }
}

/// Whether a shape is worth vetting without neighbours.
pub(crate) fn stands_alone(position: usize, shapes: &Shapes<'_, '_>) -> bool {
    let (shape, examples) = &shapes.all[position];
    recurs(examples, shapes.profile) || !offer(shape, &Covered::from([(position, None)]), shapes).is_empty()
}

/// A rare edit can still be vetted where the present code holds further evidence: each caller
/// that checks a result, each place that has a harmless form, or a deprecation.
fn has_other_evidence(pattern: &Pattern, examples: &[Example<'_>]) -> bool {
    let effect = pattern.effect();
    // One example is a replacement only if it hands all its inputs on, and has some.
    let has_inputs =
        pattern.defect.leaves().any(|leaf| is_hole(leaf.text())) && pattern.defect.first().is_expression();
    let is_replacement = has_inputs
        && effect != Effect::ChangesLogic
        && examples.iter().any(|example| example.pair.was_deprecated);
    is_replacement
        || !pattern.rule.for_tests
            && (effect.kind().is_right_anywhere()
                || matches!(effect, Effect::Fulfills(_) | Effect::Pairs)
                || pattern.replaces_an_idiom())
}

/// A template that has not been vetted.
pub(crate) struct Candidate<'h> {
    pub id: String,
    pub identity: Identity,
    /// The ids that it had before its classes or methods were renamed.
    pub former_ids: BTreeSet<String>,
    pub pattern: Arc<Pattern>,
    /// Oldest first.
    pub examples: Vec<Example<'h>>,
    /// Those that people have voted out of `examples`, likewise.
    pub voted_out: Vec<Example<'h>>,
}

impl<'h> Candidate<'h> {
    pub fn new(identity: Identity, pattern: impl Into<Arc<Pattern>>, examples: Vec<Example<'h>>) -> Self {
        let (id, pattern) = (identity.id(), pattern.into());
        Self { id, identity, former_ids: BTreeSet::new(), pattern, examples, voted_out: Vec::new() }
    }

    /// Notes the ids of its versions under earlier names.
    pub fn was(&mut self, versions: &[Identity]) {
        self.former_ids.extend(versions.iter().map(Identity::id).filter(|id| *id != self.id));
    }

    /// Whether it would still have become a candidate with only the examples that it has left.
    pub fn is_supported(&self) -> bool {
        self.voted_out.is_empty()
            || recurs(&self.examples, Profile::Default)
            || !self.examples.is_empty() && has_other_evidence(&self.pattern, &self.examples)
    }
}

/// An example, with what fills the holes of the shape that it is counted under.
#[derive(Clone)]
struct Member<'h> {
    example: Example<'h>,
    slots: Vec<Slot>,
}

/// `shapes` is what was clustered.
pub(crate) fn generalize<'h>(cluster: &Cluster, shapes: &Shapes<'_, 'h>) -> Vec<Candidate<'h>> {
    let mut offers: BTreeMap<Shape, Covered> = BTreeMap::new();
    let parsed = FxHashMap::from_iter(
        cluster.members.iter().map(|(index, _)| (*index, merge::Parsed::new(shapes.all[*index].0))),
    );
    // One cluster can hold a large part of all shapes.
    let merged: Vec<Vec<_>> = (cluster.members.par_iter())
        .map(|(index, neighbours)| {
            let merged = |other: &usize| {
                shapes.merged([*index, *other], || merge::merge(&parsed[index], &parsed[other]))
            };
            neighbours.iter().filter_map(|other| Some((*other, merged(other)?))).collect()
        })
        .collect();
    drop(parsed);
    for ((index, _), merged) in cluster.members.iter().zip(merged) {
        offers.entry(shapes.all[*index].0.clone()).or_default().insert(*index, None);
        for (other, (general, [mine, theirs])) in merged {
            let covered = offers.entry(general).or_default();
            covered.entry(*index).or_insert(Some(mine));
            covered.entry(other).or_insert(Some(theirs));
        }
    }
    offers.into_par_iter().flat_map_iter(|(shape, covered)| offer(&shape, &covered, shapes)).collect()
}

/// The candidates for one shape, from the examples of all that it covers.
fn offer<'h>(shape: &Shape, covered: &Covered, shapes: &Shapes<'_, 'h>) -> Vec<Candidate<'h>> {
    let members = covered.iter().flat_map(|(&index, mapping)| {
        shapes.all[index].1.iter().map(move |&example| {
            let own = &example.pair.slots;
            Member {
                example,
                slots: mapping.as_ref().map_or_else(|| own.clone(), |mapping| mapping.apply(own)),
            }
        })
    });
    shapes.candidates(shape, covered, || candidates(shape, members, shapes.profile))
}

fn candidates<'h>(
    shape: &Shape,
    members: impl Iterator<Item = Member<'h>>,
    profile: Profile,
) -> Vec<Candidate<'h>> {
    let is_typed = profile == Profile::Default;
    let mut groups: BTreeMap<(bool, Vec<String>), Vec<Member<'h>>> = BTreeMap::new();
    for member in members {
        let receivers = member.slots.iter().filter(|slot| slot.is_subject && is_typed);
        // With a receiver of unknown type, the pair cannot say which class it is about.
        if let Some(receivers) = receivers.map(|slot| slot.declared.as_deref().map(str::to_owned)).collect() {
            groups.entry((member.example.pair.is_test, receivers)).or_default().push(member);
        }
    }
    // One fix each on a `Long`, an `Integer` and a `String` is still one rule.
    for for_tests in [false, true] {
        let examples = |members: &[Member<'h>]| Vec::from_iter(members.iter().map(|member| member.example));
        let alike =
            || groups.iter().filter(|((tests, _), _)| *tests == for_tests).map(|(_, members)| members);
        let pooled: Vec<Member<'h>> = alike().flatten().cloned().collect();
        if shape.obligation.is_none()
            && shape.needs.is_none()
            && decisions(&examples(&pooled)) >= POOLED_DECISIONS
            && alike().all(|members| !recurs(&examples(members), profile))
        {
            groups.retain(|(tests, _), _| *tests != for_tests);
            groups.insert((for_tests, Vec::new()), pooled);
        }
    }
    let candidate = |((for_tests, receivers), members): ((bool, Vec<String>), Vec<Member<'h>>)| {
        let members = restrict::without_outliers(members);
        let mut examples: Vec<Example<'h>> = members.iter().map(|member| member.example).collect();
        let is_rare = !recurs(&examples, profile);
        if is_rare && !(is_typed && shape.defect.len() <= MAX_RARE_BYTES) {
            return None;
        }
        // Parsing a rule is what costs, and in tests only a deprecation is evidence for a rare one.
        if is_rare && for_tests && !examples.iter().any(|example| example.pair.was_deprecated) {
            return None;
        }
        examples.sort_by_key(|example| (example.mined.time, &example.mined.commit, example.pair.site));
        let rule = Rule { for_tests, ..restrict::rule(shape, &members, is_typed) };
        let mut pattern = Pattern::try_from(restrict::tightened(rule.clone(), &members)).ok()?;
        // What the examples happen to share is no condition for a guard, or an edit that is right anywhere.
        if is_typed && let Ok(loose) = pattern.with_rule(restrict::loosened(rule)) {
            let effect = loose.effect();
            let is_deprecated = is_rare && examples.iter().any(|example| example.pair.was_deprecated);
            if effect == pattern.effect()
                && (effect.kind().is_right_anywhere() || is_deprecated || shape.obligation.is_some())
            {
                pattern = loose;
            }
        }
        let hole_types = members[0].slots.iter().map(|slot| slot.declared.clone()).collect();
        let identity = Identity { shape: shape.clone(), for_tests, receivers, hole_types };
        let candidate = Candidate::new(identity, pattern, examples);
        (!is_rare || has_other_evidence(&candidate.pattern, &candidate.examples)).then_some(candidate)
    };
    groups.into_iter().filter_map(candidate).collect()
}

/// The rule that one pair teaches by itself: as loose as its types allow.
pub(crate) fn rule_of(example: Example<'_>) -> Rule {
    let (pair, member) = (example.pair, Member { example, slots: example.pair.slots.clone() });
    let rule = restrict::loosened(restrict::rule(&pair.shape, &[member], true));
    // One use of the result says nothing about others, and every patch is tried out where it lands.
    Rule { for_tests: pair.is_test, contexts: BTreeSet::new(), despite: BTreeSet::new(), ..rule }
}
