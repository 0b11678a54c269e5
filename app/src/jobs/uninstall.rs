//! Deletes everything that is kept for an installation.

use super::Task;
use super::context::{Context, blocking};
use crate::github::InstallationId;

pub async fn run(context: &Context, installation: InstallationId) -> anyhow::Result<()> {
    let queue = context.store.queue()?;
    for entry in queue.entries()? {
        if entry.job.installation == installation && entry.job.task != Task::Uninstall {
            queue.remove(&entry)?;
        }
    }
    context.store.findings(installation)?.delete_all()?;
    let folder = context.store.folder(installation);
    blocking(move || folder.delete()).await?;
    context.unload(installation).await;
    tracing::info!("deleted the installation's data");
    Ok(())
}
