//! A clone in the making, beside the mirror that it will become or replace.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{DEFAULT_BRANCH, check, manifest, without_credentials};

/// Its folder is deleted when it is dropped.
pub struct PendingClone(PathBuf);

impl PendingClone {
    /// An empty repository.
    pub fn create(mirror: &Path, url: &str, hash: gix::hash::Kind) -> anyhow::Result<Self> {
        Self::clear(mirror)?;
        let draft = Self(folder_for(mirror));
        draft.initialize(url, hash).with_context(|| format!("creating {}", draft.0.display()))?;
        Ok(draft)
    }

    /// Deletes the draft of a killed process.
    pub fn clear(mirror: &Path) -> anyhow::Result<()> {
        let folder = folder_for(mirror);
        remove(&folder).with_context(|| format!("deleting {}", folder.display()))
    }

    pub fn dir(&self) -> &Path {
        &self.0
    }

    fn initialize(&self, url: &str, hash: gix::hash::Kind) -> anyhow::Result<()> {
        gix::ThreadSafeRepository::init_opts(
            &self.0,
            gix::create::Kind::Bare,
            gix::create::Options { object_hash: Some(hash), ..Default::default() },
            gix::open::Options::isolated(),
        )?;
        fs::write(self.0.join("HEAD"), format!("ref: {DEFAULT_BRANCH}\n"))?;

        // Fetches never read the origin, but the miner recognizes clones of one repository by it.
        let mut origin = gix::config::File::default();
        origin.set_raw_value("remote.origin.url", without_credentials(url)?.as_str())?;
        Ok(origin.write_to(&mut File::options().append(true).open(self.0.join("config"))?)?)
    }

    /// Moves into the mirror file by file. Swapping the folders would leave a moment without a
    /// mirror, in which a reader would take the repository for one that has no settings.
    ///
    /// Whatever made the old mirror fail its check is gone only once the new objects are there, so
    /// a crash on the way leads to another clone at worst.
    pub fn replace(self, mirror: &Path) -> io::Result<()> {
        if !mirror.is_dir() {
            remove(mirror)?;
            return fs::rename(&self.0, mirror);
        }
        let (new, old) = (entries(&self.0)?, entries(mirror)?);
        let is_object = |path: &&PathBuf| path.starts_with("objects");
        let is_last = |path: &&PathBuf| [manifest::FILE, check::DISTRUSTED].iter().any(|name| path == name);
        let is_other = |path: &&PathBuf| !is_object(path) && !is_last(path);
        let is_index = |path: &&PathBuf| path.extension().is_some_and(|extension| extension == "idx");
        let move_in = |path: &PathBuf| move_entry(&self.0.join(path), &mirror.join(path));
        let delete = |path: &PathBuf| remove(&mirror.join(path));

        new.iter().filter(is_object).filter(|path| !is_index(path)).try_for_each(move_in)?;
        new.iter().filter(is_object).filter(is_index).try_for_each(move_in)?;
        old.difference(&new).filter(is_other).try_for_each(delete)?;
        new.iter().filter(is_other).try_for_each(move_in)?;
        new.iter().filter(is_last).try_for_each(move_in)?;
        // In order of name, each index goes before its pack.
        old.difference(&new).filter(is_object).try_for_each(delete)?;
        remove(&mirror.join(check::DISTRUSTED))
    }
}

impl Drop for PendingClone {
    fn drop(&mut self) {
        remove(&self.0).ok();
    }
}

fn folder_for(mirror: &Path) -> PathBuf {
    mirror.with_added_extension("new")
}

/// The files and folders under `root`, relative to it. A folder sorts before what it holds.
fn entries(root: &Path) -> io::Result<BTreeSet<PathBuf>> {
    let (mut found, mut folders) = (BTreeSet::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder))? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            if entry.file_type()?.is_dir() {
                folders.push(path.clone());
            }
            found.insert(path);
        }
    }
    Ok(found)
}

/// Of a folder, only the folder itself.
fn move_entry(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() != to.is_dir() {
        remove(to)?;
    }
    if from.is_dir() { fs::create_dir_all(to) } else { fs::rename(from, to) }
}

fn remove(path: &Path) -> io::Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
