//! Carries names along one repository's renames: pairs to the present, and rules into the past.

use rustc_hash::FxHashMap;

use super::find::key;
use super::spell::Named;
use super::{Renames, top_level};
use crate::learn::generalize::Identity;
use crate::learn::pair::{MinedCommit, Pair};

/// Renames in the order in which they apply.
struct Steps {
    all: Vec<Renames>,
    /// The positions of those that concern a top-level class, by its key.
    by_class: FxHashMap<u64, Vec<usize>>,
}

impl Steps {
    fn new(all: Vec<Renames>) -> Self {
        let mut by_class: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (position, step) in all.iter().enumerate() {
            step.subjects().for_each(|class| by_class.entry(key(class)).or_default().push(position));
        }
        Self { all, by_class }
    }

    /// The first position from `start` on that concerns any of the classes.
    fn next(&self, classes: &[u64], start: usize) -> Option<usize> {
        let positions = classes.iter().filter_map(|class| self.by_class.get(class));
        positions.filter_map(|all| all.get(all.partition_point(|&position| position < start))).min().copied()
    }
}

fn classes_in(named: &mut impl Named) -> Vec<u64> {
    let mut classes = Vec::new();
    named.respell(&mut |name, _| {
        classes.push(key(top_level(name)));
        None
    });
    classes
}

/// Says whether anything changed.
fn apply(step: &Renames, named: &mut impl Named) -> bool {
    let mut has_changed = false;
    named.respell(&mut |name, may_be_method| {
        step.new_name(name, may_be_method).inspect(|_| has_changed = true)
    });
    has_changed
}

/// Gives each pair today's names, and returns the renames. Both are oldest first.
///
/// A pair follows the renames from its own commit on, so a class that later takes an old name
/// keeps its own fixes.
pub(crate) fn follow(mined_commits: &mut [MinedCommit]) -> Vec<Renames> {
    // The names that no class has at the moment, each with the step that took it away.
    let mut vacant: FxHashMap<u64, usize> = FxHashMap::default();
    let (mut steps, mut starts) = (Vec::new(), Vec::new());
    for mined in mined_commits.iter_mut() {
        let mut naming = std::mem::take(&mut mined.naming);
        naming.added.iter().for_each(|class| _ = vacant.remove(class));
        // A fix to a class that is gone was made on a branch that did not have the rename yet.
        let start = |pair: &mut Pair| {
            let classes = if pair.is_internal && !vacant.is_empty() { classes_in(pair) } else { Vec::new() };
            classes.iter().filter_map(|class| vacant.get(class)).min().copied().unwrap_or(steps.len())
        };
        starts.push(Vec::from_iter(mined.pairs.iter_mut().map(start)));
        // A cherry-pick makes the same rename again.
        naming.renames.classes.retain(|old, _| !vacant.contains_key(&key(old)));
        vacant.extend(naming.renames.classes.keys().map(|old| (key(old), steps.len())));
        steps.extend(Some(naming.renames).filter(|renames| !renames.is_empty()));
    }
    let steps = Steps::new(steps);
    for (mined, starts) in mined_commits.iter_mut().zip(starts).filter(|_| !steps.all.is_empty()) {
        mined.pairs.iter_mut().zip(starts).for_each(|(pair, start)| bring_up_to_date(pair, &steps, start));
        // Nothing is left of an edit that only followed a rename.
        mined.pairs.retain(|pair| pair.shape.defect != pair.shape.patch);
    }
    steps.all
}

fn bring_up_to_date(pair: &mut Pair, steps: &Steps, mut start: usize) {
    while let Some(position) = steps.next(&classes_in(pair), start) {
        let key = pair.shape.key();
        if apply(&steps.all[position], pair) {
            pair.first_key.get_or_insert(key);
        }
        start = position + 1;
    }
}

/// One repository's renames, newest first, to tell what a rule used to be called.
pub(crate) struct Past {
    undoing: Steps,
    doing: Steps,
}

impl Past {
    /// Takes what [`follow`] returned.
    pub fn new(renames: &[Renames]) -> Self {
        Self {
            undoing: Steps::new(renames.iter().rev().map(Renames::reversed).collect()),
            doing: Steps::new(renames.iter().rev().cloned().collect()),
        }
    }

    /// The rule as it read before each rename that touched it.
    pub fn versions_of(&self, identity: &Identity) -> Vec<Identity> {
        if self.doing.all.is_empty() {
            return Vec::new();
        }
        let (mut versions, mut identity, mut start) = (Vec::new(), identity.clone(), 0);
        loop {
            let classes = classes_in(&mut identity);
            let next = [&self.undoing, &self.doing].into_iter().filter_map(|all| all.next(&classes, start));
            // Before a step that took one of its names away, that name meant something else.
            match next.min().filter(|&position| !apply(&self.doing.all[position], &mut identity.clone())) {
                Some(position) => start = position + 1,
                None => return versions,
            }
            if apply(&self.undoing.all[start - 1], &mut identity) {
                versions.push(identity.clone());
            }
        }
    }
}
