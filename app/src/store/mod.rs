//! Everything that the server keeps in its data folder. The only user of sled.
//!
//! ```text
//! store/                 sled: the job queue, and the findings that were posted
//! installations/ID/
//!     retired.json       people's decisions
//!     all.toml           templates from all repositories
//!     public.toml        templates from the public ones alone
//!     mirrors/  cache/   git mirrors, and the miner's cache
//! ```
//!
//! sled's `flush` survives the death of the process but does not fsync, so what neither git nor
//! GitHub could give back lives in plain files.

mod findings;
mod folder;
mod queue;
mod retirements;
mod templates;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};

pub use findings::{Finding, Findings, PullId};
pub use folder::Folder;
pub use queue::{Entry, Queue};
pub use retirements::Retirement;
pub use templates::{Audience, Learned};

use crate::github::InstallationId;
use crate::problem::Problem;

/// Covers the keys and values of every tree.
const VERSION: &str = "1";
/// Records are small, and sled's default is 1 GiB.
const CACHE_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub struct Store {
    db: sled::Db,
    installations: PathBuf,
}

impl Store {
    pub fn open(data_dir: &Path) -> anyhow::Result<Self> {
        let installations = data_dir.join("installations");
        create_private_dir(&installations).context(Problem::new(
            format!("cannot create {}", installations.display()),
            "set PRECFIX_DATA_DIR to a folder that this user can write to",
        ))?;

        let path = data_dir.join("store");
        let db = open_sled(&path)?;
        match db.get("version")? {
            None => drop(db.insert("version", VERSION)?),
            Some(version) if version == VERSION => {}
            Some(version) => bail!(unknown_version(&path, String::from_utf8_lossy(&version))),
        }
        Ok(Self { db, installations })
    }

    pub fn queue(&self) -> anyhow::Result<Queue> {
        Queue::open(&self.db)
    }

    pub fn findings(&self, installation: InstallationId) -> anyhow::Result<Findings> {
        Findings::open(&self.db, installation)
    }

    pub fn folder(&self, installation: InstallationId) -> Folder {
        Folder::new(self.installations.join(installation.to_string()))
    }

    /// The installations that have any data here.
    pub fn installations(&self) -> anyhow::Result<Vec<InstallationId>> {
        let mut installations = Vec::new();
        for entry in fs::read_dir(&self.installations)? {
            let id = entry?.file_name().to_str().and_then(|name| name.parse().ok());
            installations.extend(id.map(InstallationId));
        }
        Ok(installations)
    }

    /// Makes the writes so far survive the process. sled's own `flush_async` can deadlock.
    pub async fn flush(&self) -> anyhow::Result<()> {
        let db = self.db.clone();
        tokio::task::spawn_blocking(move || db.flush()).await??;
        Ok(())
    }
}

fn open_sled(path: &Path) -> anyhow::Result<sled::Db> {
    let config = sled::Config::new().path(path).cache_capacity(CACHE_BYTES);
    // The lock of a server that has just stopped can linger.
    for _ in 0..20 {
        match config.open() {
            Err(sled::Error::Io(error))
                if error.kind() == ErrorKind::Other
                    && error.to_string().contains("could not acquire lock") =>
            {
                std::thread::sleep(Duration::from_millis(100));
            }
            opened => {
                return opened.context(Problem::new(
                    format!("cannot open the store in {}", path.display()),
                    "check its permissions; if it is damaged, move it aside: templates and retirements are kept elsewhere",
                ));
            }
        }
    }
    bail!(Problem::new(
        format!("the store in {} is open in another process", path.display()),
        "stop the other server, or give this one its own PRECFIX_DATA_DIR",
    ))
}

fn unknown_version(path: &Path, version: impl std::fmt::Display) -> Problem {
    Problem::new(
        format!("{} has format version {version}, which this Precfix does not know", path.display()),
        "run the newer Precfix that wrote it",
    )
}

/// Mirrors and templates hold private source code.
fn create_private_dir(path: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
