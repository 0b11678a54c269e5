//! Plain files that survive a power cut, and that only their owner can read.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::problem::Problem;

/// Of every JSON file and line in the data folder.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub fn to_line(content: &impl Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string(&Versioned { version: VERSION, content })? + "\n")
}

/// `path` is where the text came from.
pub fn from_json<T: DeserializeOwned>(text: &str, path: &Path) -> anyhow::Result<T> {
    let damaged =
        || Problem::new(format!("{} is damaged", path.display()), "mend it, or restore it from a backup");
    let file: Versioned<serde_json::Value> = serde_json::from_str(text).with_context(damaged)?;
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

pub fn read(path: &Path) -> anyhow::Result<Option<String>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => {
            let bytes = bytes.with_context(|| format!("reading {}", path.display()))?;
            Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
        }
    }
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Option<T>> {
    read(path)?.map(|text| from_json(&text, path)).transpose()
}

pub fn write_json(path: &Path, content: &impl Serialize) -> anyhow::Result<()> {
    write(path, &(serde_json::to_string_pretty(&Versioned { version: VERSION, content })? + "\n"))
}

/// Leaves the old file or the new one.
pub fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    in_folder_of(path, |folder| {
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        give_to_owner_of(folder, draft.as_file());
        draft.persist(path).map(drop).map_err(Into::into)
    })
}

pub fn append(path: &Path, line: &str) -> anyhow::Result<()> {
    in_folder_of(path, |folder| {
        let mut file = File::options().create(true).append(true).open(path)?;
        give_to_owner_of(folder, &file);
        let length = file.metadata()?.len();
        // Half a line, left by a full disk, would spoil the next one too.
        file.write_all(line.as_bytes()).inspect_err(|_| drop(file.set_len(length)))?;
        file.sync_data()
    })
}

/// An operator who runs a command as root must not lock the server's user out.
#[cfg_attr(not(unix), allow(unused_variables))]
fn give_to_owner_of(folder: &Path, file: &File) {
    #[cfg(unix)]
    if let Ok(folder) = folder.metadata() {
        std::os::unix::fs::fchown(file, Some(std::os::unix::fs::MetadataExt::uid(&folder)), None).ok();
    }
}

fn in_folder_of(path: &Path, change: impl FnOnce(&Path) -> io::Result<()>) -> anyhow::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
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

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
