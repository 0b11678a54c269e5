//! What a mirror held after its last fetch. Git keeps no list of its packs, so without this one a
//! lost pack would show only when a review needs it.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{DEFAULT_BRANCH, fetch, packs};

pub const FILE: &str = "precfix-mirror.json";
const VERSION: u32 = 1;

/// Below this size, the objects of old pull requests are not worth a clone.
const SMALL_BYTES: u64 = 256 << 20;

/// If a fresh clone lacks an object too, so will the next one.
const DISTRUST_AT_MOST_EVERY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    pub packs: Vec<String>,
    /// False for the mirror of an empty remote.
    pub has_default_branch: bool,
    pub has_all_branches: bool,
    /// The size of the packs from which growth is measured.
    pub cloned_bytes: u64,
    /// When it was last cloned afresh because a reader found objects missing.
    pub distrusted_at: Option<Timestamp>,
}

impl Manifest {
    /// None for a mirror that 0.1.0 made.
    pub fn read(dir: &Path) -> anyhow::Result<Option<Self>> {
        let bytes = match fs::read(dir.join(FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.with_context(|| format!("reading {FILE}"))?,
        };
        let manifest: Self = serde_json::from_slice(&bytes).with_context(|| format!("reading {FILE}"))?;
        ensure!(manifest.version == VERSION, "{FILE} is from a later release");
        Ok(Some(manifest))
    }

    /// A mirror without one counts as just cloned.
    pub fn read_or_adopt(dir: &Path) -> anyhow::Result<Self> {
        if let Some(manifest) = Self::read(dir)? {
            return Ok(manifest);
        }
        Ok(Self {
            version: VERSION,
            packs: Vec::new(),
            has_default_branch: false,
            has_all_branches: fetch::has_other_branches(dir),
            cloned_bytes: packs::total_bytes(&packs::list(dir)?),
            distrusted_at: None,
        })
    }

    /// Saves it, with what the mirror holds now.
    pub fn record(&self, dir: &Path) -> anyhow::Result<()> {
        self.record_packs(dir, packs::names(dir, "idx")?)
    }

    /// A crash leaves either the old manifest or the new one.
    pub fn record_packs(&self, dir: &Path, packs: Vec<String>) -> anyhow::Result<()> {
        let has_default_branch = self.has_default_branch || dir.join(DEFAULT_BRANCH).exists();
        let manifest = Self { packs, has_default_branch, ..self.clone() };
        if Self::read(dir).is_ok_and(|saved| saved.as_ref() == Some(&manifest)) {
            return Ok(());
        }
        let (path, draft) = (dir.join(FILE), dir.join(FILE).with_added_extension("new"));
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(&serde_json::to_vec(&manifest)?)?;
            file.sync_all()?;
            fs::rename(&draft, &path)
        };
        write().with_context(|| format!("writing {}", path.display()))
    }

    pub fn is_outgrown_at(&self, bytes: u64) -> bool {
        bytes > self.cloned_bytes.saturating_mul(2).max(SMALL_BYTES)
    }

    pub fn was_just_distrusted(&self) -> bool {
        self.distrusted_at
            .is_some_and(|at| Timestamp::now().duration_since(at).abs() < DISTRUST_AT_MOST_EVERY)
    }
}
