//! Results go to standard output, and everything else to standard error.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;

use crate::model::Problem;
use crate::render::terminal::{BOLD, RED, YELLOW, plain};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// One JSON object on each line
    Json,
}

pub fn print(text: &str) -> io::Result<()> {
    anstream::stdout().write_all(text.as_bytes())
}

pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(value)?)?)
}

/// With standard error closed there is nobody left to tell.
pub fn note(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", text.trim_end());
}

pub fn warning(text: &str) {
    note(&format!("{YELLOW}warning{YELLOW:#}: {}", plain(text)));
}

pub fn error(error: &anyhow::Error) {
    note(&format!("{RED}error{RED:#}: {}", plain(&format!("{error:#}"))));
    let from_miner = error.downcast_ref::<miner::Error>().and_then(miner::Error::help);
    if let Some(help) = error.downcast_ref::<Problem>().map(|problem| problem.help).or(from_miner) {
        note(&format!("{BOLD}help{BOLD:#}: {help}"));
    }
}

/// Replaces a file in one step, so that an interruption loses nothing. It keeps the mode, and the
/// owner if this user may give files away.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> anyhow::Result<()> {
    replace(path, content.as_ref(), false)
}

/// As [`write_file`], but it writes into the file if that is the only way to keep its owner.
pub fn write_keeping_owner(path: &Path, content: impl AsRef<[u8]>) -> anyhow::Result<()> {
    replace(path, content.as_ref(), true)
}

#[cfg(unix)]
fn copy_owner(from: &std::fs::Metadata, to: &std::fs::File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let own = to.metadata()?;
    match (own.uid(), own.gid()) == (from.uid(), from.gid()) {
        true => Ok(()),
        false => fchown(to, Some(from.uid()), Some(from.gid())),
    }
}

#[cfg(not(unix))]
fn copy_owner(_: &std::fs::Metadata, _: &std::fs::File) -> io::Result<()> {
    Ok(())
}

fn replace(path: &Path, content: &[u8], must_keep_owner: bool) -> anyhow::Result<()> {
    let write = || -> io::Result<()> {
        // A device such as /dev/stdout must not be replaced.
        if path.exists() && !path.is_file() {
            return std::fs::write(path, content);
        }
        let real = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let open = |draft: &Path| std::fs::File::create_new(draft);
        let mut file = tempfile::Builder::new().make_in(real.parent().unwrap_or(&real), open)?;
        if let Ok(old) = real.metadata() {
            if copy_owner(&old, file.as_file()).is_err() && must_keep_owner {
                return std::fs::write(path, content);
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(content)?;
        file.as_file().sync_data()?;
        file.persist(real).map(drop).map_err(|failed| failed.error)
    };
    write().with_context(|| unwritable(path))
}

/// Copies a file, with its mode, to the first of NAME.bak, NAME.2.bak and so on that is free.
pub fn back_up(path: &Path) -> anyhow::Result<PathBuf> {
    let copy = || -> io::Result<PathBuf> {
        let (mut original, full) = (std::fs::File::open(path)?, std::path::absolute(path)?);
        let mut draft = tempfile::NamedTempFile::new_in(full.parent().unwrap_or(&full))?;
        io::copy(&mut original, &mut draft)?;
        draft.as_file().set_permissions(original.metadata()?.permissions())?;
        draft.as_file().sync_data()?;
        let mut number = 1;
        loop {
            let mut name = path.as_os_str().to_owned();
            name.push(if number == 1 { ".bak".to_owned() } else { format!(".{number}.bak") });
            match draft.persist_noclobber(&name) {
                Ok(_) => return Ok(name.into()),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => draft = taken.file,
                Err(failed) => return Err(failed.error),
            }
            number += 1;
        }
    };
    copy().with_context(|| {
        Problem::new(
            format!("cannot save a copy of {}, so it was left as it is", path.display()),
            "check that you may read it and write in its folder, or name another file with --out",
        )
    })
}

pub fn unwritable(path: &Path) -> Problem {
    Problem::new(
        format!("cannot write {}", path.display()),
        "check that its folder exists and that you may write there",
    )
}

/// A reader such as `head` has seen all that it wants.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
