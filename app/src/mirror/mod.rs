//! Bare copies of remote repositories. The only user of git transport.
//!
//! A mirror holds nothing that the remote could not give again, so none is ever repaired: one that
//! is damaged or has grown too large is cloned afresh.

mod check;
mod fetch;
mod manifest;
mod packs;
mod pending_clone;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Context;
use miner::CommitId;
use secrecy::SecretString;

pub use fetch::ObjectTooLarge;

use fetch::{Tips, Wanted};
use manifest::Manifest;
use pending_clone::PendingClone;

/// Holds the remote's default branch, whatever it is called there. `HEAD` points here.
const DEFAULT_BRANCH: &str = "refs/heads/main";

/// A remote repository and the folder that mirrors it. Every method blocks.
pub struct Mirror {
    pub url: String,
    pub dir: PathBuf,
    /// Without one, the user's own git configuration and credential helpers apply.
    pub token: Option<SecretString>,
}

/// The two sides of a pull request, as the remote had them.
pub struct PullTips {
    /// None if that branch has been deleted.
    pub base: Option<CommitId>,
    pub head: CommitId,
}

impl Mirror {
    /// Clones or updates the default branch, as `HEAD`. An empty remote gives an empty mirror.
    pub fn update(&self) -> anyhow::Result<()> {
        self.fetch(Wanted::DefaultBranch).map(drop)
    }

    /// Every branch and tag besides, since a vulnerability is often fixed on an older line first.
    pub fn update_all(&self) -> anyhow::Result<()> {
        self.fetch(Wanted::AllBranches).map(drop)
    }

    /// Fetches a pull request, even one from a fork, the branch that it targets, and the default one.
    pub fn fetch_pull(&self, number: u64, base_branch: &str) -> anyhow::Result<PullTips> {
        let (base, head) = (format!("refs/heads/{base_branch}"), format!("refs/pull/{number}/head"));
        let tips = self.fetch(Wanted::Pull { base: &base, head: &head })?;
        let tip = |name: &str| tips.get(name).copied();
        Ok(PullTips {
            base: tip(&base),
            head: tip(&head).with_context(|| format!("the remote has no {head} yet"))?,
        })
    }

    /// For a reader that found objects missing: has the mirror cloned afresh at its next fetch.
    ///
    /// Returns false, and does nothing, if there is no mirror or if it was cloned afresh for this
    /// reason within a day. The remote itself may lack the objects.
    pub fn distrust(dir: &Path) -> bool {
        let is_recent = Manifest::read(dir).ok().flatten().is_some_and(|known| known.was_just_distrusted());
        dir.exists()
            && !is_recent
            && check::mark_distrusted(dir)
                .inspect_err(|error| tracing::warn!("cannot mark {} as damaged: {error}", dir.display()))
                .is_ok()
    }

    /// Whether it waits to be cloned afresh.
    pub fn is_distrusted(dir: &Path) -> bool {
        check::is_distrusted(dir)
    }

    /// The tip of the default branch, at a small part of the cost of opening the mirror. None if
    /// only that could tell.
    pub fn tip(dir: &Path) -> Option<CommitId> {
        fs::read_to_string(dir.join(DEFAULT_BRANCH)).ok()?.trim().parse().ok()
    }

    fn fetch(&self, wanted: Wanted) -> anyhow::Result<Tips> {
        // A mining makes hundreds of fetches, and would rarely get through them all at the first try.
        let again = |error: anyhow::Error| match self.token.is_some() && !error.is::<ObjectTooLarge>() {
            true => self.fetch_once(wanted),
            false => Err(error),
        };
        self.fetch_once(wanted).or_else(again).or_else(again)
    }

    fn fetch_once(&self, wanted: Wanted) -> anyhow::Result<Tips> {
        let shown = self.dir.display();
        let _lock = self.lock().with_context(|| format!("locking {shown}"))?;
        PendingClone::clear(&self.dir)?;

        let mut is_fresh = !self.dir.exists();
        if !is_fresh && let Err(damage) = check::run(&self.dir) {
            tracing::warn!("cloning {shown} afresh, since it is damaged: {damage:#}");
            is_fresh = true;
        }
        let mut is_stuck = false;
        if is_fresh {
            self.clone_afresh(wanted)?;
        } else if let Some(reason) = self.tidy()? {
            tracing::info!("cloning {shown} afresh, since {reason}");
            // The old one still works, and the disk may have no room for two.
            let cloned = self.clone_afresh(wanted);
            is_stuck = cloned.inspect_err(|error| tracing::warn!("keeping {shown}: {error:#}")).is_err();
        }
        if is_fresh && !matches!(wanted, Wanted::Pull { .. }) {
            return Ok(Tips::new());
        }

        let mut manifest = Manifest::read_or_adopt(&self.dir)?;
        let tips = match fetch::run(self, &self.dir, wanted)? {
            fetch::Outcome::Fetched(tips) => tips,
            fetch::Outcome::OtherHash(_) => {
                self.clone_afresh(wanted)?;
                manifest = Manifest::read_or_adopt(&self.dir)?;
                fetch::run(self, &self.dir, wanted)?.tips()?
            }
        };
        let has_widened = wanted == Wanted::AllBranches && !manifest.has_all_branches;
        manifest.has_all_branches |= has_widened;
        if has_widened || is_stuck {
            manifest.cloned_bytes = packs::total_bytes(&packs::list(&self.dir)?);
        }
        manifest.record(&self.dir)?;
        Ok(tips)
    }

    /// Keeps a sound mirror's packs few. Returns a reason if only a fresh clone would do.
    fn tidy(&self) -> anyhow::Result<Option<String>> {
        let manifest = Manifest::read_or_adopt(&self.dir)?;
        // From here on a killed fetch leaves a pack that is known to be no loss.
        manifest.record(&self.dir)?;
        packs::remove_leftovers(&self.dir)?;
        let packs = packs::list(&self.dir)?;
        if manifest.is_outgrown_at(packs::total_bytes(&packs)) {
            return Ok(Some("it has doubled in size".to_owned()));
        }
        let merged = packs::merge_smallest(&self.dir, packs, &manifest);
        Ok(merged.err().map(|error| format!("its packs cannot be merged: {error:#}")))
    }

    /// Takes no pull request, so that one which cannot be fetched does not waste the clone.
    fn clone_afresh(&self, wanted: Wanted) -> anyhow::Result<()> {
        let old = Manifest::read(&self.dir).ok().flatten();
        let has_all_branches = wanted == Wanted::AllBranches
            || old.as_ref().map_or_else(|| fetch::has_other_branches(&self.dir), |old| old.has_all_branches);
        let wanted = if has_all_branches { Wanted::AllBranches } else { Wanted::DefaultBranch };

        let mut draft = PendingClone::create(&self.dir, &self.url, gix::hash::Kind::Sha1)?;
        // Only the remote can tell how it names objects.
        if let fetch::Outcome::OtherHash(hash) = fetch::run(self, draft.dir(), wanted)? {
            drop(draft);
            draft = PendingClone::create(&self.dir, &self.url, hash)?;
            fetch::run(self, draft.dir(), wanted)?.tips()?;
        }

        let mut manifest = Manifest::read_or_adopt(draft.dir())?;
        manifest.has_all_branches = has_all_branches;
        manifest.distrusted_at = match check::is_distrusted(&self.dir) {
            true => Some(jiff::Timestamp::now()),
            false => old.and_then(|old| old.distrusted_at),
        };
        manifest.record(draft.dir())?;
        draft.replace(&self.dir).with_context(|| format!("moving a fresh clone to {}", self.dir.display()))
    }

    /// Keeps other threads and processes from fetching until the file is dropped.
    fn lock(&self) -> std::io::Result<File> {
        if let Some(parent) = self.dir.parent() {
            fs::create_dir_all(parent)?;
        }
        let file = File::create(lock_path(&self.dir))?;
        file.lock()?;
        Ok(file)
    }
}

fn lock_path(dir: &Path) -> PathBuf {
    dir.with_added_extension("lock")
}

/// Without the user's configuration, as the miner opens it.
fn open(dir: &Path) -> anyhow::Result<gix::Repository> {
    Ok(gix::open_opts(dir, gix::open::Options::isolated())?)
}

/// The URL in a form that is safe to show and to store.
pub fn without_credentials(url: &str) -> anyhow::Result<String> {
    // The parser's own error would quote the URL.
    let mut url = gix::url::parse(url).ok().context("a repository's URL is malformed")?;
    url.set_password(None);
    if url.scheme != gix::url::Scheme::Ssh {
        // Over HTTP, a token can stand in the user's place.
        url.set_user(None);
    }
    Ok(url.to_bstring().to_string())
}

#[cfg(test)]
mod tests;
