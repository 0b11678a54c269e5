//! Finds the detectors' findings that a bug fix removed. Each is evidence for its detector.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::detect::detectors::{self, Detection};
use crate::java::{self, Node, Outline, Project, Unit, is_test_path, source_text};
use crate::model::{Error, SkipReason};
use crate::repo::{Commit, Reader, is_own_java};

// A larger fix rewrites code, and removes findings by the way. Tests do not count.
pub(super) const MAX_FILES: usize = 3;
pub(super) const MAX_LINES: u32 = 40;

/// One finding that a commit removed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Mend {
    pub detector: SmolStr,
    /// The same in a cherry-pick.
    pub site: u64,
    /// In the earlier version of its file.
    pub offset: usize,
}

pub(super) fn in_commit(reader: &Reader<'_>, commit: &Commit) -> Result<Vec<Mend>, SkipReason> {
    let unreadable = |_: Error| SkipReason::UnreadableCommit;
    let [parent] = commit.parents[..] else { return Ok(Vec::new()) };
    let parent = reader.commit(parent).map_err(unreadable)?;
    let (projects, mut mends) = ([reader.project(&parent), reader.project(commit)], Vec::new());
    for change in reader.changes(Some(&parent), commit).map_err(unreadable)? {
        let is_shipped = is_own_java(&change.path) && !is_test_path(&change.path);
        let text = |id: Option<_>| source_text(reader.blob(id.filter(|_| is_shipped)?)).ok();
        if let (Some(before), Some(after)) = (text(change.before), text(change.after)) {
            mends.extend(in_file(&change.path, [&before, &after], &projects));
        }
    }
    if projects.iter().any(Project::is_incomplete) {
        return Err(SkipReason::MissingBlob);
    }
    mends.retain(|_| !projects.iter().any(Project::is_unlisted));
    Ok(mends)
}

/// Deleting a method, suppressing a finding or rewording it mends nothing.
pub(crate) fn in_file(path: &str, texts: [&str; 2], projects: &[Project<'_>; 2]) -> Vec<Mend> {
    let [before, after] = texts.map(Outline::new);
    let (removed, added) = (changed(&before, &after), changed(&after, &before));
    if removed.is_empty() || added.is_empty() {
        return Vec::new();
    }
    let old_tree = java::parse_file(texts[0].to_owned(), |_| true);
    let old_unit = Unit::new(&old_tree, &projects[0]);
    let old = detectors::detect(&old_unit, &Vec::from_iter(detectors::all()), &|at| overlaps(at, &removed));
    if old.is_empty() {
        return Vec::new();
    }

    let speaking = detectors::all().filter(|each| old.iter().any(|found| found.detector.id == each.id));
    let new_tree = java::parse_file(texts[1].to_owned(), |_| true);
    let new_unit = Unit::new(&new_tree, &projects[1]);
    let new = detectors::detect(&new_unit, &Vec::from_iter(speaking), &|at| overlaps(at, &added));
    let rewritten = Vec::from_iter(added.iter().filter_map(|range| new_tree.member_at(range.start)));
    let survives = |member: Node<'_>| {
        !overlaps(member, &removed)
            || rewritten.iter().any(|now| now.name() == member.name() && !now.is_broken())
    };
    let count = |all: &[Detection<'_>], id| all.iter().filter(|each| each.detector.id == id).count();
    let mut mends = Vec::<Mend>::new();
    for gone in old.iter().filter(|each| each.counts_in_calibration() && each.member.is_none_or(survives)) {
        let (id, site) = (gone.detector.id, gone.site(path));
        let credited = mends.iter().filter(|mend| mend.detector == id).count();
        if count(&new, id) + credited < count(&old, id) && new.iter().all(|kept| kept.site(path) != site) {
            mends.push(Mend { detector: id.into(), site, offset: gone.finding.range.start });
        }
    }
    mends
}

/// Where the members are that the other file does not have, token for token.
fn changed(file: &Outline<'_>, other: &Outline<'_>) -> Vec<Range<usize>> {
    file.absent_from(other).into_iter().map(|item| file.range(item)).collect()
}

fn overlaps(member: Node<'_>, ranges: &[Range<usize>]) -> bool {
    ranges.iter().any(|range| range.start < member.range().end && member.range().start < range.end)
}
