//! Reads a commit's tree as a [`Folder`], each distinct subtree once.

use std::sync::Arc;

use gix::ObjectId;
use gix::objs::FindExt;
use rustc_hash::FxHashMap;

use super::changes::Trees;
use super::{FileId, Folder, Memo, Reader, is_relevant};

/// Folders are read by recursion.
const MAX_FOLDER_DEPTH: usize = 200;

struct Listing<'a> {
    trees: Trees<'a>,
    memo: &'a Memo,
    /// The memo may forget a subtree before its next occurrence, and never holds a damaged one.
    seen: FxHashMap<ObjectId, Arc<Folder>>,
}

impl Reader<'_> {
    /// What cannot be read or is too large is left out, and the folder says so.
    pub(super) fn folder(&self, tree: ObjectId) -> Arc<Folder> {
        let mut listing =
            Listing { trees: Trees::new(self), memo: &self.repository.memo, seen: FxHashMap::default() };
        let root = listing.folder(tree, 0);
        if listing.trees.is_spent() { Arc::new(Folder::too_large()) } else { root }
    }
}

impl Listing<'_> {
    fn folder(&mut self, tree: ObjectId, depth: usize) -> Arc<Folder> {
        if let Some(known) = self.seen.get(&tree) {
            return Arc::clone(known);
        }
        let memo = self.memo;
        let read = memo.folders.try_get_or(FileId::new(tree.as_bytes()), || {
            let folder = Arc::new(self.read(tree, depth));
            if folder.is_damaged { Err(folder) } else { Ok(folder) }
        });
        let (Ok(folder) | Err(folder)) = read;
        self.seen.insert(tree, Arc::clone(&folder));
        folder
    }

    fn read(&mut self, tree: ObjectId, depth: usize) -> Folder {
        let (mut folder, mut buffer) = (Folder::default(), Vec::new());
        let entries = self.trees.find_tree_iter(&tree, &mut buffer);
        folder.is_damaged = entries.is_err();
        for entry in entries.into_iter().flatten() {
            let Some(entry) = entry.ok().filter(|_| !self.trees.is_spent()) else {
                folder.is_damaged = true;
                break;
            };
            let name = String::from_utf8_lossy(entry.filename);
            if entry.mode.is_tree() && depth < MAX_FOLDER_DEPTH {
                folder.add_folder(&name, self.folder(entry.oid.to_owned(), depth + 1));
            } else if entry.mode.is_blob() && is_relevant(&name) && !name.contains('/') {
                folder.add_file(&name, FileId::new(entry.oid.as_bytes()));
            }
            if folder.is_past_limits() {
                return Folder::too_large();
            }
        }
        folder
    }
}
