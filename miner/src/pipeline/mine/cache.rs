//! Keeps each repository's mined commits and counts between runs.
//!
//! A file is a series of checksummed frames. Frames are appended as work is done, so an
//! interrupted run resumes, and a torn or foreign file only costs the time to compute it again.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Options;
use crate::detect::detectors;
use crate::model::Profile;

/// Raise this whenever extraction, matching or a detector would give another answer for the same input.
const FORMAT: u32 = 26;

pub(super) struct CacheFile {
    path: Option<PathBuf>,
    /// What is read until there is a file at `path`.
    seed: Option<PathBuf>,
}

fn checksum(payload: &[u8]) -> [u8; 8] {
    // A new detector has yet to see the commits that were read without it.
    let detectors = Vec::from_iter(detectors::all().map(|detector| detector.id)).join(" ");
    xxh3_64_with_seed(
        payload,
        xxh3_64(format!("{} {FORMAT} {detectors}", env!("CARGO_PKG_VERSION")).as_bytes()),
    )
    .to_le_bytes()
}

pub(crate) fn frame<T: Serialize>(items: &[T]) -> io::Result<Vec<u8>> {
    let payload = postcard::to_stdvec(items).map_err(io::Error::other)?;
    Ok([&(payload.len() as u64).to_le_bytes(), &checksum(&payload), payload.as_slice()].concat())
}

/// The items of the first frame, and the bytes after it.
pub(crate) fn unframe<T: DeserializeOwned>(bytes: &[u8]) -> Option<(Vec<T>, &[u8])> {
    let (length, rest) = bytes.split_first_chunk::<8>()?;
    let (expected, rest) = rest.split_first_chunk::<8>()?;
    let (payload, rest) = rest.split_at_checked(usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
    (checksum(payload) == *expected).then(|| Some((postcard::from_bytes(payload).ok()?, rest)))?
}

impl CacheFile {
    /// With no folder, nothing is kept.
    pub fn new(folder: Option<&Path>, repository: &str, kind: &str) -> Self {
        Self {
            path: folder.map(|folder| folder.join(format!("{:016x}.{kind}", xxh3_64(repository.as_bytes())))),
            seed: None,
        }
    }

    /// Such a file holds one commit's facts, so a look at the past has its own, as has each profile. The
    /// past starts from the present's file: what that says of the files that have not changed still holds.
    pub fn at_head(options: &Options, repository: &str, kind: &str) -> Self {
        let paper = if options.profile == Profile::Paper { "paper-" } else { "" };
        let file =
            |time: &str| Self::new(options.cache.as_deref(), repository, &format!("{time}{paper}{kind}"));
        if options.until.is_some() { Self { seed: file("").path, ..file("past-") } } else { file("") }
    }

    pub fn remove_all(folder: &Path, repository: &str) -> io::Result<()> {
        let own = Self::new(Some(folder), repository, "any").path;
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        files
            .filter(|file| file.file_stem() == own.as_deref().and_then(Path::file_stem))
            .try_for_each(fs::remove_file)
    }

    pub fn load<T: DeserializeOwned>(&self) -> Vec<T> {
        let Some(path) = self.path.iter().chain(&self.seed).find(|path| path.exists()) else {
            return Vec::new();
        };
        // A frame that another process is still writing would pass for a torn one.
        let Ok(mut file) = File::open(path) else { return Vec::new() };
        let mut bytes = Vec::new();
        file.lock().ok();
        file.read_to_end(&mut bytes).ok();
        let (mut items, mut rest) = (Vec::new(), bytes.as_slice());
        while let Some((more, after)) = unframe(rest) {
            items.extend(more);
            rest = after;
        }
        if !rest.is_empty() {
            // Frames after a bad one could never be read. If this fails, so will the next write,
            // which is reported.
            let _ = OpenOptions::new()
                .write(true)
                .open(path)
                .and_then(|file| file.set_len((bytes.len() - rest.len()) as u64));
        }
        items
    }

    pub fn append<T: Serialize>(&self, items: &[T]) -> io::Result<()> {
        self.write(items, OpenOptions::new().append(true))
    }

    pub fn replace<T: Serialize>(&self, items: &[T]) -> io::Result<()> {
        self.write(items, OpenOptions::new().write(true).truncate(true))
    }

    fn write<T: Serialize>(&self, items: &[T], options: &mut OpenOptions) -> io::Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        path.parent().map(fs::create_dir_all).transpose()?;
        let (frame, mut file) = (frame(items)?, options.create(true).open(path)?);
        file.lock().ok();
        file.write_all(&frame)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_frame_loses_only_itself() {
        let folder = tempfile::tempdir().unwrap();
        let cache = CacheFile::new(Some(folder.path()), "shop", "numbers");
        cache.append(&[1_u32, 2]).unwrap();
        cache.append(&[3_u32]).unwrap();
        let path = cache.path.as_ref().unwrap();
        let bytes = fs::read(path).unwrap();
        fs::write(path, &bytes[..bytes.len() - 1]).unwrap();

        assert_eq!(cache.load::<u32>(), [1, 2]);
        cache.append(&[4_u32]).unwrap();
        assert_eq!(cache.load::<u32>(), [1, 2, 4]);
    }
}
