//! A tree of the files that matter: Java sources and build files.

use std::collections::BTreeMap;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::java::BUILD_FILES;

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

pub(crate) fn is_relevant(path: &str) -> bool {
    let file_name = super::file_name(path);
    file_name.ends_with(".java") || BUILD_FILES.contains(&file_name)
}

#[derive(Clone, Default)]
pub(crate) struct Folder {
    files: BTreeMap<SmolStr, FileId>,
    folders: BTreeMap<SmolStr, Arc<Folder>>,
}

impl Folder {
    /// Adds a file at a path, making the folders on the way.
    pub fn add_file(&mut self, path: &str, id: FileId) {
        match path.split_once('/') {
            Some((first, rest)) => {
                Arc::make_mut(self.folders.entry(first.into()).or_default()).add_file(rest, id)
            }
            None => drop(self.files.insert(path.into(), id)),
        }
    }

    pub fn add_folder(&mut self, name: &str, folder: Arc<Folder>) {
        if !folder.files.is_empty() || !folder.folders.is_empty() {
            self.folders.insert(name.into(), folder);
        }
    }

    pub(super) fn file(&self, name: &str) -> Option<FileId> {
        self.files.get(name).copied()
    }

    pub(super) fn folders(&self) -> impl Iterator<Item = (&SmolStr, &Arc<Folder>)> {
        self.folders.iter()
    }

    pub(super) fn descend(&self, path: &str) -> Option<&Folder> {
        path.split('/')
            .filter(|name| !name.is_empty())
            .try_fold(self, |folder, name| folder.folders.get(name).map(Arc::as_ref))
    }

    pub(super) fn collect_java(&self, at: &str, found: &mut Vec<(String, FileId)>) {
        let join = |name: &str| if at.is_empty() { name.to_owned() } else { format!("{at}/{name}") };
        found.extend(
            self.files.iter().filter(|(name, _)| name.ends_with(".java")).map(|(name, id)| (join(name), *id)),
        );
        for (name, folder) in &self.folders {
            folder.collect_java(&join(name), found);
        }
    }
}
