//! Tells new mistakes from old ones that were moved, renamed or reformatted.
//!
//! Each finding in the earlier versions of the changed files excuses one finding like it in the
//! later versions, in whichever file that turns up.

use rustc_hash::FxHashMap;

use super::Reviewer;
use super::file::{Finding, Findings};
use crate::history::Change;
use crate::java::{self, Kind, Role};
use crate::project::{Project, is_own_java, source_text};

pub(super) struct Novelty<'a> {
    reviewer: &'a Reviewer,
    key: &'a str,
    changes: &'a [Change],
    before: &'a Project<'a>,
    /// The earlier versions are parsed only once there is something to say.
    is_counted: bool,
    excuses: FxHashMap<(usize, u64), i32>,
}

/// Equal for findings of one template that make the same calls, whatever the variables are called.
fn likeness(finding: &Finding<'_>) -> (usize, u64) {
    let is_telling = |leaf: &java::Node<'_>| leaf.role() == Role::Name && leaf.parent_kind() == Kind::Call;
    let first = finding.found.nodes[0];
    let calls = first.leaves().filter(|_| first.is_expression()).filter(is_telling);
    (finding.template, calls.fold(0, |hash, call| hash.rotate_left(7) ^ call.hash()))
}

impl<'a> Novelty<'a> {
    pub fn new(reviewer: &'a Reviewer, key: &'a str, changes: &'a [Change], before: &'a Project<'a>) -> Self {
        Self { reviewer, key, changes, before, is_counted: false, excuses: FxHashMap::default() }
    }

    /// Findings on lines that were not touched use up their own excuses.
    pub fn note_unchanged(&mut self, file: &Findings<'_, '_>) {
        for finding in file.all.iter().filter(|finding| !finding.is_added) {
            *self.excuses.entry(likeness(finding)).or_default() -= 1;
        }
    }

    pub fn is_new(&mut self, finding: &Finding<'_>) -> bool {
        if !std::mem::replace(&mut self.is_counted, true) {
            self.count_earlier();
        }
        let excuses = self.excuses.entry(likeness(finding)).or_default();
        *excuses -= 1;
        *excuses < 0
    }

    fn count_earlier(&mut self) {
        for change in self.changes.iter().filter(|change| is_own_java(&change.path)) {
            let Some(Ok(text)) = change.before.map(|id| source_text(self.before.read(&change.path, id)))
            else {
                continue;
            };
            let tree = java::parse(text);
            for finding in &Findings::new(self.reviewer, self.key, &change.path, &tree, self.before, None).all
            {
                *self.excuses.entry(likeness(finding)).or_default() += 1;
            }
        }
    }
}
