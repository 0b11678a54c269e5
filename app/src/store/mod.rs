//! Everything that the server keeps in its data folder, as docs/operation.md lists it. The only
//! user of sled.
//!
//! sled has been known not to open after a crash. So it holds only what can be
//! rebuilt, and what neither git nor GitHub could give back lives in plain files.

mod audit;
mod back_tests;
mod backup;
mod comment_records;
mod db;
mod decisions;
mod files;
mod folder;
mod former;
mod irreplaceable;
mod notes;
mod parked;
mod queue;
mod settings;
mod teachings;
mod templates;
mod uninstalled;

use std::path::Path;
use std::sync::{Arc, Mutex};

pub use audit::Act;
pub use back_tests::{BackTest, Said};
pub use comment_records::CommentRecords;
pub use decisions::{Decider, Decision, Decisions, Step, family_lineage, family_named};
pub use files::create_private_dir;
pub use folder::{DataFolder, Folder, SavedCredentials};
pub use notes::Notes;
pub use parked::Parked;
pub use queue::{Entry, Queue};
pub use settings::Defaults;
pub use teachings::{Filed, Origin, RefusedFile, Teaching, Teachings};
pub use templates::{Audience, Provenance};

use crate::model::{InstallationId, Job, RepositoryId, Task};
use db::{Db, Failure};

const SLED: &str = "store";
/// Covers the keys and values of every tree.
const VERSION: &str = "1";
/// The tree keeps the name that release 0.1.0 gave it.
const COMMENT_RECORDS: &str = "findings";
const NOTES: &str = "notes";

#[derive(Clone)]
pub struct Store {
    pub data: DataFolder,
    pub queue: Queue,
    db: Db,
    writer: Arc<Mutex<()>>,
}

impl Store {
    /// A damaged store is replaced. A new one is filled from the plain files, and gets the jobs
    /// that ask GitHub for the rest.
    pub fn open(data: &DataFolder) -> anyhow::Result<Self> {
        data.create()?;
        let path = data.path().join(SLED);
        let store = match Self::open_sound(data, &path) {
            Err(Failure::Damaged(cause)) => {
                tracing::warn!("the store is damaged ({cause}), and is being rebuilt");
                files::remove(&path)?;
                Self::open_sound(data, &path)?
            }
            opened => opened?,
        };
        // Copies of the store quote code, and no uninstall would reach them.
        let copies = files::names_in(data.path())?.into_iter().filter(|name| {
            name.starts_with("store.damaged-") || matches!(name.as_str(), "store.new" | "store.old")
        });
        copies.into_iter().try_for_each(|name| files::remove(&data.path().join(name)))?;

        let is_new = store.db.with(|db| Ok(db.get("version")?.is_none()))?;
        for installation in data.installations()? {
            store.comment_records(installation).replay_journal()?;
            store.move_settings_to_files(installation)?;
            if is_new {
                store.queue.ensure(Job { installation, task: Task::Recover(None) })?;
            }
        }
        store.db.with(|db| Ok(db.insert("version", VERSION)?))?;
        Ok(store)
    }

    fn open_sound(data: &DataFolder, path: &Path) -> Result<Self, Failure> {
        let damaged = |error: anyhow::Error| Failure::Damaged(error.to_string());
        let installations = data.installations().map_err(Failure::Fatal)?;
        let open = || {
            let db = Db::open(path)?;
            let version = db.with(|db| Ok(db.get("version")?)).map_err(damaged)?;
            if let Some(version) = version.filter(|found| found != VERSION.as_bytes()) {
                return Err(Failure::Fatal(files::unknown_version(path, version.escape_ascii()).into()));
            }
            let read = || -> anyhow::Result<Self> {
                let store = Self { data: data.clone(), queue: Queue::open(&db)?, db, writer: Arc::default() };
                installations.iter().try_for_each(|id| store.comment_records(*id).all().map(drop))?;
                Ok(store)
            };
            read().map_err(damaged)
        };
        // sled panics on some kinds of damage.
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(open))
            .unwrap_or_else(|_| Err(Failure::Damaged("it cannot be read".to_owned())))
    }

    /// Release 0.1.0 kept the last sound settings among the notes, where they could be lost.
    fn move_settings_to_files(&self, installation: InstallationId) -> anyhow::Result<()> {
        let notes = self.notes(Some(installation));
        for (repository, text) in notes.under::<String>("config/")? {
            self.data.of(installation).save_settings(RepositoryId(repository.parse()?), &text)?;
            notes.remove(&format!("config/{repository}"))?;
        }
        Ok(())
    }

    pub fn comment_records(&self, installation: InstallationId) -> CommentRecords {
        let (table, writer) = (self.db.table(COMMENT_RECORDS), Arc::clone(&self.writer));
        CommentRecords { table, installation, folder: self.data.of(installation), writer }
    }

    /// An installation's notes, or for None the App's.
    pub fn notes(&self, installation: Option<InstallationId>) -> Notes {
        let prefix = installation.map_or("app/".to_owned(), |id| format!("{id}/"));
        Notes { table: self.db.table(NOTES), prefix }
    }

    /// Deletes an installation's records and notes, and leaves none of them readable. It blocks.
    pub fn forget(&self, installation: InstallationId) -> anyhow::Result<()> {
        for name in [COMMENT_RECORDS, NOTES] {
            self.db.table(name).remove_under(&format!("{installation}/"))?;
        }
        self.db.rewrite()
    }

    /// Puts the writes so far on the disk. sled's own `flush_async` can deadlock.
    pub async fn flush(&self) -> anyhow::Result<()> {
        let db = self.db.clone();
        tokio::task::spawn_blocking(move || db.flush()).await?
    }
}
