//! Turns REPO arguments into repositories to mine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use miner::{Error, Repository, Source};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::{output, trace};
use crate::mirror::{self, Mirror};
use crate::model::Problem;

pub fn open_all(arguments: &[PathBuf], cache: Option<&Path>) -> anyhow::Result<Vec<Source>> {
    open(arguments, cache, Mirror::update)
}

/// Of a URL, every branch and tag is fetched.
pub fn open_all_branches(arguments: &[PathBuf], cache: Option<&Path>) -> anyhow::Result<Vec<Source>> {
    open(arguments, cache, Mirror::update_all)
}

/// For mining, which traces the advisories if there are any.
pub fn open_with(
    files: &trace::Files,
    arguments: &[PathBuf],
    cache: Option<&Path>,
) -> anyhow::Result<Vec<Source>> {
    let advisories: Arc<[_]> = files.read()?.into();
    let sources =
        if advisories.is_empty() { open_all(arguments, cache) } else { open_all_branches(arguments, cache) };
    Ok(sources?.into_iter().map(|source| source.with_advisories(Arc::clone(&advisories))).collect())
}

/// For the commands that do not mine, which says so itself.
pub fn warn_of_shallow(sources: &[Source]) {
    for source in sources.iter().filter(|source| source.repository().is_shallow()) {
        let name = source.name();
        output::warning(&format!(
            "{name} is a shallow clone, so little can be found; run `git fetch --unshallow` in it"
        ));
    }
}

type Update = fn(&Mirror) -> anyhow::Result<()>;

/// One bad argument among several is reported and passed over; if none is left, that is an error.
fn open(arguments: &[PathBuf], cache: Option<&Path>, update: Update) -> anyhow::Result<Vec<Source>> {
    let (mut sources, mut failures) = (Vec::new(), Vec::new());
    let found = Vec::from_iter(arguments.iter().flat_map(|argument| repositories(argument, cache, update)));
    // Finding a repository's first commit takes a walk through its history.
    for opened in
        found.into_par_iter().map(|found| Ok(Source::of_clone(found?)?)).collect::<Vec<anyhow::Result<_>>>()
    {
        match opened {
            Ok(source) => sources.push(source),
            Err(error) => failures.push(error),
        }
    }
    let last = if sources.is_empty() { failures.pop() } else { None };
    failures.iter().for_each(|error| output::warning(&format!("{error:#}; going on without it")));
    last.map_or(Ok(sources), Err)
}

fn repositories(argument: &Path, cache: Option<&Path>, update: Update) -> Vec<anyhow::Result<Repository>> {
    if let Some(url) = argument.to_str().filter(|text| is_url(text) && !argument.exists()) {
        return vec![fetch(url, cache, update)];
    }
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

/// `scheme://…`, or ssh's short form `user@host:path`.
fn is_url(text: &str) -> bool {
    text.contains("://")
        || text.split_once(':').is_some_and(|(host, _)| host.contains('@') && !host.contains('/'))
}

/// Clones or updates the URL's mirror in the cache.
fn fetch(url: &str, cache: Option<&Path>, update: Update) -> anyhow::Result<Repository> {
    let shown = mirror::without_credentials(url)?;
    let cache = cache.with_context(|| {
        Problem::new(format!("there is no cache folder to clone {shown} into"), "name one with --cache")
    })?;
    // The hash keeps namesakes apart; the name is for people.
    let name = Path::new(&shown).file_stem().unwrap_or("repository".as_ref());
    let dir = cache.join("mirrors").join(hex::encode(&Sha256::digest(&shown)[..8])).join(name);

    output::note(&format!("Fetching {shown}"));
    let mirror = Mirror { url: url.to_owned(), dir, token: None };
    update(&mirror).with_context(|| {
        Problem::new(
            format!("cannot fetch {shown}"),
            "check that `git clone` can read it, or give the path of a clone",
        )
    })?;
    Ok(Repository::open(&mirror.dir)?)
}
