//! Carries names along one repository's renames: pairs to the present, and rules into the past.

use rustc_hash::FxHashMap;

use super::find::key;
use super::steps::{Steps, apply, classes_in};
use super::{Renames, lasting};
use crate::java::Project;
use crate::learn::generalize::Identity;
use crate::learn::pair::{MinedCommit, Pair};

/// Gives each pair today's names, and returns the renames. Both are oldest first.
///
/// A pair follows the renames from its own commit on, so a class that later takes an old name
/// keeps its own fixes.
pub(crate) fn follow(mined_commits: &mut [MinedCommit], today: &Project<'_>) -> Vec<Renames> {
    let mut namings = Vec::from_iter(mined_commits.iter_mut().map(|mined| std::mem::take(&mut mined.naming)));
    lasting::retain(&mut namings, today);
    // The names that no class has at the moment, each with the step that took it away.
    let mut vacant: FxHashMap<u64, usize> = FxHashMap::default();
    let (mut steps, mut starts) = (Vec::new(), Vec::new());
    for (mined, mut naming) in mined_commits.iter_mut().zip(namings) {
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
        for (pair, start) in mined.pairs.iter_mut().zip(starts) {
            let key = pair.shape.key();
            pair.first_key = steps.apply_from(start, pair).then_some(key);
        }
        // Nothing is left of an edit that only followed a rename.
        mined.pairs.retain(|pair| pair.shape.defect != pair.shape.patch);
    }
    steps.all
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
