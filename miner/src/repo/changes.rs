//! Compares the trees of two commits, and gives up once they pass the limits.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use gix::ObjectId;
use gix::bstr::BStr;
use gix::diff::tree::{Recorder, Visit, recorder, visit};
use gix::objs::tree::EntryMode;
use gix::objs::{Data, Find, FindExt, Kind, TreeRefIter};
use rustc_hash::FxHashMap;

use super::{Commit, FileId, Reader, is_own_java};
use crate::model::Error;
use crate::model::limits::{self, Excess, MAX_ENTRIES, MAX_PATH_BYTES, MAX_TREE_BYTES};

/// A regular file that was added, modified or deleted.
pub(crate) struct Change {
    pub path: String,
    pub before: Option<FileId>,
    pub after: Option<FileId>,
}

impl Reader<'_> {
    /// Without rename detection, which needs blobs that a partial clone lacks.
    pub fn changes(&self, before: Option<&Commit>, after: &Commit) -> Result<Vec<Change>, Error> {
        let (trees, mut found) = (Trees::new(self), Entries::default());
        let mut compare = || {
            let (mut old, mut new) = (Vec::new(), Vec::new());
            let old = match before {
                Some(before) => {
                    trees.find_tree_iter(&before.tree, &mut old).map_err(|cause| cause.to_string())?
                }
                None => TreeRefIter::from_bytes(&[], self.git.object_hash()),
            };
            let new = trees.find_tree_iter(&after.tree, &mut new).map_err(|cause| cause.to_string())?;
            gix::diff::tree(old, new, &mut *self.diff.borrow_mut(), &trees, &mut found)
                .map_err(|cause| cause.to_string())
        };
        let compared = compare();
        if trees.is_spent() || found.is_spent() {
            return Err(Excess::ChangedEntries.into());
        }
        compared.map_err(|cause| self.error(format_args!("the files of commit {}", after.id), cause))?;

        let changes = Vec::from_iter(found.recorder.records.into_iter().filter_map(change));
        let java = changes.iter().filter(|change| is_own_java(&change.path));
        let versions = java.clone().flat_map(|change| [change.before, change.after]);
        limits::check_change(java.count(), versions.map(|id| self.size(id?)))?;
        Ok(changes)
    }
}

fn change(record: recorder::Change) -> Option<Change> {
    let file = |mode: EntryMode, id: ObjectId| mode.is_blob().then(|| FileId::new(id.as_bytes()));
    let (path, before, after) = match record {
        recorder::Change::Addition { entry_mode, oid, path, .. } => (path, None, file(entry_mode, oid)),
        recorder::Change::Deletion { entry_mode, oid, path, .. } => (path, file(entry_mode, oid), None),
        recorder::Change::Modification { previous_entry_mode, previous_oid, entry_mode, oid, path } => {
            (path, file(previous_entry_mode, previous_oid), file(entry_mode, oid))
        }
    };
    (before != after).then(|| Change { path: path.to_string(), before, after })
}

/// Gives tree objects until [`MAX_TREE_BYTES`] of them have been read, and then none.
pub(super) struct Trees<'a> {
    git: &'a gix::Repository,
    bytes: Cell<u64>,
    /// A subtree that occurs a hundred thousand times is inflated once.
    known: RefCell<FxHashMap<ObjectId, Vec<u8>>>,
}

impl<'a> Trees<'a> {
    pub fn new(reader: &'a Reader<'_>) -> Self {
        Self { git: &reader.git, bytes: Cell::new(0), known: RefCell::default() }
    }

    pub fn is_spent(&self) -> bool {
        self.bytes.get() > MAX_TREE_BYTES
    }
}

impl Find for Trees<'_> {
    fn try_find<'b>(&self, id: &gix::oid, buffer: &'b mut Vec<u8>) -> gix::Result<Option<Data<'b>>> {
        if self.is_spent() {
            return Ok(None);
        }
        let mut known = self.known.borrow_mut();
        let found = match known.get(id) {
            Some(tree) => {
                buffer.clone_from(tree);
                Ok(Some(Data { kind: Kind::Tree, object_hash: id.kind(), data: buffer }))
            }
            None => self.git.objects.try_find(id, buffer).inspect(|found| {
                let tree = found
                    .as_ref()
                    .filter(|tree| tree.kind.is_tree() && tree.data.len() as u64 <= MAX_TREE_BYTES);
                known.extend(tree.map(|tree| (id.to_owned(), tree.data.to_vec())));
            }),
        };
        let size = match &found {
            Ok(found) => found.as_ref().map_or(0, |tree| tree.data.len() as u64),
            // One that is too large to inflate is not damaged.
            Err(_) => self.git.find_header(id).map_or(0, |header| header.size()),
        };
        self.bytes.set(self.bytes.get().saturating_add(size));
        if self.is_spent() { Ok(None) } else { found }
    }
}

/// Records the entries that differ, until there are too many.
#[derive(Default)]
struct Entries {
    recorder: Recorder,
    path_bytes: u64,
}

impl Entries {
    fn is_spent(&self) -> bool {
        self.recorder.records.len() as u64 > MAX_ENTRIES || self.path_bytes > MAX_PATH_BYTES
    }
}

impl Visit for Entries {
    fn pop_front_tracked_path_and_set_current(&mut self) {
        self.recorder.pop_front_tracked_path_and_set_current();
    }

    fn push_back_tracked_path_component(&mut self, component: &BStr) {
        self.recorder.push_back_tracked_path_component(component);
    }

    fn push_path_component(&mut self, component: &BStr) {
        self.recorder.push_path_component(component);
    }

    fn pop_path_component(&mut self) {
        self.recorder.pop_path_component();
    }

    fn visit(&mut self, change: visit::Change) -> visit::Action {
        self.path_bytes += self.recorder.path().len() as u64;
        if self.is_spent() { ControlFlow::Break(()) } else { self.recorder.visit(change) }
    }
}
