//! Turns each cluster into candidate templates (Precfix, section 4.1.3).
//!
//! A cluster yields a candidate for each shape that recurs in it, and one for each more general
//! shape that its neighbours align to. Either is then split by the types that its calls are made
//! on, since `submit` on an executor and on a form are different lessons.

mod align;
mod merge;
mod restrict;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::Profile;
use crate::cluster::Cluster;
use crate::pair::{Lesson, Pair, Shape, Slot};
use crate::template::Pattern;

/// One fix could be an accident, and so could several in one file.
const MIN_DECISIONS: usize = 2;
const MIN_FILES: usize = 2;

/// Farther neighbours add few general shapes that the nearest do not.
const MERGED_NEIGHBOURS: usize = 3;

const SECONDS_PER_DAY: i64 = 86_400;

/// A pair, with the commit and repository that it comes from.
#[derive(Clone, Copy)]
pub(crate) struct Example<'h> {
    pub repository: &'h str,
    pub lesson: &'h Lesson,
    pub pair: &'h Pair,
}

/// What one person does in one day is one decision, however many files or commits it takes.
pub(crate) fn decisions<'a, 'h: 'a>(examples: impl IntoIterator<Item = &'a Example<'h>>) -> usize {
    let made =
        examples.into_iter().map(|example| (example.lesson.author, example.lesson.time / SECONDS_PER_DAY));
    made.collect::<BTreeSet<_>>().len()
}

/// A template that has not been vetted.
pub(crate) struct Candidate<'h> {
    pub id: String,
    pub pattern: Arc<Pattern>,
    /// Oldest first.
    pub examples: Vec<Example<'h>>,
}

/// An example, with what fills the holes of the shape that it is counted under.
struct Member<'h> {
    example: Example<'h>,
    slots: Vec<Slot>,
}

/// `shapes` is what was clustered, with the examples of each.
pub(crate) fn generalize<'h>(
    cluster: &Cluster,
    shapes: &[(&Shape, Vec<Example<'h>>)],
    profile: Profile,
) -> Vec<Candidate<'h>> {
    // For each shape to offer: the shapes that it covers, and how their holes map to its own.
    let mut offers: BTreeMap<Shape, BTreeMap<usize, Option<merge::Mapping>>> = BTreeMap::new();
    for (index, neighbours) in &cluster.members {
        offers.entry(shapes[*index].0.clone()).or_default().insert(*index, None);
        for &other in neighbours.iter().take(MERGED_NEIGHBOURS) {
            if let Some((general, [mine, theirs])) = merge::merge(shapes[*index].0, shapes[other].0) {
                let covered = offers.entry(general).or_default();
                covered.entry(*index).or_insert(Some(mine));
                covered.entry(other).or_insert(Some(theirs));
            }
        }
    }
    let candidates_of = |(shape, covered): (Shape, BTreeMap<usize, Option<merge::Mapping>>)| {
        let members = covered.iter().flat_map(|(&index, mapping)| {
            shapes[index].1.iter().map(move |&example| {
                let own = &example.pair.slots;
                Member {
                    example,
                    slots: mapping.as_ref().map_or_else(|| own.clone(), |mapping| mapping.apply(own)),
                }
            })
        });
        candidates(&shape, members, profile)
    };
    offers.into_iter().flat_map(candidates_of).collect()
}

fn candidates<'h>(
    shape: &Shape,
    members: impl Iterator<Item = Member<'h>>,
    profile: Profile,
) -> Vec<Candidate<'h>> {
    let is_typed = profile == Profile::Default;
    let mut groups: BTreeMap<(bool, Vec<String>), Vec<Member<'h>>> = BTreeMap::new();
    for member in members {
        let receivers = member.slots.iter().filter(|slot| slot.is_receiver && is_typed);
        // With a receiver of unknown type, the pair cannot say what it is a lesson about.
        if let Some(receivers) = receivers.map(|slot| slot.declared.as_deref().map(str::to_owned)).collect() {
            groups.entry((member.example.pair.is_test, receivers)).or_default().push(member);
        }
    }
    let candidate = |((for_tests, receivers), members): ((bool, Vec<String>), Vec<Member<'h>>)| {
        let members = restrict::without_outliers(members);
        let mut examples: Vec<Example<'h>> = members.iter().map(|member| member.example).collect();
        let files: BTreeSet<u64> = examples.iter().map(|example| example.pair.file).collect();
        if decisions(&examples) < MIN_DECISIONS || is_typed && files.len() < MIN_FILES {
            return None;
        }
        examples.sort_by_key(|example| (example.lesson.time, &example.lesson.commit, example.pair.site));
        let rule = crate::template::Rule { for_tests, ..restrict::rule(shape, &members, is_typed) };
        let id = rule.id(&Vec::from_iter(receivers.iter().map(String::as_str)));
        Some(Candidate { id, pattern: Arc::new(Pattern::try_from(rule).ok()?), examples })
    };
    groups.into_iter().filter_map(candidate).collect()
}
