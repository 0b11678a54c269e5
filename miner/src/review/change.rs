//! Reviews the files of a change. It keeps their ids, and reads each again when it needs the text.

use std::cell::OnceCell;

use super::file::{Hit, Hits};
use super::lines::Touched;
use super::novelty;
use super::{Places, Review, Reviewer};
use crate::java::{Project, source_text};
use crate::model::SkipReason;
use crate::model::limits::{self, Excess};
use crate::repo::{Change, FileId, is_own_java};

/// The Java files that differ between two versions of a project.
pub(super) struct Comparison<'a> {
    pub before: &'a Project<'a>,
    pub after: &'a Project<'a>,
    pub changes: Vec<Change>,
}

impl<'a> Comparison<'a> {
    pub fn new(before: &'a Project<'a>, after: &'a Project<'a>, mut changes: Vec<Change>) -> Self {
        changes.retain(|change| is_own_java(&change.path));
        Self { before, after, changes }
    }

    /// For projects that need not be commits. A file on disk has no id that tells its content.
    pub fn by_content(before: &'a Project<'a>, after: &'a Project<'a>) -> Result<Self, Excess> {
        let mut earlier = rustc_hash::FxHashMap::from_iter(before.java_files(""));
        let changed = |(path, id)| Change { before: earlier.remove(&path), after: Some(id), path };
        let mut changes = Vec::from_iter(after.java_files("").into_iter().map(changed));
        changes.extend(earlier.into_iter().map(|(path, id)| Change { path, before: Some(id), after: None }));
        let sizes = |Change { path, before: old, after: new }: &Change| {
            [old.and_then(|id| before.size(path, id)), new.and_then(|id| after.size(path, id))]
        };
        changes.retain(|change| {
            let (Some(old), Some(new)) = (change.before, change.after) else { return true };
            let differs = || before.read(&change.path, old) != after.read(&change.path, new);
            old != new
                && is_own_java(&change.path)
                && (matches!(sizes(change), [a, b] if a != b) || differs())
        });
        let comparison = Self::new(before, after, changes);
        limits::check_change(comparison.changes.len(), comparison.changes.iter().flat_map(sizes))?;
        Ok(comparison)
    }

    /// A file before and after. One that does not exist is empty.
    pub fn texts(&self, change: &Change) -> Result<[String; 2], SkipReason> {
        let read = |project: &Project<'_>, id: Option<FileId>| {
            id.map_or(Ok(String::new()), |id| source_text(project.read(&change.path, id)))
        };
        let new = read(self.after, change.after)?;
        Ok([read(self.before, change.before)?, new])
    }
}

impl Reviewer {
    pub(super) fn review_changes(
        &self,
        key: &str,
        comparison: &Comparison<'_>,
        only: &dyn Fn(&str) -> bool,
        places: Places,
    ) -> Review {
        let (mut review, tally) = (Review::default(), comparison.tally());
        let (mut earlier, mut later) = (Vec::new(), Vec::new());
        for change in &comparison.changes {
            let path = change.path.as_str();
            let Some([old, new]) = review.readable(path, comparison.texts(change)) else { continue };
            if only(path) {
                review.suggestions.extend(self.alarms(key, (path, &old, &new), Some(&tally)));
            }
            let (removed, added) = match Touched::between(&old, &new) {
                Ok(touched) => touched,
                Err(excess) => {
                    review.warnings.push(format!("{path} {excess}, and was not reviewed"));
                    continue;
                }
            };
            if only(path) && added.hunks(&new).any(|line| self.index.may_match(line)) {
                later.push((change, added));
            }
            if removed.hunks(&old).any(|line| self.index.may_match(line)) {
                earlier.push((change, removed));
            }
        }
        later.sort_by_key(|(change, _)| &change.path);
        // Old code excuses a finding even if the template could not have been shown then.
        let unconfined = self.sharing_index(None);
        // The old files are parsed only once there is something to say.
        let excused = OnceCell::new();
        for (change, added) in &later {
            let Some([old, new]) = review.readable(&change.path, comparison.texts(change)) else { continue };
            let tree = added.parse(new);
            let hits = Hits::new(self, key, &change.path, &tree, comparison.after, Some(added));
            let is_old = |hit: &Hit<'_>| {
                let excused = excused
                    .get_or_init(|| novelty::excused([&unconfined, self], key, comparison, &earlier, &later));
                excused.contains(&novelty::place(&change.path, hit))
            };
            let is_new = |hit: &_| !is_old(hit) && !hits.is_authors_choice(hit, &old);
            let found = hits.suggestions(is_new, (places == Places::First).then_some(&review.suggestions));
            review.suggestions.extend(found);
            review.warnings.extend(hits.warnings());
        }
        self.detect_in_change(key, comparison, only, &mut review);
        review.is_incomplete |= comparison.before.is_incomplete() || comparison.after.is_incomplete();
        let files =
            comparison.changes.iter().filter_map(|change| Some((change.path.as_str(), change.after?)));
        self.finish(key, review, comparison.after, files)
    }
}
