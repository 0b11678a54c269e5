//! Where the plain files are. They need no lock on the store, so commands can use them while the
//! server runs. Every method that touches the disk blocks.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::files;
use crate::model::{InstallationId, Problem, RepositoryId};

pub(super) const CREDENTIALS: &str = "credentials.json";
pub(super) const INSTALLED: &str = "installations";
const RUNNING: &str = "running";

/// What set-up got from GitHub.
#[derive(Serialize, Deserialize)]
pub struct SavedCredentials {
    pub github_url: String,
    pub public_url: String,
    pub app_id: u64,
    pub private_key: String,
    pub webhook_secret: String,
    pub client_id: String,
    pub client_secret: String,
}

#[derive(Clone)]
pub struct DataFolder(PathBuf);

impl DataFolder {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Also proves that it can be written to.
    pub fn create(&self) -> anyhow::Result<()> {
        let created = files::create_private_dir(&self.0).and_then(|()| tempfile::tempfile_in(&self.0));
        created.map(drop).context(Problem::new(
            format!("cannot write to {}", self.0.display()),
            "set PRECFIX_DATA_DIR to a folder that this user can write to",
        ))
    }

    pub fn credentials_path(&self) -> PathBuf {
        self.0.join(CREDENTIALS)
    }

    pub fn credentials(&self) -> anyhow::Result<Option<SavedCredentials>> {
        files::read_json(&self.credentials_path())
    }

    pub fn save_credentials(&self, credentials: &SavedCredentials) -> anyhow::Result<()> {
        files::write_json(&self.credentials_path(), credentials)
    }

    pub fn of(&self, installation: InstallationId) -> Folder {
        self.folder_in(INSTALLED, installation)
    }

    pub(super) fn folder_in(&self, parent: &str, installation: InstallationId) -> Folder {
        Folder(self.0.join(parent).join(installation.to_string()))
    }

    /// Whether the last server ended without stopping in good order.
    pub fn was_left_running(&self) -> bool {
        self.0.join(RUNNING).exists()
    }

    pub fn set_running(&self, is_running: bool) -> anyhow::Result<()> {
        let path = self.0.join(RUNNING);
        if is_running { files::write(&path, "") } else { files::remove(&path) }
    }

    /// Where `precfix browse` keeps what people decide and teach there.
    pub fn for_browsing(&self) -> Folder {
        Folder(self.0.join("browse"))
    }

    /// The installations that have any data here.
    pub fn installations(&self) -> anyhow::Result<Vec<InstallationId>> {
        self.installations_in(INSTALLED)
    }

    pub(super) fn installations_in(&self, parent: &str) -> anyhow::Result<Vec<InstallationId>> {
        let names = files::names_in(&self.0.join(parent))?;
        Ok(names.iter().filter_map(|name| name.parse().ok()).map(InstallationId).collect())
    }
}

/// One installation's files. No path is shared between installations.
#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn create(&self) -> anyhow::Result<()> {
        files::create_private_dir(&self.0).with_context(|| format!("creating {}", self.0.display()))
    }

    /// To be held while a file is read, changed and written. The server and the command line share it.
    pub(super) fn lock(&self) -> anyhow::Result<File> {
        self.create()?;
        let path = self.path("decisions.lock");
        // A lock that root has made can still be taken by the server's user.
        let file = File::open(&path).or_else(|_| File::create(&path));
        file.and_then(|file| file.lock().map(|()| file))
            .with_context(|| format!("locking {}", path.display()))
    }

    pub fn mirror(&self, repository: RepositoryId) -> PathBuf {
        self.path("mirrors").join(format!("{repository}.git"))
    }

    pub fn mirrors(&self) -> anyhow::Result<Vec<RepositoryId>> {
        let names = files::names_in(&self.path("mirrors"))?;
        Ok(names
            .iter()
            .filter_map(|name| name.split_once(".git")?.0.parse().ok())
            .map(RepositoryId)
            .collect())
    }

    pub fn mining_cache(&self) -> PathBuf {
        self.path("cache")
    }

    /// Deletes a repository's code: its mirror, and what mining kept of it.
    pub fn forget(&self, repository: RepositoryId) -> anyhow::Result<()> {
        miner::forget(&self.mining_cache(), &repository.to_string()).context("clearing the mining cache")?;
        files::remove(&self.shadow_log(repository))?;
        files::remove(&self.settings_path(repository))?;
        self.forget_back_test(repository)?;
        // A clone that was killed leaves its code beside the mirror.
        let mirror = self.mirror(repository);
        ["new", "old", "lock"].iter().try_for_each(|end| files::remove(&mirror.with_added_extension(end)))?;
        files::remove(&mirror)
    }

    /// Adds a line to the record of what shadow mode would have posted.
    pub fn record_shadow(&self, repository: RepositoryId, entry: &impl Serialize) -> anyhow::Result<()> {
        files::append(&self.shadow_log(repository), &files::to_line(entry)?)
    }

    fn shadow_log(&self, repository: RepositoryId) -> PathBuf {
        self.path("shadow").join(format!("{repository}.jsonl"))
    }

    pub(super) fn delete(&self) -> anyhow::Result<()> {
        files::remove(&self.0)
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }
}
