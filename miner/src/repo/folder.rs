//! A tree of the files that matter: Java sources and build files.

use std::collections::BTreeMap;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::model::SkipReason;
use crate::model::limits::{MAX_ENTRIES, MAX_PATH_BYTES};

/// Stands for a file's content: a git object id, padded to the longest kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct FileId([u8; 32]);

impl FileId {
    pub fn new(bytes: &[u8]) -> Self {
        let mut padded = [0; 32];
        padded[..bytes.len()].copy_from_slice(bytes);
        Self(padded)
    }

    pub fn bytes(&self, length: usize) -> &[u8] {
        &self.0[..length]
    }
}

#[derive(Clone, Default)]
pub(crate) struct Folder {
    files: BTreeMap<SmolStr, FileId>,
    folders: BTreeMap<SmolStr, Arc<Folder>>,
    /// What listing everything below would give, with a shared folder counted wherever it occurs.
    entries: u64,
    path_bytes: u64,
    /// Something below was left out because it cannot be read.
    pub is_damaged: bool,
    /// Something below was left out because it is too large.
    pub is_cut: bool,
}

impl Folder {
    /// Stands in for a folder that is past the limits.
    pub fn too_large() -> Self {
        Self { is_cut: true, ..Self::default() }
    }

    pub fn is_past_limits(&self) -> bool {
        self.entries > MAX_ENTRIES || self.path_bytes > MAX_PATH_BYTES
    }

    fn count(&mut self, entries: u64, path_bytes: u64) {
        self.entries = self.entries.saturating_add(entries);
        self.path_bytes = self.path_bytes.saturating_add(path_bytes);
    }

    /// Adds a file at a path, making the folders on the way.
    pub fn add_file(&mut self, path: &str, id: FileId) {
        self.count(1, path.len() as u64);
        match path.split_once('/') {
            Some((first, rest)) => {
                Arc::make_mut(self.folders.entry(first.into()).or_default()).add_file(rest, id)
            }
            None => drop(self.files.insert(path.into(), id)),
        }
    }

    pub fn add_folder(&mut self, name: &str, folder: Arc<Folder>) {
        self.is_damaged |= folder.is_damaged;
        self.is_cut |= folder.is_cut;
        if folder.entries > 0 {
            let entries = folder.entries.saturating_add(1);
            let names = entries.saturating_mul(name.len() as u64 + 1);
            self.count(entries, names.saturating_add(folder.path_bytes));
            self.folders.insert(name.into(), folder);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries == 0
    }

    pub fn file(&self, name: &str) -> Option<FileId> {
        self.files.get(name).copied()
    }

    pub fn folders(&self) -> impl Iterator<Item = (&SmolStr, &Arc<Folder>)> {
        self.folders.iter()
    }

    pub fn descend(&self, path: &str) -> Option<&Folder> {
        path.split('/')
            .filter(|name| !name.is_empty())
            .try_fold(self, |folder, name| folder.folders.get(name).map(Arc::as_ref))
    }

    pub fn collect_java(&self, at: &str, found: &mut Vec<(String, FileId)>) {
        let join = |name: &str| if at.is_empty() { name.to_owned() } else { format!("{at}/{name}") };
        found.extend(
            self.files.iter().filter(|(name, _)| name.ends_with(".java")).map(|(name, id)| (join(name), *id)),
        );
        for (name, folder) in &self.folders {
            folder.collect_java(&join(name), found);
        }
    }
}

/// Where a project's files are kept.
pub(crate) trait Contents {
    /// Told without reading the file. `None` if it is missing.
    fn size(&self, path: &str, id: FileId) -> Option<u64>;

    /// A file over the limit is refused unread.
    fn read(&self, path: &str, id: FileId) -> Result<Vec<u8>, SkipReason>;
}
