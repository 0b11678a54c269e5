//! Lists a mirror's packs, and merges them. Each fetch adds one, and each slows every lookup down.
//!
//! gix cannot repack. But a stored pack is complete, and its deltas name their bases by distance or
//! by id, so the entries of several packs can be joined as they are. An object that two of them
//! hold is then listed twice, and a lookup finds either copy.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use anyhow::{Context, ensure};
use gix::hash::Kind;
use gix::odb::pack::{self, data::header};

use super::manifest::Manifest;

pub const FOLDER: &str = "objects/pack";

/// A reader has 32 slots for packs to begin with.
const MERGE_AT: usize = 16;

/// The most packs that a merge leaves, so that the next is several fetches away.
const LEFT_BY_A_MERGE: usize = 8;

pub struct Pack {
    /// `pack-CHECKSUM`.
    pub name: String,
    data: PathBuf,
    bytes: u64,
}

impl Pack {
    fn index(&self) -> PathBuf {
        self.data.with_extension("idx")
    }

    /// The index opens, and the pack ends in the checksum that the index names.
    pub fn check(&self, hash: Kind) -> anyhow::Result<()> {
        let index = pack::index::File::at(self.index(), hash)?;
        let (mut file, mut trailer) = (File::open(&self.data)?, vec![0; hash.len_in_bytes()]);
        let is_read = file.seek(SeekFrom::End(-(trailer.len() as i64))).is_ok()
            && file.read_exact(&mut trailer).is_ok();
        ensure!(is_read && trailer == index.pack_checksum().as_bytes(), "the pack does not fit its index");
        Ok(())
    }

    /// The number of its entries, and their bytes.
    fn entries(&self, hash: Kind) -> anyhow::Result<(u32, impl Read)> {
        let (mut file, mut start) = (File::open(&self.data)?, [0; header::SIZE]);
        file.read_exact(&mut start)?;
        let length = self.bytes.saturating_sub((header::SIZE + hash.len_in_bytes()) as u64);
        Ok((header::decode(&start)?.1, file.take(length)))
    }
}

fn files(dir: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(dir.join(FOLDER)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}

/// The packs that have a file with this extension, sorted.
pub fn names(dir: &Path, extension: &str) -> io::Result<Vec<String>> {
    let files = files(dir)?.into_iter().filter(|path| path.extension().is_some_and(|own| own == extension));
    let mut names = Vec::from_iter(files.filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned())));
    names.sort();
    Ok(names)
}

/// A pack counts from when it has an index, which is written last.
pub fn list(dir: &Path) -> anyhow::Result<Vec<Pack>> {
    let pack = |name: String| {
        let data = dir.join(FOLDER).join(format!("{name}.pack"));
        let bytes = data.metadata().with_context(|| format!("reading {name}.pack"))?.len();
        Ok(Pack { name, data, bytes })
    };
    names(dir, "idx")?.into_iter().map(pack).collect()
}

pub fn total_bytes(packs: &[Pack]) -> u64 {
    packs.iter().map(|pack| pack.bytes).sum()
}

/// Deletes the temporary files and unindexed packs of a killed fetch or merge.
pub fn remove_leftovers(dir: &Path) -> io::Result<()> {
    for path in files(dir)?.into_iter().filter(|path| !path.with_extension("idx").exists()) {
        fs::remove_file(path).ok();
    }
    Ok(())
}

/// Does nothing while the packs are few. Every object stays readable throughout.
pub fn merge_smallest(dir: &Path, mut packs: Vec<Pack>, manifest: &Manifest) -> anyhow::Result<()> {
    if packs.len() < MERGE_AT {
        return Ok(());
    }
    packs.sort_by_key(|pack| pack.bytes);
    // A larger pack joins only if it at least doubles, so that no byte is copied often.
    let mut count = packs.len() - LEFT_BY_A_MERGE + 1;
    while packs.get(count).is_some_and(|next| next.bytes <= total_bytes(&packs[..count])) {
        count += 1;
    }
    let merged = &packs[..count];
    write_joined(dir, merged)?;

    let mut kept = names(dir, "idx")?;
    kept.retain(|name| merged.iter().all(|pack| pack.name != *name));
    manifest.record_packs(dir, kept)?;
    for pack in merged {
        // Windows may refuse while a reader has it mapped. It then joins a later merge.
        fs::remove_file(pack.index()).and_then(|()| fs::remove_file(&pack.data)).ok();
    }
    Ok(())
}

/// Adds a pack with the entries of all of `packs`. Indexing decodes each, and so finds a rotten one.
fn write_joined(dir: &Path, packs: &[Pack]) -> anyhow::Result<()> {
    let (folder, hash) = (dir.join(FOLDER), super::open(dir)?.object_hash());
    let mut count = 0u32;
    for pack in packs {
        count = count.checked_add(pack.entries(hash)?.0).context("too many objects for one pack")?;
    }
    let mut out = gix::hash::io::Write::new(BufWriter::new(tempfile::tempfile_in(&folder)?), hash);
    out.write_all(&header::encode(pack::data::Version::V2, count))?;
    for pack in packs {
        io::copy(&mut pack.entries(hash)?.1, &mut out)?;
    }
    let (checksum, mut joined) = (out.hash.try_finalize()?, out.inner.into_inner()?);
    joined.write_all(checksum.as_bytes())?;
    joined.rewind()?;

    let written = pack::Bundle::write_to_directory(
        &mut BufReader::new(joined),
        Some(&folder),
        &mut gix::progress::Discard,
        &AtomicBool::new(false),
        None::<gix::objs::find::Never>,
        hash,
        pack::bundle::write::Options { thread_limit: Some(1), ..Default::default() },
    )?;
    written.keep_path.map(fs::remove_file).transpose()?;
    // The originals are about to go. Windows syncs no read-only file, and there the check must do.
    if cfg!(unix) {
        for path in [written.data_path, written.index_path, Some(folder)].into_iter().flatten() {
            File::open(path)?.sync_all()?;
        }
    }
    Ok(())
}
