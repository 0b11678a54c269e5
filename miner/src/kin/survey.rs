//! Counts the habits of one repository as it stands.

use std::collections::BTreeMap;

use crate::Snapshot;
use crate::java::{self, Unit};
use crate::pair::{self, Habit};
use crate::project::{Inquiry, Ledger};

/// In how many files each habit is seen. Several calls in one file are one author's choice.
pub(crate) type Habits = BTreeMap<Habit, u32>;

/// `on_file` is called for each file that is read. Also says whether every file could be.
pub(crate) fn survey(
    snapshot: &Snapshot,
    ledger: &mut Ledger<Habit>,
    on_file: &(dyn Fn() + Sync),
) -> (Habits, bool) {
    let is_whole = ledger.ask(snapshot, &[0], |path| !java::is_test_path(path), &file, on_file);
    let mut habits = Habits::new();
    ledger.answers().for_each(|(.., habit)| *habits.entry(habit.clone()).or_default() += 1);
    (habits, is_whole)
}

fn file(Inquiry { project, text, .. }: Inquiry<'_>) -> Vec<(usize, Habit)> {
    let tree = java::parse_file(text, |_| true);
    let unit = Unit::new(&tree, project);
    let calls = (tree.root().descendants()).filter(|node| {
        node.kind().is_invocation() && node.member().is_some_and(|member| !member.is_broken())
    });
    let mut habits: Vec<_> =
        calls.flat_map(|call| pair::habits(&unit, call)).map(|habit| (0, habit)).collect();
    habits.sort();
    habits.dedup();
    habits
}
