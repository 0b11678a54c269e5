//! Stores the record of each review comment.
//!
//! A record that people have responded to is also appended to a journal, from which it is restored at
//! every start. GitHub could not give back the votes on a deleted comment, or a dismissal.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use super::db::Table;
use super::{Folder, files};
use crate::model::{CommentRecord, CommentState, InstallationId, PullId, RepositoryId};

pub(super) const JOURNAL: &str = "responses.jsonl";

/// The keys of the records in a journal, which has one line for each change to a record.
pub(super) fn keys_in(journal: &str) -> BTreeSet<(RepositoryId, u64, String)> {
    let records =
        journal.lines().filter_map(|line| files::from_json::<CommentRecord>(line, JOURNAL.as_ref()).ok());
    records.map(|record| (record.pull.repository, record.pull.number, record.key)).collect()
}

impl Folder {
    /// The records that people have responded to, for a command that runs while the server holds the store.
    pub fn responses(&self) -> anyhow::Result<Vec<CommentRecord>> {
        let path = self.path(JOURNAL);
        let journal = files::read_bytes(&path)?.unwrap_or_default();
        let records = files::whole_lines(&journal).filter_map(|line| files::from_json(line, &path).ok());
        let keyed = records
            .map(|each: CommentRecord| ((each.pull.repository, each.pull.number, each.key.clone()), each));
        // Each change to a record has a line, and the last one holds.
        let mut latest = BTreeMap::new();
        latest.extend(keyed);
        Ok(latest.into_values().collect())
    }
}

/// One installation's records, under `installation/repository/pull/key`.
pub struct CommentRecords {
    pub(super) table: Table,
    pub(super) installation: InstallationId,
    pub(super) folder: Folder,
    /// A poll and a review may change one record at once.
    pub(super) writer: Arc<Mutex<()>>,
}

impl CommentRecords {
    pub fn all(&self) -> anyhow::Result<Vec<CommentRecord>> {
        self.under(&format!("{}/", self.installation))
    }

    pub fn on(&self, pull: PullId) -> anyhow::Result<Vec<CommentRecord>> {
        self.under(&self.key(pull, ""))
    }

    pub fn get(&self, pull: PullId, key: &str) -> anyhow::Result<Option<CommentRecord>> {
        self.table.get(&self.key(pull, key))
    }

    /// Saves a record, unless one that was posted has its key.
    pub fn add(&self, record: CommentRecord) -> anyhow::Result<()> {
        self.change(self.key(record.pull, &record.key), |old| match old {
            Some(old) if old.comment != CommentState::Withheld => Some(old),
            old => Some(CommentRecord { is_journaled: old.is_some_and(|old| old.is_journaled), ..record }),
        })
    }

    /// Changes the stored version of a record, which may be newer than the one given.
    pub fn update(
        &self,
        record: &CommentRecord,
        change: impl FnOnce(&mut CommentRecord),
    ) -> anyhow::Result<()> {
        self.change(self.key(record.pull, &record.key), |mut stored| {
            stored.as_mut().map(change);
            stored
        })
    }

    pub fn remove(&self, record: &CommentRecord) -> anyhow::Result<()> {
        self.table.remove(&self.key(record.pull, &record.key))
    }

    fn change(
        &self,
        key: String,
        change: impl FnOnce(Option<CommentRecord>) -> Option<CommentRecord>,
    ) -> anyhow::Result<()> {
        tokio::task::block_in_place(|| {
            let _writer = self.writer.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            let old: Option<CommentRecord> = self.table.get(&key)?;
            let Some(mut new) = change(old.clone()).filter(|new| old.as_ref() != Some(new)) else {
                return Ok(());
            };
            new.is_journaled |= new.has_response();
            if new.is_journaled {
                files::append(&self.folder.path(JOURNAL), &files::to_line(&new)?)?;
            }
            self.table.set(&key, &new)
        })
    }

    /// Puts the journal's records in the store, and leaves it one line for each. A journal with
    /// anything that cannot be read is left exactly as it is.
    pub fn replay_journal(&self) -> anyhow::Result<()> {
        let path = self.folder.path(JOURNAL);
        let Some(journal) = files::read_bytes(&path)? else { return Ok(()) };
        let (mut latest, mut is_sound) = (BTreeMap::new(), journal.ends_with(b"\n"));
        for line in files::whole_lines(&journal) {
            match files::from_json::<CommentRecord>(line, &path) {
                Ok(record) => drop(latest.insert(self.key(record.pull, &record.key), (record, line))),
                Err(error) => {
                    tracing::warn!("passing over a line: {error:#}");
                    is_sound = false;
                }
            }
        }
        latest.iter().try_for_each(|(key, (record, _))| self.table.set(key, record))?;
        let lines = Vec::from_iter(latest.values().map(|(_, line)| *line));
        if is_sound { files::write(&path, lines.concat()) } else { Ok(()) }
    }

    fn key(&self, pull: PullId, key: &str) -> String {
        format!("{}/{}/{}/{key}", self.installation, pull.repository, pull.number)
    }

    fn under(&self, prefix: &str) -> anyhow::Result<Vec<CommentRecord>> {
        Ok(self.table.under(prefix)?.into_iter().map(|(_, record)| record).collect())
    }
}
