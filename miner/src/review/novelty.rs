//! Tells new mistakes from old ones that were moved, renamed or reformatted.
//!
//! Each finding on the lines that a change removed excuses one finding like it on the lines that
//! it added, in whichever file that turns up.

use rustc_hash::FxHashMap;

use super::Reviewer;
use super::file::{Hit, Hits};
use super::lines::Touched;
use crate::java::{Kind, Node, Project, Role, source_text};
use crate::repo::FileId;

/// A file as it was, with the lines that the change removed from it.
pub(super) struct Earlier<'a> {
    pub path: &'a str,
    pub id: FileId,
    pub removed: Touched,
}

pub(super) struct Novelty<'a> {
    reviewer: &'a Reviewer,
    key: &'a str,
    project: &'a Project<'a>,
    /// Parsed only once there is something to say.
    pending: Vec<Earlier<'a>>,
    excuses: FxHashMap<(usize, u64), i32>,
}

/// Equal for findings of one template that make the same calls, whatever the variables are called.
fn likeness(hit: &Hit<'_>) -> (usize, u64) {
    let is_call = |leaf: &Node<'_>| leaf.role() == Role::Name && leaf.parent_kind() == Kind::Call;
    let first = hit.found.nodes[0];
    let calls = first.leaves().filter(|_| first.is_expression()).filter(is_call);
    (hit.template, calls.fold(0, |hash, call| hash.rotate_left(7) ^ call.hash()))
}

impl<'a> Novelty<'a> {
    pub fn new(
        reviewer: &'a Reviewer,
        key: &'a str,
        project: &'a Project<'a>,
        earlier: Vec<Earlier<'a>>,
    ) -> Self {
        Self { reviewer, key, project, pending: earlier, excuses: FxHashMap::default() }
    }

    pub fn is_new(&mut self, hit: &Hit<'_>) -> bool {
        for Earlier { path, id, removed } in std::mem::take(&mut self.pending) {
            let Ok(text) = source_text(self.project.read(path, id)) else { continue };
            let tree = removed.parse(text);
            for old in &Hits::new(self.reviewer, self.key, path, &tree, self.project, Some(&removed)).all {
                *self.excuses.entry(likeness(old)).or_default() += 1;
            }
        }
        let excuses = self.excuses.entry(likeness(hit)).or_default();
        *excuses -= 1;
        *excuses < 0
    }
}
