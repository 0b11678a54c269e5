//! Finds what a power cut or a full disk leaves of a mirror, without reading its packs through.

use std::fs;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};

use super::manifest::Manifest;
use super::{DEFAULT_BRANCH, packs};

/// A file of its own, since a reader sets it without waiting for the mirror's lock.
pub const DISTRUSTED: &str = "precfix-distrusted";

pub fn mark_distrusted(dir: &Path) -> std::io::Result<()> {
    fs::write(dir.join(DISTRUSTED), "")
}

pub fn is_distrusted(dir: &Path) -> bool {
    dir.join(DISTRUSTED).exists()
}

/// The error names the first damage found.
pub fn run(dir: &Path) -> anyhow::Result<()> {
    ensure!(!is_distrusted(dir), "a reader found objects missing");
    let manifest = Manifest::read(dir)?;
    let repository = super::open(dir)?;

    let packs = packs::list(dir)?;
    for pack in &packs {
        pack.check(repository.object_hash()).with_context(|| format!("reading {}", pack.name))?;
    }
    // Without a manifest, a pack whose index is gone is the only trace of a loss.
    let expected = match &manifest {
        Some(manifest) => manifest.packs.clone(),
        None => packs::names(dir, "pack")?,
    };
    for name in expected {
        ensure!(packs.iter().any(|pack| pack.name == name), "{name} or its index is missing");
    }

    let head = repository.head_name()?;
    ensure!(head.is_some_and(|name| name.as_bstr() == DEFAULT_BRANCH), "HEAD is not {DEFAULT_BRANCH}");
    let mut has_default_branch = false;
    for reference in repository.references()?.all()? {
        let reference = reference.map_err(|error| anyhow!("{error}"))?;
        let name = reference.name().as_bstr();
        let id = reference.try_id().with_context(|| format!("{name} points at a ref, not at a commit"))?;
        let header = repository.find_header(id).with_context(|| format!("following {name}"))?;
        // A tag may name any kind of object.
        ensure!(header.kind().is_commit() || name.starts_with(b"refs/tags/"), "{name} is not a commit");
        has_default_branch |= name == DEFAULT_BRANCH;
    }
    let had_default_branch = manifest.is_some_and(|manifest| manifest.has_default_branch);
    ensure!(has_default_branch || !had_default_branch, "{DEFAULT_BRANCH} is missing");
    Ok(())
}
