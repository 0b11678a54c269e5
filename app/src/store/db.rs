//! sled, behind handles that outlive a rewrite of its files.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use anyhow::Context;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::files;
use crate::model::Problem;

/// Records are small, and sled's default is 1 GiB.
const CACHE_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub struct Db {
    path: PathBuf,
    /// None only after a rewrite has failed half way.
    open: Arc<RwLock<Option<sled::Db>>>,
}

/// Why sled could not be used.
pub enum Failure {
    Damaged(String),
    Fatal(anyhow::Error),
}

impl From<Failure> for anyhow::Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Damaged(cause) => anyhow::anyhow!("a new store is damaged: {cause}"),
            Failure::Fatal(error) => error,
        }
    }
}

impl Db {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        Ok(Self { path: path.to_owned(), open: Arc::new(RwLock::new(Some(open_sled(path)?))) })
    }

    pub fn with<T>(&self, work: impl FnOnce(&sled::Db) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let open = self.open.read().unwrap_or_else(PoisonError::into_inner);
        work(open.as_ref().context("the store could not be opened again")?)
    }

    pub fn table(&self, name: &'static str) -> Table {
        Table { db: self.clone(), name }
    }

    /// sled's own flush does not fsync on Linux. It blocks.
    pub fn flush(&self) -> anyhow::Result<()> {
        self.with(|db| {
            db.flush()?;
            Ok(File::open(self.path.join("db"))?.sync_data()?)
        })
    }

    /// Copies what it holds to new files, since sled leaves what was removed readable in the old
    /// ones. It blocks.
    pub fn rewrite(&self) -> anyhow::Result<()> {
        let mut open = self.open.write().unwrap_or_else(PoisonError::into_inner);
        let (draft, old) = (self.path.with_extension("new"), self.path.with_extension("old"));
        files::remove(&draft)?;
        let (from, to) = (open.as_ref().context("the store is closed")?, open_sled(&draft)?);
        for name in from.tree_names() {
            let copy = to.open_tree(&name)?;
            for record in from.open_tree(&name)?.iter() {
                let (key, value) = record?;
                copy.insert(key, value)?;
            }
        }
        to.flush()?;
        drop((to, open.take()));
        fs::rename(&self.path, &old)?;
        fs::rename(&draft, &self.path)?;
        *open = Some(open_sled(&self.path)?);
        files::remove(&old)
    }
}

/// One of sled's trees, with JSON for its values.
#[derive(Clone)]
pub struct Table {
    db: Db,
    name: &'static str,
}

impl Table {
    pub fn with<T>(&self, work: impl FnOnce(&sled::Tree) -> anyhow::Result<T>) -> anyhow::Result<T> {
        self.db.with(|db| work(&db.open_tree(self.name)?))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> anyhow::Result<Option<T>> {
        self.with(|tree| Ok(tree.get(key)?.map(|value| serde_json::from_slice(&value)).transpose()?))
    }

    pub fn set(&self, key: &str, value: &impl Serialize) -> anyhow::Result<()> {
        self.with(|tree| Ok(tree.insert(key, serde_json::to_vec(value)?).map(drop)?))
    }

    pub fn remove(&self, key: &str) -> anyhow::Result<()> {
        self.with(|tree| Ok(tree.remove(key).map(drop)?))
    }

    /// The records whose keys start with `prefix`, each with the rest of its key.
    pub fn under<T: DeserializeOwned>(&self, prefix: &str) -> anyhow::Result<Vec<(String, T)>> {
        let read = |record: sled::Result<(sled::IVec, sled::IVec)>| {
            let (key, value) = record?;
            Ok((str::from_utf8(&key[prefix.len()..])?.to_owned(), serde_json::from_slice(&value)?))
        };
        self.with(|tree| tree.scan_prefix(prefix).map(read).collect())
    }

    pub fn remove_under(&self, prefix: &str) -> anyhow::Result<()> {
        self.with(|tree| {
            Ok(tree.scan_prefix(prefix).keys().try_for_each(|key| tree.remove(key?).map(drop))?)
        })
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

#[cfg(test)]
impl Db {
    pub fn temporary() -> Self {
        let db = sled::Config::new().temporary(true).open().unwrap();
        Self { path: PathBuf::new(), open: Arc::new(RwLock::new(Some(db))) }
    }
}
