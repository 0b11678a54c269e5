//! What every job has at hand.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::Mutex;

use crate::github::{GitHub, InstallationId, Repository};
use crate::mirror::Mirror;
use crate::store::{Audience, Learned, Store};

pub struct Context {
    pub store: Store,
    pub github: GitHub,
    /// Parsing and indexing templates costs more than most reviews.
    learned: Mutex<HashMap<(InstallationId, Audience), Arc<Learned>>>,
}

impl Context {
    pub fn new(store: Store, github: GitHub) -> Self {
        Self { store, github, learned: Mutex::default() }
    }

    pub async fn mirror(
        &self,
        installation: InstallationId,
        repository: &Repository,
    ) -> anyhow::Result<Mirror> {
        Ok(Mirror {
            url: self.github.site().git_url(&repository.full_name),
            dir: self.store.folder(installation).mirror(repository.id),
            token: Some(self.github.client(installation)?.token().await?),
        })
    }

    /// None if the installation must be mined first.
    pub async fn learned(&self, installation: InstallationId, audience: Audience) -> Option<Arc<Learned>> {
        let mut loaded = self.learned.lock().await;
        if let Some(learned) = loaded.get(&(installation, audience)) {
            return Some(Arc::clone(learned));
        }
        let folder = self.store.folder(installation);
        let read = blocking(move || folder.learned(audience)).await;
        let learned =
            Arc::new(read.inspect_err(|error| tracing::warn!("{error:#}; mining will replace it")).ok()??);
        loaded.insert((installation, audience), Arc::clone(&learned));
        Some(learned)
    }

    pub async fn publish(
        &self,
        installation: InstallationId,
        audience: Audience,
        learned: Arc<Learned>,
    ) -> anyhow::Result<()> {
        let (folder, to_save) = (self.store.folder(installation), Arc::clone(&learned));
        blocking(move || folder.save_learned(audience, &to_save)).await?;
        self.learned.lock().await.insert((installation, audience), learned);
        Ok(())
    }

    pub async fn unload(&self, installation: InstallationId) {
        self.learned.lock().await.retain(|(owner, _), _| *owner != installation);
    }
}

/// Runs git, the miner or file I/O off the threads that answer webhooks.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(work)).await?
}
