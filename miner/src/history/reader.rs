//! One thread's view of a repository.

use std::cell::RefCell;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;
use gix::diff::tree::{Recorder, State, recorder};
use gix::objs::tree::EntryMode;
use gix::objs::{FindExt, TreeRefIter};
use rustc_hash::FxHashSet;

use super::{CommitId, Repository};
use crate::Error;
use crate::project::{FileId, Folder, Project, is_relevant};

/// Folders are read by recursion.
const MAX_FOLDER_DEPTH: usize = 200;

pub(crate) struct Commit {
    pub id: CommitId,
    /// Those that this clone has: a shallow clone's oldest commits have none.
    pub parents: Vec<CommitId>,
    pub is_root: bool,
    /// The committer's, in seconds since 1970: when the change reached the branch.
    pub time: i64,
    pub author: String,
    pub message: String,
    tree: ObjectId,
}

/// A regular file that was added, modified or deleted.
pub(crate) struct Change {
    pub path: String,
    pub before: Option<FileId>,
    pub after: Option<FileId>,
}

pub(crate) struct Reader<'r> {
    repository: &'r Repository,
    git: gix::Repository,
    shallow: FxHashSet<ObjectId>,
    diff: RefCell<State>,
}

impl<'r> Reader<'r> {
    pub(super) fn new(repository: &'r Repository) -> Self {
        let git = repository.git.to_thread_local();
        let shallow = git.shallow_commits().ok().flatten().map(|ids| ids.iter().copied().collect());
        Self { repository, git, shallow: shallow.unwrap_or_default(), diff: RefCell::default() }
    }

    fn error(&self, what: impl Display, cause: impl Display) -> Error {
        Error::Git { path: self.repository.path.clone(), what: what.to_string(), cause: cause.to_string() }
    }

    pub fn commit(&self, id: CommitId) -> Result<Commit, Error> {
        let mut buffer = Vec::new();
        let commit = self
            .git
            .objects
            .find_commit(&id.0, &mut buffer)
            .map_err(|cause| self.error(format_args!("commit {id}"), cause))?;
        let author =
            commit.author().map(|who| if who.name.is_empty() { who.email } else { who.name }.to_string());
        Ok(Commit {
            id,
            parents: commit.parents().filter(|_| !self.shallow.contains(&id.0)).map(CommitId).collect(),
            is_root: commit.parents.is_empty(),
            time: commit.committer().map_or(0, |who| who.seconds()),
            author: author.unwrap_or_default(),
            message: commit.message.to_string(),
            tree: commit.tree(),
        })
    }

    /// A commit and all its ancestors, oldest first.
    pub fn history(&self, head: CommitId) -> Result<Vec<Commit>, Error> {
        self.history_of([head])
    }

    pub fn history_of(&self, tips: impl IntoIterator<Item = CommitId>) -> Result<Vec<Commit>, Error> {
        let mut seen = FxHashSet::default();
        let tips = tips.into_iter().filter(|tip| seen.insert(*tip));
        let mut commits = tips.map(|tip| self.commit(tip)).collect::<Result<Vec<_>, _>>()?;
        let mut next = 0;
        while let Some(parents) = commits.get(next).map(|commit| commit.parents.clone()) {
            next += 1;
            for parent in parents.into_iter().filter(|&parent| seen.insert(parent)) {
                commits.push(self.commit(parent)?);
            }
        }
        // Reversing first keeps parents ahead of their children within one second.
        commits.reverse();
        commits.sort_by_key(|commit| commit.time);
        Ok(commits)
    }

    /// Where the branch stood just before `time`.
    pub fn last_before(&self, head: CommitId, time: i64) -> Result<Option<CommitId>, Error> {
        let mut next = Some(head);
        while let Some(id) = next {
            let commit = self.commit(id)?;
            if commit.time < time {
                break;
            }
            next = commit.parents.first().copied();
        }
        Ok(next)
    }

    /// Without rename detection, which needs blobs that a partial clone lacks.
    pub fn changes(&self, before: Option<&Commit>, after: &Commit) -> Result<Vec<Change>, Error> {
        let failed =
            |cause: &dyn Display| self.error(format_args!("the files of commit {}", after.id), cause);
        let (mut old, mut new) = (Vec::new(), Vec::new());
        let old = match before {
            Some(before) => {
                self.git.objects.find_tree_iter(&before.tree, &mut old).map_err(|cause| failed(&cause))?
            }
            None => TreeRefIter::from_bytes(&[], self.git.object_hash()),
        };
        let new = self.git.objects.find_tree_iter(&after.tree, &mut new).map_err(|cause| failed(&cause))?;
        let mut found = Recorder::default();
        gix::diff::tree(old, new, &mut *self.diff.borrow_mut(), &self.git.objects, &mut found)
            .map_err(|cause| failed(&cause))?;

        let file = |mode: EntryMode, id: ObjectId| mode.is_blob().then(|| FileId::new(id.as_bytes()));
        let changes = found.records.into_iter().filter_map(|record| {
            let (path, before, after) = match record {
                recorder::Change::Addition { entry_mode, oid, path, .. } => {
                    (path, None, file(entry_mode, oid))
                }
                recorder::Change::Deletion { entry_mode, oid, path, .. } => {
                    (path, file(entry_mode, oid), None)
                }
                recorder::Change::Modification {
                    previous_entry_mode,
                    previous_oid,
                    entry_mode,
                    oid,
                    path,
                } => (path, file(previous_entry_mode, previous_oid), file(entry_mode, oid)),
            };
            (before != after).then(|| Change { path: path.to_string(), before, after })
        });
        Ok(changes.collect())
    }

    fn object_id(&self, id: FileId) -> ObjectId {
        ObjectId::from_bytes_or_panic(id.bytes(self.git.object_hash().len_in_bytes()))
    }

    pub fn file(&self, commit: &Commit, path: &str) -> Option<FileId> {
        let entry = self.git.find_tree(commit.tree).ok()?.lookup_entry(path.split('/')).ok()??;
        entry.mode().is_blob().then(|| FileId::new(entry.oid().as_bytes()))
    }

    /// `None` if the clone lacks the blob.
    pub fn blob(&self, id: FileId) -> Option<Vec<u8>> {
        let mut buffer = Vec::new();
        Some(self.git.objects.find_blob(&self.object_id(id), &mut buffer).ok()?.data.to_vec())
    }

    /// The files as they were at a commit. Nothing is read until it is asked for.
    pub fn project(&self, commit: &Commit) -> Project<'_> {
        let tree = commit.tree;
        Project::new(
            Box::new(move || self.folder(tree, 0)),
            Box::new(|_, id| self.blob(id)),
            &self.repository.memo,
        )
    }

    /// The files of the index, as the next commit would have them.
    pub fn staged(&self, file: Option<&Path>) -> Result<Folder, Error> {
        let file = file.map_or_else(|| self.git.index_path(), Path::to_owned);
        let index = gix::index::File::at_or_default(file, self.git.object_hash(), false, Default::default());
        let index = index.map_err(|cause| self.error("the index", cause))?;
        let mut folder = Folder::default();
        for entry in index.entries() {
            let path = entry.path(&index).to_string();
            if is_relevant(&path) && entry.mode.to_tree_entry_mode().is_some_and(|mode| mode.is_blob()) {
                folder.add_file(&path, FileId::new(entry.id.as_bytes()));
            }
        }
        Ok(folder)
    }

    pub fn root_folder(&self, commit: &Commit) -> Arc<Folder> {
        self.folder(commit.tree, 0)
    }

    /// The files of a folder whose ids are this repository's blobs.
    pub fn project_of(&self, root: Arc<Folder>) -> Project<'_> {
        Project::new(Box::new(move || root.clone()), Box::new(|_, id| self.blob(id)), &self.repository.memo)
    }

    /// An unreadable tree is empty here; diffing it is what reports the damage.
    fn folder(&self, tree: ObjectId, depth: usize) -> Arc<Folder> {
        self.repository.memo.folders.get_or(FileId::new(tree.as_bytes()), || {
            let (mut folder, mut buffer) = (Folder::default(), Vec::new());
            let entries = self.git.objects.find_tree_iter(&tree, &mut buffer).into_iter().flatten().flatten();
            for entry in entries {
                let name = String::from_utf8_lossy(entry.filename);
                if entry.mode.is_tree() && depth < MAX_FOLDER_DEPTH {
                    folder.add_folder(&name, self.folder(entry.oid.to_owned(), depth + 1));
                } else if entry.mode.is_blob() && is_relevant(&name) {
                    folder.add_file(&name, FileId::new(entry.oid.as_bytes()));
                }
            }
            Arc::new(folder)
        })
    }
}
