//! Everything that the server keeps in its data folder, as docs/operation.md lists it. The only
//! user of sled.
//!
//! sled does not fsync, and has been known not to open after a crash. So it holds only what can be
//! rebuilt, and what neither git nor GitHub could give back lives in plain files.

mod audit;
mod back_tests;
mod backup;
mod decisions;
mod files;
mod findings;
mod folder;
mod notes;
mod parked;
mod queue;
mod teachings;
mod templates;

use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::Timestamp;

pub use audit::Act;
pub use back_tests::{BackTest, Said};
pub use decisions::{Decider, Decision, Decisions};
pub use files::create_private_dir;
pub use findings::{Comment, Finding, Findings, Place, PullId};
pub use folder::{DataFolder, Folder, SavedCredentials};
pub use notes::Notes;
pub use parked::Parked;
pub use queue::{Entry, Queue};
pub use teachings::{Filed, Origin, RefusedFile, Teaching, Teachings};
pub use templates::{Audience, Provenance};

use crate::github::InstallationId;
use crate::jobs::{Job, Task};
use crate::problem::Problem;

const SLED: &str = "store";
/// Covers the keys and values of every tree.
const VERSION: &str = "1";
/// Records are small, and sled's default is 1 GiB.
const CACHE_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub struct Store {
    pub data: DataFolder,
    pub queue: Queue,
    db: sled::Db,
    findings: sled::Tree,
    notes: sled::Tree,
    writer: Arc<Mutex<()>>,
}

/// Why sled could not be used.
enum Failure {
    Damaged(String),
    Fatal(anyhow::Error),
}

impl Store {
    /// A damaged store is moved aside. A new one is filled from the plain files, and gets the jobs
    /// that ask GitHub for the rest.
    pub fn open(data: &DataFolder) -> anyhow::Result<Self> {
        data.create()?;
        let path = data.path().join(SLED);
        let store = Self::open_sound(data, &path).or_else(|failure| {
            let Failure::Damaged(cause) = failure else { return Err(failure) };
            let aside = path.with_extension(format!("damaged-{}", Timestamp::now().as_millisecond()));
            tracing::warn!("the store is damaged ({cause}); moving it to {} and rebuilding", aside.display());
            std::fs::rename(&path, aside).map_err(|error| Failure::Fatal(error.into()))?;
            Self::open_sound(data, &path)
        });
        let store = store.map_err(|failure| match failure {
            Failure::Damaged(cause) => {
                anyhow::anyhow!("a new store in {} is damaged too: {cause}", path.display())
            }
            Failure::Fatal(error) => error,
        })?;

        let is_new = store.db.get("version")?.is_none();
        for installation in data.installations()? {
            store.findings(installation).replay_journal()?;
            if is_new {
                store.queue.ensure(Job { installation, task: Task::Recover(None) })?;
            }
        }
        store.db.insert("version", VERSION)?;
        Ok(store)
    }

    fn open_sound(data: &DataFolder, path: &Path) -> Result<Self, Failure> {
        let damaged = |error: &dyn std::fmt::Display| Failure::Damaged(error.to_string());
        let open = || {
            let db = open_sled(path)?;
            if let Some(version) = db
                .get("version")
                .map_err(|error| damaged(&error))?
                .filter(|found| found != VERSION.as_bytes())
            {
                return Err(Failure::Fatal(
                    files::unknown_version(path, String::from_utf8_lossy(&version)).into(),
                ));
            }
            let read = || -> anyhow::Result<Self> {
                let (findings, notes) = (db.open_tree("findings")?, db.open_tree("notes")?);
                let store = Self {
                    data: data.clone(),
                    queue: Queue::open(&db)?,
                    db,
                    findings,
                    notes,
                    writer: Arc::default(),
                };
                store.queue.entries()?;
                data.installations()?.into_iter().try_for_each(|id| store.findings(id).all().map(drop))?;
                Ok(store)
            };
            read().map_err(|error| damaged(&error))
        };
        // sled panics on some kinds of damage.
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(open))
            .unwrap_or_else(|_| Err(damaged(&"it cannot be read")))
    }

    pub fn findings(&self, installation: InstallationId) -> Findings {
        let (tree, writer) = (self.findings.clone(), Arc::clone(&self.writer));
        Findings { tree, installation, folder: self.data.of(installation), writer }
    }

    /// An installation's notes, or for None the App's.
    pub fn notes(&self, installation: Option<InstallationId>) -> Notes {
        let prefix = installation.map_or("app/".to_owned(), |id| format!("{id}/"));
        Notes { tree: self.notes.clone(), prefix }
    }

    /// Deletes an installation's findings and notes.
    pub fn forget(&self, installation: InstallationId) -> anyhow::Result<()> {
        for tree in [&self.findings, &self.notes] {
            for key in tree.scan_prefix(format!("{installation}/")).keys() {
                tree.remove(key?)?;
            }
        }
        Ok(())
    }

    /// Makes the writes so far survive the process. sled's own `flush_async` can deadlock.
    pub async fn flush(&self) -> anyhow::Result<()> {
        let db = self.db.clone();
        tokio::task::spawn_blocking(move || db.flush()).await??;
        Ok(())
    }
}

fn open_sled(path: &Path) -> Result<sled::Db, Failure> {
    let config = sled::Config::new().path(path).cache_capacity(CACHE_BYTES);
    // The lock of a server that has just stopped can linger.
    for _ in 0..20 {
        match config.open() {
            Ok(db) => return Ok(db),
            Err(sled::Error::Io(error)) if error.to_string().contains("could not acquire lock") => {
                std::thread::sleep(Duration::from_millis(100));
            }
            // What the system refuses, a new store would not mend.
            Err(sled::Error::Io(error))
                if error.raw_os_error().is_some() && error.kind() != ErrorKind::NotFound =>
            {
                let cause = format!("cannot open the store in {}: {error}", path.display());
                return Err(Failure::Fatal(
                    Problem::new(cause, "check its permissions, and the free space").into(),
                ));
            }
            Err(error) => return Err(Failure::Damaged(error.to_string())),
        }
    }
    Err(Failure::Fatal(
        Problem::new(
            format!("the store in {} is open in another process", path.display()),
            "stop the other server, or give this one its own PRECFIX_DATA_DIR",
        )
        .into(),
    ))
}
