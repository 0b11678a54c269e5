//! Bare copies of remote repositories. The only user of git transport.
//!
//! A token travels in a header that is configured in memory. In the URL it would be written to
//! disk, and gix refuses to hand credentials from a callback to a server on plain HTTP.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use gix::progress::Discard;
use gix::remote::{Direction, fetch::Tags};
use miner::CommitId;
use secrecy::{ExposeSecret, SecretString};

/// Holds the remote's default branch, whatever it is called there. `HEAD` points here.
const DEFAULT_BRANCH: &str = "refs/heads/main";

// All pull requests share two refs, so that negotiating a fetch does not slow down as they
// accumulate. Their commits stay readable because nothing collects garbage in a mirror.
const PULL_BASE: &str = "refs/review/base";
const PULL_HEAD: &str = "refs/review/head";

/// Every pack slows reading down, so a mirror with more is cloned afresh.
const MAX_PACKS: usize = 200;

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
        // Each fetch adds a pack and an index, and nothing here can merge them.
        if fs::read_dir(self.dir.join("objects/pack")).is_ok_and(|files| files.count() > 2 * MAX_PACKS) {
            let _lock = self.lock()?;
            let old = self.dir.with_added_extension("new");
            fs::remove_dir_all(&old).ok();
            fs::rename(&self.dir, &old)?;
        }
        self.fetch([("HEAD", DEFAULT_BRANCH)]).map(drop)
    }

    /// Every branch and tag besides, since a vulnerability is often fixed on an older line first.
    pub fn update_all(&self) -> anyhow::Result<()> {
        self.update()?;
        self.fetch([("refs/heads/*", "refs/remotes/origin/*"), ("refs/tags/*", "refs/tags/*")]).map(drop)
    }

    /// Fetches a pull request, even one from a fork, the branch that it targets, and the default one.
    pub fn fetch_pull(&self, number: u64, base_branch: &str) -> anyhow::Result<PullTips> {
        let base_ref = format!("refs/heads/{base_branch}");
        let head_ref = format!("refs/pull/{number}/head");
        let refs = [(base_ref.as_str(), PULL_BASE), (&head_ref, PULL_HEAD), ("HEAD", DEFAULT_BRANCH)];
        let [base, head, _] = self.fetch(refs)?;
        Ok(PullTips { base, head: head.with_context(|| format!("the remote has no {head_ref} yet"))? })
    }

    /// Fetches each `(remote, local)` ref and returns its commit, if the remote has one.
    fn fetch<const N: usize>(&self, refs: [(&str, &str); N]) -> anyhow::Result<[Option<CommitId>; N]> {
        // A mining makes hundreds of fetches, and would rarely get through them all at the first try.
        let again = |error| if self.token.is_some() { self.fetch_once(refs) } else { Err(error) };
        self.fetch_once(refs).or_else(again).or_else(again)
    }

    fn fetch_once<const N: usize>(&self, refs: [(&str, &str); N]) -> anyhow::Result<[Option<CommitId>; N]> {
        let _lock = self.lock().with_context(|| format!("locking {}", self.dir.display()))?;
        self.fetch_locked(refs, gix::hash::Kind::Sha1)
    }

    /// `hash` is for a mirror that has yet to be made.
    fn fetch_locked<const N: usize>(
        &self,
        refs: [(&str, &str); N],
        hash: gix::hash::Kind,
    ) -> anyhow::Result<[Option<CommitId>; N]> {
        if !self.dir.exists() {
            create(&self.dir, &self.url, hash).with_context(|| format!("creating {}", self.dir.display()))?;
        }
        for (_, local) in refs {
            // Under our lock, git's own can only be the remains of a killed process.
            fs::remove_file(self.dir.join(format!("{local}.lock"))).ok();
        }

        let repository = gix::open_opts(&self.dir, self.open_options())?;
        let refspecs = refs.map(|(remote, local)| format!("+{remote}:{local}"));
        let remote = repository
            .remote_at(self.url.as_str())?
            .with_refspecs(refspecs.iter().map(String::as_str), Direction::Fetch)?
            .with_fetch_tags(Tags::None);
        let mut connection = remote.connect(Direction::Fetch)?;
        if self.token.is_some() {
            // A refused token would otherwise lead to a password prompt on the server's terminal.
            connection.set_credentials(|_| Ok(None));
        }
        let fetch = connection.prepare_fetch(Discard, Default::default())?;
        // Only the remote can tell how it names objects.
        let theirs = fetch.ref_map().object_hash;
        if theirs != repository.object_hash() && hash == gix::hash::Kind::Sha1 {
            fs::remove_dir_all(&self.dir)?;
            return self.fetch_locked(refs, theirs);
        }

        let tips = refs.map(|(remote, _)| {
            let mut sources = fetch.ref_map().mappings.iter().map(|mapping| &mapping.remote);
            let source = sources.find(|source| source.as_name().is_some_and(|name| name == remote))?;
            source.as_id()?.to_string().parse().ok()
        });
        let present = HashSet::<_>::from_iter(
            fetch.ref_map().mappings.iter().filter_map(|mapping| mapping.local.clone()),
        );
        if !present.is_empty() {
            fetch.receive(Discard, &AtomicBool::new(false))?;
        }
        // gix keeps the refs that the remote has deleted.
        for prefix in refs.iter().filter_map(|(_, local)| local.strip_suffix('*')) {
            let references = repository.references()?;
            let gone = Vec::from_iter(
                references
                    .prefixed(prefix)?
                    .flatten()
                    .filter(|each| !present.contains(each.name().as_bstr())),
            );
            gone.into_iter().try_for_each(|reference| reference.delete())?;
        }
        Ok(tips)
    }

    /// Keeps other threads and processes from fetching until the file is dropped.
    fn lock(&self) -> std::io::Result<File> {
        if let Some(parent) = self.dir.parent() {
            fs::create_dir_all(parent)?;
        }
        let file = File::create(self.dir.with_added_extension("lock"))?;
        file.lock()?;
        Ok(file)
    }

    fn open_options(&self) -> gix::open::Options {
        let Some(token) = &self.token else {
            return gix::open::Options::default();
        };
        let basic = BASE64_STANDARD.encode(format!("x-access-token:{}", token.expose_secret()));
        // Isolated, so that no `insteadOf` of the server's user can send the token elsewhere.
        gix::open::Options::isolated()
            .config_overrides([format!("http.extraHeader=Authorization: Basic {basic}")])
    }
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

/// Initializes beside `dir` and renames, so that a crash leaves no half-made repository there.
fn create(dir: &Path, url: &str, hash: gix::hash::Kind) -> anyhow::Result<()> {
    let draft = dir.with_added_extension("new");
    if draft.exists() {
        fs::remove_dir_all(&draft)?;
    }
    let (kind, options) = (gix::create::Kind::Bare, gix::open::Options::isolated());
    gix::ThreadSafeRepository::init_opts(
        &draft,
        kind,
        gix::create::Options { object_hash: Some(hash), ..Default::default() },
        options,
    )?;
    fs::write(draft.join("HEAD"), format!("ref: {DEFAULT_BRANCH}\n"))?;

    // Fetches never read the origin, but the miner recognizes clones of one repository by it.
    let mut origin = gix::config::File::default();
    origin.set_raw_value("remote.origin.url", without_credentials(url)?.as_str())?;
    origin.write_to(&mut File::options().append(true).open(draft.join("config"))?)?;
    Ok(fs::rename(draft, dir)?)
}
