//! Counts the usages of one repository as it stands.

use std::collections::BTreeMap;

use crate::java::{self, FileCache, Inquiry, Unit};
use crate::learn::pair::{self, Usage};
use crate::repo::Snapshot;

/// In how many files each usage is seen. Several calls in one file are one author's choice.
pub(crate) type Usages = BTreeMap<Usage, u32>;

/// `on_file` is called for each file that is read. Also says whether every file could be.
pub(crate) fn survey(
    snapshot: &Snapshot,
    file_cache: &mut FileCache<Usage>,
    on_file: &(dyn Fn() + Sync),
) -> (Usages, bool) {
    let is_whole = file_cache.ask(snapshot, &[0], |path| !java::is_test_path(path), &file, on_file);
    let mut usages = Usages::new();
    file_cache.answers().for_each(|(.., usage)| *usages.entry(usage.clone()).or_default() += 1);
    (usages, is_whole)
}

fn file(Inquiry { project, text, .. }: Inquiry<'_>) -> Vec<(usize, Usage)> {
    let tree = java::parse_file(text, |_| true);
    let unit = Unit::new(&tree, project);
    let calls = (tree.root().descendants()).filter(|node| {
        node.kind().is_invocation() && node.member().is_some_and(|member| !member.is_broken())
    });
    let mut usages: Vec<_> =
        calls.flat_map(|call| pair::usages(&unit, call)).map(|usage| (0, usage)).collect();
    usages.sort();
    usages.dedup();
    usages
}
