//! Mirrors an installation's repositories and mines them as one organization.

mod audiences;
mod memories;
mod mirrors;

use std::sync::Arc;

use anyhow::ensure;
use miner::Options;
use tokio::task::block_in_place;

pub use memories::Memories;

use super::imports::Imports;
use super::inventory::Inventory;
use super::review::siblings;
use super::{Installation, back_test, uninstall, withdraw};
use crate::config::policy::DEFAULTS_REPOSITORY;
use crate::model::Task;
use crate::service::blocking;
use crate::store::{Audience, Filed};
use audiences::Teacher;

pub async fn run(installation: &Arc<Installation>) -> anyhow::Result<()> {
    uninstall::welcome(installation).await?;
    let inventory = installation.fresh_inventory().await?;
    withdraw::request_where_needed(installation, &inventory)?;
    if let Some(flaw) = inventory.flaw.as_ref().filter(|_| inventory.is_unsettled) {
        tracing::warn!("nothing is mined until the organization's settings are mended: {}", flaw.mistake);
        return Ok(());
    }

    let behind = mirrors::update(installation, &inventory).await?;
    let teachers = {
        let (installation, inventory) = (Arc::clone(installation), Arc::clone(&inventory));
        blocking(move || {
            mirrors::prune(&installation, &inventory)?;
            let teachers = audiences::teachers(&installation, &inventory)?;
            siblings::prepare(&installation, &inventory);
            file_templates(&installation, &inventory, &teachers).map(|()| teachers)
        })
        .await?
    };
    // The settings that were just fetched may say `share_lessons: false`.
    let imports = block_in_place(|| Imports::read(installation, &inventory));
    audiences::publish(installation, &inventory, &teachers, &imports).await?;
    // An import is there to avoid mining, and a back-test would mine after all.
    let is_mined_here =
        [Audience::Members, Audience::Public].into_iter().all(|audience| imports.get(audience).is_none());
    if is_mined_here && !back_test::missing(installation, &inventory).await.is_empty() {
        installation.request(Task::BackTest)?;
    }

    // Failing only now lets the other repositories be reviewed while these are tried again.
    ensure!(behind.is_empty(), "mined without the latest commits of {}", behind.join(", "));
    Ok(())
}

/// Reads the templates that repositories keep. Those of the organization's `.github` are for all.
fn file_templates(
    installation: &Installation,
    inventory: &Inventory,
    teachers: &[Teacher],
) -> anyhow::Result<()> {
    let (mut filed, earlier) = (Filed::default(), installation.folder.filed());
    for repository in inventory.allowed() {
        let (id, is_shared) = (repository.id, repository.name() == DEFAULTS_REPOSITORY);
        let opened =
            teachers.iter().find(|teacher| teacher.id == id).map(|teacher| Ok(Some(teacher.source.clone())));
        let source = opened.unwrap_or_else(|| installation.source(inventory, repository));
        let Some(source) = source.transpose() else { continue };
        if let Err(error) = source.and_then(|source| filed.read(&source, id, is_shared)) {
            tracing::warn!("keeping the earlier template files of {}: {error}", repository.full_name);
            filed.templates.extend(earlier.templates.iter().filter(|each| each.home == id).cloned());
        }
    }
    for file in filed.refused.iter().filter(|file| !earlier.refused.contains(file)) {
        tracing::warn!("{} of repository {} is refused: {}", file.path, file.home, file.reason);
    }
    if filed == earlier { Ok(()) } else { installation.folder.save_filed(&filed) }
}

/// Runs a mining once there is room for it, with the installation's cache.
pub async fn in_turn<T: Send + 'static>(
    installation: &Installation,
    work: impl FnOnce(Options) -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    let options = installation.mining_options();
    let _turn = installation.services.minings.acquire().await?;
    blocking(move || {
        let span = tracing::Span::current();
        // On the global pool, the dashboard would queue behind the whole of mining.
        rayon::ThreadPoolBuilder::new().build()?.install(|| span.in_scope(|| work(options)))
    })
    .await
}
