//! What a job has at hand. All of it belongs to one installation, or holds nothing of any.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;

use super::learned::Learned;
use super::roster::Roster;
use super::{Job, Task};
use crate::github::{Client, Error, GitHub, InstallationId, Repository, RepositoryId};
use crate::metrics::Counters;
use crate::mirror::Mirror;
use crate::store::{Audience, Findings, Folder, Notes, Store};

pub struct Services {
    pub store: Store,
    pub github: GitHub,
    pub counters: Counters,
    /// Every schedule is a multiple of this.
    pub poll_interval: Duration,
    /// One for each mining that may hold its pairs in memory.
    pub minings: Semaphore,
}

pub struct Installation {
    pub id: InstallationId,
    pub services: Arc<Services>,
    pub folder: Folder,
    pub findings: Findings,
    pub notes: Notes,
    /// GitHub refuses it, so it is not polled until a webhook says otherwise.
    pub is_dormant: AtomicBool,
    /// Parsing and indexing templates costs more than most reviews.
    pub learned: tokio::sync::Mutex<HashMap<Audience, Arc<Learned>>>,
    memory: Mutex<Memory>,
}

/// What only spares requests, and is learned again after a restart.
#[derive(Default)]
pub struct Memory {
    pub roster: Option<(Instant, Arc<Roster>)>,
    /// The `pushed_at` of each repository when it was last fetched.
    pub fetched: HashMap<RepositoryId, String>,
    /// When each comment's votes were last read, by node id.
    pub polled: HashMap<String, Instant>,
}

impl Installation {
    pub fn new(id: InstallationId, services: Arc<Services>) -> Self {
        let store = &services.store;
        Self {
            id,
            folder: store.data.of(id),
            findings: store.findings(id),
            notes: store.notes(Some(id)),
            services,
            is_dormant: AtomicBool::new(false),
            learned: tokio::sync::Mutex::default(),
            memory: Mutex::default(),
        }
    }

    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn client(&self) -> Result<Arc<Client>, Error> {
        self.services.github.client(self.id)
    }

    pub async fn mirror(&self, repository: &Repository) -> anyhow::Result<Mirror> {
        let token = Some(self.client()?.token().await?);
        self.folder.create()?;
        let url = self.services.github.site().git_url(&repository.full_name);
        Ok(Mirror { url, dir: self.folder.mirror(repository.id), token })
    }

    /// Has a task run once more from now.
    pub fn request(&self, task: Task) -> anyhow::Result<()> {
        self.services.store.queue.push(Job { installation: self.id, task }, Duration::ZERO, None)
    }
}
