//! Deletes an installation's code, and brings back what people decided if its owner installs again.

use anyhow::{Context, ensure};
use tokio::task::block_in_place;

use super::Installation;
use super::installation::Memory;
use crate::model::Task;

pub async fn run(installation: &Installation) -> anyhow::Result<()> {
    let (store, id) = (&installation.services.store, installation.id);
    for entry in store.queue.entries()? {
        if entry.job.installation == id && entry.job.task != Task::Uninstall {
            store.queue.remove(&entry)?;
        }
    }
    for parked in store.data.parked()?.into_iter().filter(|parked| parked.job.installation == id) {
        store.queue.set_unfinished_starts(parked.job, 0)?;
        store.data.unpark(parked.job)?;
    }
    block_in_place(|| store.data.uninstall(id).and_then(|()| store.forget(id)))?;
    installation.learned.lock().await.clear();
    *installation.memory() = Memory::default();
    installation.services.mining_memories.forget(id);
    installation.services.github.forget_token(id);
    tracing::info!("deleted the installation's code; its votes and decisions are kept for 30 days");
    Ok(())
}

/// Records the installation's owner, and restores the decisions from that owner's earlier
/// installations. It runs before the first mining, so a retired template never comments again.
pub async fn welcome(installation: &Installation) -> anyhow::Result<()> {
    if installation.folder.owner().is_ok_and(|owner| owner.is_some()) {
        return Ok(());
    }
    let (services, id) = (&installation.services, installation.id);
    let (data, local) = (&services.store.data, services.store.data.installations()?);
    let listed = services.github.installations().await.context("listing the installations")?;
    let Some(own) = listed.iter().find(|each| each.id == id) else {
        // For one that is really gone this is refused, which ends the job.
        installation.client()?.token().await?;
        ensure!(data.uninstalled()?.is_empty(), "GitHub does not list this installation yet");
        return Ok(());
    };
    let Some(owner) = own.owner() else { return Ok(()) };
    block_in_place(|| {
        // The webhook of the earlier one's end may be late, or lost.
        for earlier in local.into_iter().filter(|other| listed.iter().all(|each| each.id != *other)) {
            if data.of(earlier).owner().is_ok_and(|known| known.as_ref() == Some(&owner)) {
                data.uninstall(earlier)?;
                services.store.forget(earlier)?;
            }
        }
        if data.reinstall(id, &owner)? {
            tracing::info!("the votes, decisions and taught templates of an earlier installation are back");
            installation.comment_records.replay_journal()?;
            installation.request(Task::Recover(None))?;
        }
        installation.folder.save_owner(&owner)
    })
}
