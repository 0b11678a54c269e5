//! A series of renames, indexed so that a name meets only those that concern it.

use rustc_hash::FxHashMap;

use super::find::key;
use super::spell::Named;
use super::{Renames, top_level};

/// Renames in the order in which they apply.
pub(super) struct Steps {
    pub all: Vec<Renames>,
    /// The positions of those that concern a top-level class, by its key.
    by_class: FxHashMap<u64, Vec<usize>>,
}

impl Steps {
    pub fn new(all: Vec<Renames>) -> Self {
        let mut by_class: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (position, step) in all.iter().enumerate() {
            step.subjects().for_each(|class| by_class.entry(key(class)).or_default().push(position));
        }
        Self { all, by_class }
    }

    /// The first position from `start` on that concerns any of the classes.
    pub fn next(&self, classes: &[u64], start: usize) -> Option<usize> {
        let positions = classes.iter().filter_map(|class| self.by_class.get(class));
        positions.filter_map(|all| all.get(all.partition_point(|&position| position < start))).min().copied()
    }

    /// Applies those from `start` on, and says whether anything changed.
    pub fn apply_from(&self, mut start: usize, named: &mut impl Named) -> bool {
        let mut has_changed = false;
        while let Some(position) = self.next(&classes_in(named), start) {
            has_changed |= apply(&self.all[position], named);
            start = position + 1;
        }
        has_changed
    }
}

pub(super) fn classes_in(named: &mut impl Named) -> Vec<u64> {
    let mut classes = Vec::new();
    named.respell(&mut |name, _| {
        classes.push(key(top_level(name)));
        None
    });
    classes
}

/// Says whether anything changed.
pub(super) fn apply(step: &Renames, named: &mut impl Named) -> bool {
    let mut has_changed = false;
    named.respell(&mut |name, may_be_method| {
        step.new_name(name, may_be_method).inspect(|_| has_changed = true)
    });
    has_changed
}
