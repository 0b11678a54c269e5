//! A set of files to check: a commit, the index, or a folder on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::{Contents, FileId, Folder, Memo, Repository, is_relevant};
use crate::model::limits::{self, Excess, MAX_FILE_BYTES, MAX_PROJECT_BYTES};
use crate::model::{CommitId, Error, SkipReason};

/// The files of a project at one moment.
pub struct Snapshot {
    folder: Arc<Folder>,
    store: Store,
}

enum Store {
    Git(Box<Repository>),
    Disk { root: Root, memo: Box<Memo> },
}

/// A folder on disk.
struct Root(PathBuf);

impl Contents for Root {
    fn size(&self, path: &str, _: FileId) -> Option<u64> {
        self.0.join(path).metadata().ok().map(|file| file.len())
    }

    fn read(&self, path: &str, id: FileId) -> Result<Vec<u8>, SkipReason> {
        if self.size(path, id).is_some_and(|size| size > MAX_FILE_BYTES) {
            return Err(SkipReason::FileTooLarge);
        }
        std::fs::read(self.0.join(path)).map_err(|_| SkipReason::MissingBlob)
    }
}

impl Snapshot {
    /// The files of a commit. Fails with [`Error::TooLarge`] if there are too many, or too much Java.
    pub fn of_commit(repository: &Repository, commit: CommitId) -> Result<Self, Error> {
        let (snapshot, reader) = (Self::of_base(repository, commit)?, repository.reader());
        let files = snapshot.java_files();
        if limits::bytes_to_read(files.iter().map(|(_, id)| reader.size(*id))) > MAX_PROJECT_BYTES {
            return Err(Excess::ProjectBytes.into());
        }
        Ok(snapshot)
    }

    /// The files of a commit to compare with. Few of them will be read, so they are not measured.
    pub fn of_base(repository: &Repository, commit: CommitId) -> Result<Self, Error> {
        let reader = repository.reader();
        let folder = reader.root_folder(&reader.commit(commit)?)?;
        Ok(Self { folder, store: Store::Git(Box::new(repository.clone())) })
    }

    /// The files that are staged for the next commit: in `file`, or else in the usual index.
    pub fn of_index(repository: &Repository, file: Option<&Path>) -> Result<Self, Error> {
        Ok(Self {
            folder: Arc::new(repository.reader().staged(file)?),
            store: Store::Git(Box::new(repository.clone())),
        })
    }

    /// Files on disk, given by their paths below `root`, with `/` between folders.
    pub fn of_files(root: &Path, paths: &[String]) -> Self {
        let mut folder = Folder::default();
        for path in paths.iter().filter(|path| is_relevant(path)) {
            folder.add_file(path, FileId::new(&xxh3_128(path.as_bytes()).to_le_bytes()));
        }
        Self {
            folder: Arc::new(folder),
            store: Store::Disk { root: Root(root.to_owned()), memo: Box::default() },
        }
    }

    /// No files: only the JDK's types are known.
    pub fn empty() -> Self {
        Self::of_files(Path::new(""), &[])
    }

    /// The content of a Java file of up to 2 MiB.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let id = self.folder.descend(folder)?.file(name)?;
        self.with_contents(|_, contents, _| contents.read(path, id).ok())
    }

    /// Whether a folder could not be read, so that files may be missing.
    pub(crate) fn is_damaged(&self) -> bool {
        self.folder.is_damaged
    }

    /// Gives the calling thread its own way to read the files.
    pub(crate) fn with_contents<T>(&self, work: impl FnOnce(&Arc<Folder>, &dyn Contents, &Memo) -> T) -> T {
        match &self.store {
            Store::Git(repository) => work(&self.folder, &repository.reader(), &repository.memo),
            Store::Disk { root, memo } => work(&self.folder, root, memo),
        }
    }

    pub(crate) fn java_files(&self) -> Vec<(String, FileId)> {
        java_files(&self.folder)
    }
}

fn java_files(root: &Folder) -> Vec<(String, FileId)> {
    let mut found = Vec::new();
    root.collect_java("", &mut found);
    found
}
