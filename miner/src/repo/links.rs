//! Reads files as a checkout would show them, and never takes what is unreadable for absent.

use gix::ObjectId;
use gix::objs::FindExt;
use gix::objs::tree::EntryMode;

use super::changes::Trees;
use super::{FileId, Reader, Repository};
use crate::model::limits::Excess;
use crate::model::{CommitId, Error, SkipReason};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Linux's `PATH_MAX`.
const MAX_TARGET_BYTES: usize = 4096;

impl Repository {
    /// The content of a file at a commit, through any symbolic links within the repository.
    /// `None` only if there is no such file.
    ///
    /// Fails with [`Error::Git`] if an object cannot be read, [`Error::BrokenLink`] if a link dangles,
    /// loops or leaves the repository, and [`Error::TooLarge`] for a file over 2 MiB.
    pub fn read_followed(&self, commit: CommitId, path: &str) -> Result<Option<Vec<u8>>, Error> {
        let reader = self.reader();
        let file = reader.follow(commit, path)?.filter(|(mode, _)| mode.is_blob());
        file.map(|(_, id)| reader.content(id, path)).transpose()
    }

    /// As [`Self::read_followed`], for a file that may have up to 128 MiB.
    pub fn read_large(&self, commit: CommitId, path: &str) -> Result<Option<Vec<u8>>, Error> {
        let reader = self.reader();
        let file = reader.follow(commit, path)?.filter(|(mode, _)| mode.is_blob());
        let read = |id| reader.git.find_blob(id).map_err(|cause| reader.error(path, cause));
        file.map(|(_, id)| Ok(read(id)?.take_data())).transpose()
    }

    /// The paths of the regular files in one folder of a commit, in order. The folder is found as
    /// [`Self::read_followed`] finds a file, with the same errors.
    pub fn try_list(&self, commit: CommitId, folder: &str) -> Result<Vec<String>, Error> {
        let (reader, mut buffer) = (self.reader(), Vec::new());
        let Some((_, tree)) = reader.follow(commit, folder)?.filter(|(mode, _)| mode.is_tree()) else {
            return Ok(Vec::new());
        };
        let entries = reader.entries(&Trees::new(&reader), tree, &mut buffer, folder)?;
        let files = entries.iter().filter(|entry| entry.mode.is_blob());
        Ok(files.map(|entry| format!("{folder}/{}", entry.filename)).collect())
    }
}

impl Reader<'_> {
    fn content(&self, id: ObjectId, path: &str) -> Result<Vec<u8>, Error> {
        self.blob(FileId::new(id.as_bytes())).map_err(|reason| match reason {
            SkipReason::FileTooLarge => Error::TooLarge(format!("{path} is over 2 MiB")),
            _ => self.error(path, format_args!("object {id} is missing or damaged")),
        })
    }

    fn entries<'b>(
        &self,
        trees: &Trees<'_>,
        tree: ObjectId,
        buffer: &'b mut Vec<u8>,
        path: &str,
    ) -> Result<Vec<gix::objs::tree::EntryRef<'b>>, Error> {
        match trees.find_tree(&tree, buffer) {
            Ok(tree) => Ok(tree.entries),
            Err(_) if trees.is_spent() => Err(Excess::Entries.into()),
            Err(cause) => Err(self.error(path, cause)),
        }
    }

    /// What stands at a path, which is never a link.
    fn follow(&self, commit: CommitId, path: &str) -> Result<Option<(EntryMode, ObjectId)>, Error> {
        let broken = |how: &str| Error::BrokenLink(format!("{path} goes through a symbolic link that {how}"));
        let (trees, mut buffer, mut links) = (Trees::new(self), Vec::new(), 0);
        let mut trail = vec![(gix::objs::tree::EntryKind::Tree.into(), self.commit(commit)?.tree)];
        // The names still to go, the next one last, each with whether a link gave it.
        let mut names = Vec::from_iter(path.rsplit('/').map(|name| (name.as_bytes().to_vec(), false)));
        while let Some((name, is_linked)) = names.pop() {
            let (mode, id): (EntryMode, ObjectId) = trail[trail.len() - 1];
            let found = match &name[..] {
                _ if !mode.is_tree() => None,
                b"" | b"." => continue,
                b".." if trail.len() == 1 => return Err(broken("leaves the repository")),
                b".." => {
                    trail.pop();
                    continue;
                }
                _ => (self.entries(&trees, id, &mut buffer, path)?.iter())
                    .find(|entry| entry.filename == name.as_slice())
                    .map(|entry| (entry.mode, entry.oid.to_owned())),
            };
            match found {
                None if is_linked => return Err(broken("leads to nothing")),
                None => return Ok(None),
                Some((mode, _)) if mode.is_commit() && is_linked => {
                    return Err(broken("leads into a submodule"));
                }
                Some((mode, id)) if mode.is_link() => {
                    let target = self.content(id, path)?;
                    links += 1;
                    if links > MAX_LINKS || target.len() > MAX_TARGET_BYTES {
                        return Err(broken("never ends"));
                    }
                    if target.starts_with(b"/") {
                        return Err(broken("leaves the repository"));
                    }
                    names.extend(target.rsplit(|byte| *byte == b'/').map(|name| (name.to_vec(), true)));
                }
                Some(entry) => trail.push(entry),
            }
        }
        Ok(trail.pop())
    }
}
