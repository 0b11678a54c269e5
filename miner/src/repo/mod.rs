//! Commits, trees and blobs. This is the miner's only user of gix.

mod changes;
mod encoding;
mod folder;
mod links;
mod listing;
mod memo;
mod paths;
mod reader;
mod recognize;
mod snapshot;
mod source;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use changes::Change;
pub use encoding::decode;
pub(crate) use encoding::{encode, encoding_of};
pub(crate) use folder::{Contents, FileId, Folder};
pub(crate) use memo::{Memo, Recent};
pub(crate) use paths::{BUILD_FILES, file_name, is_own_java, is_relevant};
pub(crate) use reader::{Commit, Reader};
pub use snapshot::Snapshot;
pub use source::Source;

use crate::model::limits::MAX_OBJECT_BYTES;
use crate::model::{CommitId, Error};

/// A checkout or a bare repository, which is only ever read.
#[derive(Clone)]
pub struct Repository {
    git: gix::ThreadSafeRepository,
    path: PathBuf,
    memo: Arc<Memo>,
}

/// What a repository is recognized by, whatever its folder is called.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Identity {
    /// Sorted. A shallow clone has none.
    pub roots: Vec<String>,
    /// Host and path of the `origin` remote, without credentials.
    pub origin: Option<String>,
}

impl Repository {
    /// Opens the repository at exactly this path.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if !path.exists() {
            return Err(Error::MissingPath(path.to_owned()));
        }
        let options = gix::open::Options::isolated()
            .config_overrides([format!("gitoxide.objects.allocLimit={MAX_OBJECT_BYTES}")]);
        let git = gix::ThreadSafeRepository::open_opts(path, options).map_err(|cause| {
            match path.join(".git").exists() || path.join("objects").is_dir() && path.join("HEAD").is_file() {
                true => Error::Git {
                    path: path.to_owned(),
                    what: "the repository".to_owned(),
                    cause: cause.to_string(),
                },
                false => Error::NotARepository(path.to_owned()),
            }
        })?;
        Ok(Self { git, path: path.to_owned(), memo: Arc::default() })
    }

    /// The repository as it now is on disk, with what this has found out about its files, which
    /// makes a further review quicker.
    pub fn reopen(&self) -> Result<Self, Error> {
        Ok(Self { memo: Arc::clone(&self.memo), ..Self::open(&self.path)? })
    }

    /// The commit that a branch, tag, id or other revision names.
    pub fn resolve(&self, revision: &str) -> Result<CommitId, Error> {
        let git = self.git.to_thread_local();
        let commit =
            git.rev_parse_single(revision).ok().and_then(|id| id.object().ok()?.peel_to_commit().ok());
        commit.map(|commit| CommitId(commit.id)).ok_or_else(|| {
            match git.head().is_ok_and(|head| head.is_unborn()) && revision == "HEAD" {
                true => Error::EmptyRepository(self.path.clone()),
                false => Error::UnknownRevision { path: self.path.clone(), revision: revision.to_owned() },
            }
        })
    }

    /// The commit from which a pull request's diff runs.
    pub fn merge_base(&self, a: CommitId, b: CommitId) -> Result<CommitId, Error> {
        let git = self.git.to_thread_local();
        let base: Option<gix::Id<'_>> =
            git.merge_base(a.0, b.0).ok().into_iter().flat_map(Option::from).next();
        base.map(|id| CommitId(id.detach())).ok_or(Error::NoMergeBase(a, b))
    }

    /// The content of a regular file at a commit; `None` if there is none, the clone lacks it, or it
    /// is over 2 MiB. [`Self::read_followed`] tells those apart.
    pub fn read(&self, commit: CommitId, path: &str) -> Option<Vec<u8>> {
        let reader = self.reader();
        reader.blob(reader.file(&reader.commit(commit).ok()?, path).ok()??).ok()
    }

    /// The paths of the regular files in one folder of a commit, in order.
    pub fn list(&self, commit: CommitId, folder: &str) -> Vec<String> {
        let git = self.git.to_thread_local();
        let tree = || {
            let entry =
                git.find_commit(commit.0).ok()?.tree().ok()?.lookup_entry(folder.split('/')).ok()??;
            entry.object().ok()?.try_into_tree().ok()
        };
        let tree = tree();
        let files = tree.iter().flat_map(|tree| tree.iter().flatten()).filter(|entry| entry.mode().is_blob());
        files.map(|entry| format!("{folder}/{}", entry.filename())).collect()
    }

    /// When each commit that a commit descends from was made, itself too, oldest first.
    pub fn times(&self, head: CommitId) -> Result<Vec<jiff::Timestamp>, Error> {
        let history = self.reader().history(head)?;
        Ok(history.iter().filter_map(|commit| jiff::Timestamp::from_second(commit.time).ok()).collect())
    }

    /// Each local and remote branch with its commit, by name.
    pub fn branches(&self) -> Vec<(String, CommitId)> {
        let mut branches = [self.references("refs/heads/"), self.references("refs/remotes/")].concat();
        branches.retain(|(name, _)| !name.ends_with("/HEAD"));
        branches
    }

    /// The paths in the index.
    pub fn tracked(&self) -> Vec<String> {
        let Ok(index) = self.git.to_thread_local().index_or_empty() else { return Vec::new() };
        index.entries().iter().map(|entry| entry.path(&index).to_string()).collect()
    }

    pub(crate) fn tags(&self) -> Vec<(String, CommitId)> {
        self.references("refs/tags/")
    }

    /// Those that lead to no commit of this clone are left out.
    fn references(&self, prefix: &str) -> Vec<(String, CommitId)> {
        let git = self.git.to_thread_local();
        let Ok(all) = git.references() else { return Vec::new() };
        let tip = |mut reference: gix::Reference<'_>| {
            let name = reference.name().as_bstr().to_string().strip_prefix(prefix)?.to_owned();
            Some((name, CommitId(reference.peel_to_commit().ok()?.id)))
        };
        all.prefixed(prefix).into_iter().flatten().flatten().filter_map(tip).collect()
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether its history is cut off.
    pub fn is_shallow(&self) -> bool {
        self.git.to_thread_local().is_shallow().unwrap_or(false)
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader::new(self)
    }

    pub(crate) fn origin(&self) -> Option<String> {
        let git = self.git.to_thread_local();
        let configured = git.config_snapshot().string("remote.origin.url")?.to_string();
        let url = gix::url::parse(configured.as_str()).ok()?;
        let path = url.path.to_string();
        let path = path.trim_matches('/');
        Some(format!("{}/{}", url.host()?, path.strip_suffix(".git").unwrap_or(path)).to_lowercase())
    }

    /// `history` is everything that [`Reader::history`] found.
    pub(crate) fn identity(&self, history: &[Commit]) -> Identity {
        let mut roots: Vec<String> =
            history.iter().filter(|commit| commit.is_root).map(|commit| commit.id.to_string()).collect();
        roots.sort();
        Identity { roots, origin: self.origin() }
    }
}
