//! Plain files that survive a power cut, and that only their owner can read.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::Problem;

/// Of every JSON file and line in the data folder.
const VERSION: u32 = 1;
/// Starts the name of a file that is still being written.
const DRAFT: &str = ".precfix-draft-";

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub fn to_line(content: &impl Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(&Versioned { version: VERSION, content })? + "\n")
}

fn damaged(path: &Path) -> Problem {
    Problem::new(format!("{} is damaged", path.display()), "mend it, or restore it from a backup")
}

/// `path` is where the text came from.
pub fn from_json<T: DeserializeOwned>(text: impl AsRef<[u8]>, path: &Path) -> anyhow::Result<T> {
    let damaged = || damaged(path);
    let file: Versioned<serde_json::Value> = serde_json::from_slice(text.as_ref()).with_context(damaged)?;
    if file.version != VERSION {
        bail!(unknown_version(path, file.version));
    }
    serde_json::from_value(file.content).with_context(damaged)
}

pub fn unknown_version(path: &Path, version: impl std::fmt::Display) -> Problem {
    Problem::new(
        format!("{} has format version {version}, which this Precfix does not know", path.display()),
        "run the newer Precfix that wrote it",
    )
}

pub fn read_bytes(path: &Path) -> anyhow::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => bytes.map(Some).with_context(|| format!("reading {}", path.display())),
    }
}

pub fn read(path: &Path) -> anyhow::Result<Option<String>> {
    read_bytes(path)?.map(String::from_utf8).transpose().with_context(|| damaged(path))
}

/// The lines of a log that have their end. One without is still being written, or was cut off by a
/// crash before anything relied on it.
pub fn whole_lines(log: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    log.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Option<T>> {
    read(path)?.map(|text| from_json(&text, path)).transpose()
}

pub fn write_json(path: &Path, content: &impl Serialize) -> anyhow::Result<()> {
    write(path, &(serde_json::to_string_pretty(&Versioned { version: VERSION, content })? + "\n"))
}

/// Leaves the old file or the new one.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> anyhow::Result<()> {
    in_folder_of(path, |folder| {
        let _drafting = begin_draft(folder);
        let mut draft = tempfile::Builder::new().prefix(DRAFT).tempfile_in(folder)?;
        draft.write_all(content.as_ref())?;
        draft.as_file().sync_all()?;
        give_to_parents_owner(draft.path());
        draft.persist(path).map(drop).map_err(Into::into)
    })
}

/// Deletes the drafts that killed writers have left in a folder, which may hold the App's key.
/// Every writer holds the returned lock, so no draft is deleted while it is being written.
fn begin_draft(folder: &Path) -> Option<File> {
    let lock = File::open(folder).ok()?;
    if lock.try_lock().is_ok() {
        for name in names_in(folder).into_iter().flatten().filter(|name| name.starts_with(DRAFT)) {
            fs::remove_file(folder.join(name)).ok();
        }
    }
    lock.lock_shared().ok().map(|()| lock)
}

pub fn append(path: &Path, lines: impl AsRef<[u8]>) -> anyhow::Result<()> {
    in_folder_of(path, |_| {
        let mut file = open_log(path)?;
        if !ends_a_line(&mut file)? {
            set_torn_line_aside(path, &mut file)?;
        }
        file.write_all(lines.as_ref())?;
        file.sync_data()
    })
}

fn open_log(path: &Path) -> io::Result<File> {
    let file = File::options().create(true).read(true).append(true).open(path)?;
    give_to_parents_owner(path);
    file.lock().map(|()| file)
}

fn ends_a_line(log: &mut File) -> io::Result<bool> {
    let mut last = [b'\n'];
    if log.metadata()?.len() > 0 {
        log.seek(SeekFrom::End(-1))?;
        log.read_exact(&mut last)?;
    }
    Ok(last == [b'\n'])
}

/// Half a line, left by a crash or a full disk, would spoil the next one too.
fn set_torn_line_aside(path: &Path, log: &mut File) -> io::Result<()> {
    let bytes = fs::read(path)?;
    let whole: usize = whole_lines(&bytes).map(<[u8]>::len).sum();
    let mut torn = open_log(&path.with_added_extension("torn"))?;
    torn.write_all(&[&bytes[whole..], b"\n"].concat())?;
    torn.sync_data()?;
    log.set_len(whole as u64)
}

/// An operator who runs a command as root must not lock the server's user out.
#[cfg_attr(not(unix), allow(unused_variables))]
fn give_to_parents_owner(path: &Path) {
    #[cfg(unix)]
    if let Ok(parent) = folder_of(path).metadata() {
        use std::os::unix::fs::{MetadataExt, lchown};
        lchown(path, Some(parent.uid()), Some(parent.gid())).ok();
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn in_folder_of(path: &Path, change: impl FnOnce(&Path) -> io::Result<()>) -> anyhow::Result<()> {
    let folder = folder_of(path);
    let changed = create_private_dir(folder).and_then(|()| change(folder));
    #[cfg(unix)]
    let changed = changed.and_then(|()| File::open(folder)?.sync_all());
    changed.with_context(|| format!("writing {}", path.display()))
}

/// A file or a whole folder. It is no error if there is none.
pub fn remove(path: &Path) -> anyhow::Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("deleting {}", path.display())),
    }
}

/// The names in a folder, sorted; none if there is no such folder.
pub fn names_in(folder: &Path) -> anyhow::Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("reading {}", folder.display()))?,
    };
    let mut names = Vec::from_iter(entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()));
    names.sort();
    Ok(names)
}

/// Each folder that it makes gets the owner of the one above.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    if path.parent().is_some() {
        create_private_dir(folder_of(path))?;
    }
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).inspect(|()| give_to_parents_owner(path))
}
