//! Finds the files that may call a method, without parsing any.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::java::{Project, is_test_path, name_key};
use crate::repo::{FileId, is_own_java};

/// In a larger project, only the files nearest to the one in question are searched.
const MAX_SEARCHED_FILES: usize = 10_000;

/// What one review may read in all its searches. A path that is listed counts as its length.
const MAX_SEARCHED_BYTES: usize = 64 << 20;

/// The sorted hashes of the words that stand just before a `(`.
fn called_names(file: &[u8]) -> Arc<[u32]> {
    let name_before = |end: usize| {
        let length =
            file[..end].iter().rev().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_');
        name_key(&file[end - length.count()..end])
    };
    let mut names = Vec::from_iter(memchr::memchr_iter(b'(', file).map(name_before));
    names.sort_unstable();
    names.dedup();
    names.into()
}

impl Project<'_> {
    /// `None` once the searches of this view of the project have had their share.
    pub fn charge_search(&self, bytes: usize) -> Option<()> {
        self.searched_bytes.set(self.searched_bytes.get().saturating_add(bytes));
        (self.searched_bytes.get() <= MAX_SEARCHED_BYTES).then_some(())
    }

    /// The shipped files that call or declare a method of this name, those nearest to `path` first.
    pub fn files_calling(&self, method: &str, path: &str) -> Option<impl Iterator<Item = (String, FileId)>> {
        self.charge_search(0)?;
        let mut files = self.java_files("");
        self.charge_search(files.iter().map(|(other, _)| other.len()).sum())?;
        files.sort_by_cached_key(|(other, _)| {
            Reverse(other.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count())
        });
        let wanted = name_key(method);
        let shipped = files.into_iter().filter(|(other, _)| is_own_java(other) && !is_test_path(other));
        Some(shipped.take(MAX_SEARCHED_FILES).filter(move |(other, id)| {
            let read = || self.contents.read(other, *id).map(|file| called_names(&file));
            self.memo
                .called_names
                .try_get_or(*id, read)
                .is_ok_and(|names| names.binary_search(&wanted).is_ok())
        }))
    }
}
