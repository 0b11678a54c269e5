//! A tree of the files that matter: Java sources and build files.

use std::collections::BTreeMap;
use std::sync::Arc;

use smol_str::SmolStr;
use xxhash_rust::xxh3::xxh3_64;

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
    /// A bit for the name of each folder below, so that a search passes over most modules.
    names: [u64; 8],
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
                let inner = Arc::make_mut(self.folders.entry(first.into()).or_default());
                inner.add_file(rest, id);
                let below = inner.names;
                self.note_names(first, below);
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
            self.note_names(name, folder.names);
            self.folders.insert(name.into(), folder);
        }
    }

    fn note_names(&mut self, name: &str, below: [u64; 8]) {
        self.names.iter_mut().zip(below).for_each(|(own, more)| *own |= more);
        let (word, bit) = bit_of(name);
        self.names[word] |= bit;
    }

    /// The folders whose paths end with these names, each with its path. Those nearest the root come first.
    pub fn find_all(&self, names: &[&str]) -> Vec<(String, Arc<Folder>)> {
        fn search(
            folder: &Folder,
            path: &mut Vec<SmolStr>,
            wanted: (&[&str], &[(usize, u64)]),
            found: &mut Vec<(usize, String, Arc<Folder>)>,
        ) {
            let (names, bits) = wanted;
            let rest = || {
                names[1..].iter().try_fold(folder.folders.get(names[0])?, |at, name| at.folders.get(*name))
            };
            if let Some(last) = rest() {
                let whole = Vec::from_iter(path.iter().map(SmolStr::as_str).chain(names.iter().copied()));
                found.push((path.len(), whole.join("/"), Arc::clone(last)));
            }
            for (name, inner) in &folder.folders {
                if bits.iter().all(|(word, bit)| inner.names[*word] & bit != 0) {
                    path.push(name.clone());
                    search(inner, path, wanted, found);
                    path.pop();
                }
            }
        }
        let mut found = Vec::new();
        search(
            self,
            &mut Vec::new(),
            (names, &Vec::from_iter(names.iter().map(|name| bit_of(name)))),
            &mut found,
        );
        found.sort_by_key(|(depth, ..)| *depth);
        found.into_iter().map(|(_, path, folder)| (path, folder)).collect()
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

/// The word and the bit of [`Folder::names`] that stand for a name.
fn bit_of(name: &str) -> (usize, u64) {
    let hash = xxh3_64(name.as_bytes()) as usize;
    (hash / 64 % 8, 1 << (hash % 64))
}

/// Where a project's files are kept.
pub(crate) trait Contents {
    /// Told without reading the file. `None` if it is missing.
    fn size(&self, path: &str, id: FileId) -> Option<u64>;

    /// A file over the limit is refused unread.
    fn read(&self, path: &str, id: FileId) -> Result<Vec<u8>, SkipReason>;
}
