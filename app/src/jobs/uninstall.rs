//! Deletes everything that is kept for an installation.

use super::installation::Memory;
use super::{Installation, Task, blocking};

pub async fn run(installation: &Installation) -> anyhow::Result<()> {
    let store = &installation.services.store;
    for entry in store.queue.entries()? {
        if entry.job.installation == installation.id && entry.job.task != Task::Uninstall {
            store.queue.remove(&entry)?;
        }
    }
    let mut parked =
        store.data.parked()?.into_iter().filter(|parked| parked.job.installation == installation.id);
    parked.try_for_each(|parked| store.data.unpark(parked.job))?;
    store.forget(installation.id)?;

    let folder = installation.folder.clone();
    blocking(move || folder.delete()).await?;
    installation.learned.lock().await.clear();
    *installation.memory() = Memory::default();
    installation.services.github.forget_token(installation.id);
    tracing::info!("deleted the installation's data");
    Ok(())
}
