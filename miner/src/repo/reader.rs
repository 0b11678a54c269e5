//! One thread's view of a repository.

use std::cell::RefCell;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;
use gix::diff::tree::State;
use gix::objs::FindExt;
use rustc_hash::FxHashSet;

use super::{Contents, FileId, Folder, Memo, Repository, is_relevant};
use crate::model::limits::{Excess, MAX_FILE_BYTES};
use crate::model::{CommitId, Error, SkipReason};

/// It bounds a recursion. Deeper folders are read from their trees.
const MAX_REMEMBERED_DEPTH: usize = 50;

pub(crate) struct Commit {
    pub id: CommitId,
    /// Those that this clone has: a shallow clone's oldest commits have none.
    pub parents: Vec<CommitId>,
    pub is_root: bool,
    /// The committer's, in seconds since 1970: when the change reached the branch.
    pub time: i64,
    pub author: String,
    pub message: String,
    pub(super) tree: ObjectId,
}

pub(crate) struct Reader<'r> {
    pub(super) repository: &'r Repository,
    pub(super) git: gix::Repository,
    shallow: FxHashSet<ObjectId>,
    pub(super) diff: RefCell<State>,
}

impl<'r> Reader<'r> {
    pub(super) fn new(repository: &'r Repository) -> Self {
        let git = repository.git.to_thread_local();
        let shallow = git.shallow_commits().ok().flatten().map(|ids| ids.iter().copied().collect());
        Self { repository, git, shallow: shallow.unwrap_or_default(), diff: RefCell::default() }
    }

    pub(super) fn error(&self, what: impl Display, cause: impl Display) -> Error {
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

    fn object_id(&self, id: FileId) -> ObjectId {
        ObjectId::from_bytes_or_panic(id.bytes(self.git.object_hash().len_in_bytes()))
    }

    pub fn file(&self, commit: &Commit, path: &str) -> Result<Option<FileId>, Error> {
        let tree = self.git.find_tree(commit.tree).map_err(|cause| self.error(path, cause))?;
        let entry = tree.lookup_entry(path.split('/')).map_err(|cause| self.error(path, cause))?;
        Ok(entry.filter(|entry| entry.mode().is_blob()).map(|entry| FileId::new(entry.oid().as_bytes())))
    }

    /// From the object's header, so nothing is inflated. `None` if the clone lacks the blob.
    pub fn size(&self, id: FileId) -> Option<u64> {
        self.git.find_header(self.object_id(id)).ok().map(|header| header.size())
    }

    pub fn blob(&self, id: FileId) -> Result<Vec<u8>, SkipReason> {
        if self.size(id).ok_or(SkipReason::MissingBlob)? > MAX_FILE_BYTES {
            return Err(SkipReason::FileTooLarge);
        }
        let mut buffer = Vec::new();
        let blob = self.git.objects.find_blob(&self.object_id(id), &mut buffer);
        blob.map(|blob| blob.data.to_vec()).map_err(|_| SkipReason::MissingBlob)
    }

    /// A function that lists the files of a commit, leaving out any folder that is too large.
    pub fn lister<'a>(&'a self, commit: &Commit) -> Box<dyn Fn() -> Arc<Folder> + 'a> {
        let tree = commit.tree;
        Box::new(move || self.folder(tree))
    }

    pub fn memo(&self) -> &Memo {
        &self.repository.memo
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
        index.tree().into_iter().for_each(|tree| self.remember_subtrees(tree, &folder, 0));
        Ok(folder)
    }

    /// The index knows the tree of each folder in which nothing is staged. So listing `HEAD` afterwards
    /// reads only the trees above the staged files.
    fn remember_subtrees(&self, tree: &gix::index::extension::Tree, folder: &Folder, depth: usize) {
        for (name, inner) in folder.folders().filter(|_| depth < MAX_REMEMBERED_DEPTH) {
            match tree.children.iter().find(|child| child.name.as_slice() == name.as_bytes()) {
                Some(child) if child.num_entries.is_some() => {
                    self.memo().folders.get_or(FileId::new(child.id.as_bytes()), || Arc::clone(inner));
                }
                Some(child) => self.remember_subtrees(child, inner, depth + 1),
                None => {}
            }
        }
    }

    pub fn root_folder(&self, commit: &Commit) -> Result<Arc<Folder>, Excess> {
        Some(self.folder(commit.tree)).filter(|root| !root.is_cut).ok_or(Excess::Entries)
    }
}

impl Contents for Reader<'_> {
    fn size(&self, _: &str, id: FileId) -> Option<u64> {
        self.size(id)
    }

    fn read(&self, _: &str, id: FileId) -> Result<Vec<u8>, SkipReason> {
        self.blob(id)
    }
}
