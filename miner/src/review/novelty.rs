//! Tells new mistakes from old ones that were moved, renamed or reformatted.
//!
//! Each finding on the lines that a change removed excuses one finding like it on the lines that
//! it added, in whichever file that turns up. The closest pairs are made first, so that what is left
//! over is the new code and not the old.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::Reviewer;
use super::change::Comparison;
use super::file::{Hit, Hits};
use super::lines::Touched;
use crate::java::{Kind, Node, Project, Role, source_text};
use crate::repo::{Change, FileId};

/// A changed file, with the lines that it lost or those that it gained.
pub(super) type Edited<'a> = (&'a Change, Touched);

/// A path, a template and an offset.
type Place<'a> = (&'a str, usize, usize);

const DEGREES: usize = 7;

pub(super) fn place<'a>(path: &'a str, hit: &Hit<'_>) -> Place<'a> {
    (path, hit.template, hit.found.range().start)
}

/// From the closest likeness to the loosest. That one is equal for findings of one template that make
/// the same calls, whatever the variables are called.
fn likenesses(path: &str, hit: &Hit<'_>) -> [[u64; 5]; DEGREES] {
    let is_call = |leaf: &Node<'_>| leaf.role() == Role::Name && leaf.parent_kind() == Kind::Call;
    let first = hit.found.nodes[0];
    let calls = first.leaves().filter(|_| first.is_expression()).filter(is_call);
    let calls = calls.fold(0, |hash: u64, call| hash.rotate_left(7) ^ call.hash());
    let [file, member] = [path, first.member().map_or("", Node::name)].map(|name| xxh3_64(name.as_bytes()));
    let statement = std::iter::once(first).chain(first.ancestors()).find(|outer| outer.kind().is_statement());
    let (code, statement) = (first.hash(), statement.unwrap_or(first).hash());
    [
        [file, member, statement],
        [0, member, statement],
        [0, member, code],
        [0, 0, statement],
        [file, member, 0],
        [0, 0, code],
        [0, 0, 0],
    ]
    .map(|[file, member, code]| [hit.template as u64, calls, file, member, code])
}

fn findings<'a>(
    reviewer: &Reviewer,
    key: &str,
    project: &Project<'_>,
    files: &[Edited<'a>],
    version: fn(&Change) -> Option<FileId>,
) -> Vec<(Place<'a>, [[u64; 5]; DEGREES])> {
    let mut all = Vec::new();
    for &(change, ref touched) in files {
        let (path, Some(id)) = (change.path.as_str(), version(change)) else { continue };
        let Ok(text) = source_text(project.read(path, id)) else { continue };
        let tree = touched.parse(text);
        let hits = Hits::new(reviewer, key, path, &tree, project, Some(touched));
        all.extend(hits.all.iter().map(|hit| (place(path, hit), likenesses(path, hit))));
    }
    all
}

/// The findings on added lines that are not new. The reviewers are for the old code and for the new.
pub(super) fn excused<'a>(
    reviewers: [&Reviewer; 2],
    key: &str,
    comparison: &Comparison<'_>,
    removed: &[Edited<'a>],
    added: &[Edited<'a>],
) -> FxHashSet<Place<'a>> {
    let mut excused = FxHashSet::default();
    let mut old = findings(reviewers[0], key, comparison.before, removed, |change| change.before);
    if old.is_empty() {
        return excused;
    }
    let mut new = findings(reviewers[1], key, comparison.after, added, |change| change.after);
    for degree in 0..DEGREES {
        let mut unpaired = FxHashMap::<_, Vec<_>>::default();
        old.into_iter().for_each(|each| unpaired.entry(each.1[degree]).or_default().push(each));
        new.retain(|(place, likenesses)| {
            let is_old = unpaired.get_mut(&likenesses[degree]).and_then(Vec::pop).is_some();
            excused.extend(is_old.then_some(*place));
            !is_old
        });
        old = unpaired.into_values().flatten().collect();
    }
    excused
}
