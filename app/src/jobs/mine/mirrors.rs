//! Keeps the mirrors in step with GitHub.

use std::collections::BTreeSet;

use tokio::task::block_in_place;

use crate::config::policy::DEFAULTS_REPOSITORY;
use crate::github;
use crate::jobs::imports::Imports;
use crate::jobs::{Installation, Inventory, advisories, languages};
use crate::mirror::Mirror;
use crate::model::{Activity, Repository, RepositoryId};
use crate::service::blocking;

/// Returns the names of the repositories that could not be fetched.
pub async fn update<'r>(
    installation: &Installation,
    inventory: &'r Inventory,
) -> anyhow::Result<Vec<&'r str>> {
    let (imports, mut behind) = (block_in_place(|| Imports::read(installation, inventory)), Vec::new());
    // With its templates imported, a repository is mirrored once it has a pull request.
    let is_needed = |repository: &&Repository| {
        !imports.cover(inventory, repository)
            || repository.name() == DEFAULTS_REPOSITORY
            || installation.folder.mirror(repository.id).exists()
    };
    // A fork teaches nothing, but its mirror has its settings and template files.
    let forks = inventory
        .allowed()
        .filter(|each| !inventory.teaches(each) && installation.folder.mirror(each.id).exists());
    for repository in Vec::from_iter(inventory.teachers().filter(is_needed).chain(forks)) {
        let mut fetched = fetch(installation, repository).await;
        if let Ok(is_new) = &fetched
            && has_advisories(inventory, repository.id)
        {
            fetched = advisories::refresh(installation, repository, *is_new).await.map(|()| *is_new);
        }
        installation.activities.set(&repository.full_name, fetched.is_err().then_some(Activity::Behind));
        if let Err(error) = fetched {
            installation.memory().fetched.remove(&repository.id);
            if matches!(error.downcast_ref(), Some(github::Error::RateLimited(_))) {
                return Err(error);
            }
            tracing::warn!("cannot fetch {}: {error:#}", repository.full_name);
            behind.push(repository.full_name.as_str());
        }
    }
    Ok(behind)
}

/// An upstream's are not ours to trace.
fn has_advisories(inventory: &Inventory, id: RepositoryId) -> bool {
    inventory.get(id).is_some_and(|installed| inventory.teaches(installed))
}

/// Says whether it was fetched.
async fn fetch(installation: &Installation, repository: &Repository) -> anyhow::Result<bool> {
    // Noted first, so that a push during the fetch can strike it out.
    let is_pushed_to = repository.pushed_at.as_ref().is_none_or(|pushed_at| {
        installation.memory().fetched.insert(repository.id, pushed_at.clone()).as_ref() != Some(pushed_at)
    });
    let dir = installation.folder.mirror(repository.id);
    let is_due = match dir.exists() {
        // Every mirror is checked at the first mining after a start, which is when a crash has left its damage.
        true => is_pushed_to || Mirror::is_distrusted(&dir),
        // The organization's own templates are kept beside its settings.
        false => {
            repository.name() == DEFAULTS_REPOSITORY
                || languages::has_java(installation, repository, is_pushed_to).await?
        }
    };
    if is_due {
        installation.activities.set(&repository.full_name, Some(Activity::Fetching));
        let mirror = installation.mirror(repository).await?;
        blocking(move || mirror.update()).await?;
    }
    Ok(is_due)
}

/// Deletes the code of repositories that were removed, transferred or denied.
pub fn prune(installation: &Installation, inventory: &Inventory) -> anyhow::Result<()> {
    let kept: BTreeSet<_> =
        inventory.allowed().chain(&inventory.upstreams).map(|repository| repository.id).collect();
    installation.memory().fetched.retain(|id, _| kept.contains(id));
    installation.memory().advisories.retain(|id, _| has_advisories(inventory, *id));
    installation.memory().without_java.retain(|id, _| {
        inventory.teachers().any(|teacher| teacher.id == *id) && !installation.folder.mirror(*id).exists()
    });
    installation.memory().reviewed.retain(|(id, _)| kept.contains(id));
    installation.memory().siblings.retain(|id, _| kept.contains(id));
    installation.memory().settings.retain(|id, _| kept.contains(id));
    let mut others = installation.folder.mirrors()?.into_iter().filter(|id| !kept.contains(id));
    others.try_for_each(|id| installation.folder.forget(id))
}
