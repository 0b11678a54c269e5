//! Turns REPO arguments into repositories to mine.

use std::path::{Path, PathBuf};

use miner::{Error, Repository, Source};

use super::output;

/// One bad argument among several is reported and passed over; if none is left, that is an error.
pub fn open_all(arguments: &[PathBuf]) -> anyhow::Result<Vec<Source>> {
    let (mut sources, mut failures) = (Vec::new(), Vec::new());
    for found in arguments.iter().flat_map(|argument| repositories(argument)) {
        match found.and_then(|repository| Ok(Source::of_clone(repository)?)) {
            Ok(source) => sources.push(source),
            Err(error) => failures.push(error),
        }
    }
    let last = if sources.is_empty() { failures.pop() } else { None };
    failures.iter().for_each(|error| output::warning(&format!("{error:#}; going on without it")));
    last.map_or(Ok(sources), Err)
}

fn repositories(argument: &Path) -> Vec<anyhow::Result<Repository>> {
    // The real name of `.` is the one to show.
    let path = argument.canonicalize().unwrap_or_else(|_| argument.to_owned());
    let opened = Repository::open(&path);
    if matches!(opened, Err(Error::NotARepository(_))) {
        let mut inside: Vec<PathBuf> =
            path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        inside.sort();
        let is_repository = |opened: &Result<_, Error>| {
            !matches!(opened, Err(Error::NotARepository(_) | Error::MissingPath(_)))
        };
        let found: Vec<_> = inside
            .iter()
            .map(|path| Repository::open(path))
            .filter(is_repository)
            .map(|opened| Ok(opened?))
            .collect();
        if !found.is_empty() {
            return found;
        }
    }
    vec![opened.map_err(Into::into)]
}
