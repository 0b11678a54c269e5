//! Keeps a repository's published advisories at hand for mining.

use std::time::Instant;

use anyhow::Context;
use http::StatusCode;

use super::Installation;
use crate::advisories::{merged, records};
use crate::model::Repository;
use crate::service::blocking;

/// A repository that nobody pushes to is asked again after so many poll intervals: by default, a day.
const POLLS_BETWEEN_READS: u32 = 288;

fn is_stale(installation: &Installation, read: Instant) -> bool {
    read.elapsed() > installation.services.poll_interval * POLLS_BETWEEN_READS
}

/// The event for a new advisory would take a permission that shows drafts too.
pub fn are_due(installation: &Installation) -> bool {
    installation.memory().advisories.values().any(|(read, _)| is_stale(installation, *read))
}

pub async fn refresh(
    installation: &Installation,
    repository: &Repository,
    is_pushed_to: bool,
) -> anyhow::Result<()> {
    let is_fresh = installation
        .memory()
        .advisories
        .get(&repository.id)
        .is_some_and(|(read, _)| !is_stale(installation, *read));
    if is_fresh && !is_pushed_to || !installation.folder.mirror(repository.id).exists() {
        return Ok(());
    }
    let listed = match installation.client()?.advisories(repository).await {
        Err(error) if error.is(StatusCode::FORBIDDEN) => {
            tracing::warn!(
                "cannot read the advisories of {}; those read earlier still apply: {error}",
                repository.full_name
            );
            let known = &mut installation.memory().advisories;
            known.entry(repository.id).or_insert_with(|| (Instant::now(), Default::default())).0 =
                Instant::now();
            return Ok(());
        }
        listed => listed.context("reading its advisories")?,
    };
    let mut advisories = merged(listed.iter().filter_map(records).flatten().collect());
    // They are about this repository, whatever they call its packages.
    advisories.iter_mut().for_each(|advisory| advisory.products.clear());
    if !advisories.is_empty() {
        let mirror = installation.mirror(repository).await?;
        blocking(move || mirror.update_all()).await?;
    }
    installation.memory().advisories.insert(repository.id, (Instant::now(), advisories.into()));
    Ok(())
}
