//! One exchange with the remote. The caller holds the mirror's lock.
//!
//! A token travels in a header that is configured in memory. In the URL it would be written to
//! disk, and gix refuses to hand credentials from a callback to a server on plain HTTP.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use gix::bstr::BString;
use gix::progress::Discard;
use gix::remote::{Direction, fetch::Tags};
use miner::CommitId;
use secrecy::ExposeSecret;

use super::{DEFAULT_BRANCH, Mirror};

// All pull requests share two refs, so that negotiating a fetch does not slow down as they
// accumulate. Their commits stay readable until the mirror is cloned afresh.
const PULL_BASE: &str = "refs/review/base";
const PULL_HEAD: &str = "refs/review/head";

/// What the server may spend on indexing a pack. A thread holds a base, a delta and their result.
struct Indexing {
    threads: usize,
    object_mib: usize,
}

/// Anyone may open a pull request. GitHub takes no file over 100 MiB.
const FOR_A_PULL: Indexing = Indexing { threads: 1, object_mib: 128 };

/// An Enterprise Server can allow larger files, and history keeps them for good.
const FOR_BRANCHES: Indexing = Indexing { threads: 2, object_mib: 1024 };

/// Fetching the same commits again would fail the same way.
#[derive(Debug, thiserror::Error)]
#[error("its commits hold a file of over {0} MiB; rewrite them without it")]
pub struct ObjectTooLarge(usize);

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted<'a> {
    DefaultBranch,
    /// And every tag.
    AllBranches,
    /// Two of the remote's refs, and the default branch.
    Pull {
        base: &'a str,
        head: &'a str,
    },
}

impl<'a> Wanted<'a> {
    /// Each as `(remote, local)`.
    fn refs(self) -> Vec<(&'a str, &'static str)> {
        let mut refs = vec![("HEAD", DEFAULT_BRANCH)];
        match self {
            Self::DefaultBranch => {}
            Self::AllBranches => {
                refs.extend([("refs/heads/*", "refs/remotes/origin/*"), ("refs/tags/*", "refs/tags/*")]);
            }
            Self::Pull { base, head } => refs.extend([(base, PULL_BASE), (head, PULL_HEAD)]),
        }
        refs
    }
}

/// By the remote's names for its refs.
pub type Tips = HashMap<String, CommitId>;

pub enum Outcome {
    Fetched(Tips),
    /// Nothing was fetched, since the remote names objects by this hash and the mirror by another.
    OtherHash(gix::hash::Kind),
}

impl Outcome {
    pub fn tips(self) -> anyhow::Result<Tips> {
        match self {
            Self::Fetched(tips) => Ok(tips),
            Self::OtherHash(hash) => bail!("the remote changed to {hash} during the fetch; try again"),
        }
    }
}

/// Whether [`Wanted::AllBranches`] was ever fetched into `dir`.
pub fn has_other_branches(dir: &Path) -> bool {
    dir.join("refs/remotes").exists()
}

/// `dir` is the mirror's folder, or its draft.
pub fn run(mirror: &Mirror, dir: &Path, wanted: Wanted) -> anyhow::Result<Outcome> {
    // Under our lock, git's own can only be the remains of a killed process.
    fs::remove_file(dir.join("packed-refs.lock")).ok();
    sweep(&dir.join("refs"));
    let indexing = if matches!(wanted, Wanted::Pull { .. }) { FOR_A_PULL } else { FOR_BRANCHES };
    let repository = gix::open_opts(dir, open_options(mirror, &indexing))?;
    exchange(mirror, &repository, &wanted.refs()).map_err(|error| {
        // gix's own words would send the operator looking for more memory.
        if mirror.token.is_none() || !format!("{error:#}").contains("Entry too large") {
            return error;
        }
        error.context(ObjectTooLarge(indexing.object_mib))
    })
}

fn exchange(mirror: &Mirror, repository: &gix::Repository, refs: &[(&str, &str)]) -> anyhow::Result<Outcome> {
    let refspecs = Vec::from_iter(refs.iter().map(|(remote, local)| format!("+{remote}:{local}")));
    let remote = repository
        .remote_at(mirror.url.as_str())?
        .with_refspecs(refspecs.iter().map(String::as_str), Direction::Fetch)?
        .with_fetch_tags(Tags::None);
    let mut connection = remote.connect(Direction::Fetch)?;
    if mirror.token.is_some() {
        // A refused token would otherwise lead to a password prompt on the server's terminal.
        connection.set_credentials(|_| Ok(None));
    }
    let fetch = connection.prepare_fetch(Discard, Default::default())?;
    let map = fetch.ref_map();
    if map.object_hash != repository.object_hash() {
        return Ok(Outcome::OtherHash(map.object_hash));
    }

    let (born, unborn): (Vec<_>, Vec<_>) =
        map.mappings.iter().partition(|each| each.remote.as_id().is_some());
    // gix would copy a `HEAD` that has no commit as a symbolic ref, and `main` would point at itself.
    if !born.is_empty() && !unborn.is_empty() && refs[0].0 == "HEAD" {
        drop(fetch);
        return exchange(mirror, repository, &refs[1..]);
    }
    let tips = Tips::from_iter(born.iter().filter_map(|each| {
        Some((each.remote.as_name()?.to_string(), each.remote.as_id()?.to_string().parse().ok()?))
    }));
    prune(repository, refs, &born.iter().filter_map(|each| each.local.clone()).collect())
        .context("deleting the branches and tags that the remote no longer has")?;
    if !born.is_empty() {
        fetch.receive(Discard, &AtomicBool::new(false))?;
    }
    Ok(Outcome::Fetched(tips))
}

/// gix keeps the refs that the remote has deleted, and `release` would be in the way of `release/1.2`.
fn prune(repository: &gix::Repository, refs: &[(&str, &str)], kept: &HashSet<BString>) -> anyhow::Result<()> {
    for prefix in refs.iter().filter_map(|(_, local)| local.strip_suffix('*')) {
        let references = repository.references()?;
        let all = references.prefixed(prefix)?.flatten();
        let gone = Vec::from_iter(all.filter(|each| !kept.contains(each.name().as_bstr())));
        gone.into_iter().try_for_each(|reference| reference.delete())?;
        sweep(&repository.path().join(prefix));
    }
    Ok(())
}

/// Deletes the lock files and empty folders under a folder of refs. Either would block a ref.
fn sweep(folder: &Path) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.is_dir() {
            sweep(&path);
            fs::remove_dir(path).ok();
        } else if path.extension().is_some_and(|extension| extension == "lock") {
            fs::remove_file(path).ok();
        }
    }
}

fn open_options(mirror: &Mirror, indexing: &Indexing) -> gix::open::Options {
    let Some(token) = &mirror.token else {
        return gix::open::Options::default();
    };
    let basic = BASE64_STANDARD.encode(format!("x-access-token:{}", token.expose_secret()));
    // Isolated, so that no `insteadOf` of the server's user can send the token elsewhere.
    gix::open::Options::isolated().config_overrides([
        format!("http.extraHeader=Authorization: Basic {basic}"),
        format!("pack.threads={}", indexing.threads),
        format!("gitoxide.objects.allocLimit={}", indexing.object_mib << 20),
    ])
}
