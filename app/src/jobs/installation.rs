//! What a job has at hand. All of it belongs to one installation, or holds nothing of any.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use miner::trace::Advisory;
use miner::{CommitId, Source};
use tokio::sync::Semaphore;

use super::inventory::Inventory;
use super::languages::Doubt;
use super::metrics::Counters;
use super::mine::Memories;
use crate::config::policy;
use crate::github::{Client, Error, GitHub};
use crate::mirror::Mirror;
use crate::model::{Activities, InstallationId, Job, Repository, RepositoryId, Task};
use crate::service::Learned;
use crate::store::{Audience, CommentRecords, Folder, Notes, Store};

/// Each can hold the declarations of a whole repository.
const REMEMBERED_MIRRORS: usize = 4;

pub struct Services {
    pub store: Store,
    pub github: GitHub,
    pub counters: Counters,
    /// The worker's schedules are multiples of this.
    pub poll_interval: Duration,
    /// The dashboard's address, if people can sign in to it.
    pub dashboard: Option<String>,
    /// One for each mining that may hold its pairs in memory.
    pub minings: Semaphore,
    pub mining_memories: Memories,
}

pub struct Installation {
    pub id: InstallationId,
    pub services: Arc<Services>,
    pub folder: Folder,
    pub comment_records: CommentRecords,
    pub notes: Notes,
    /// Set when GitHub refuses the installation. It is then not polled until its next webhook.
    pub is_dormant: AtomicBool,
    /// Parsing and indexing templates costs more than most reviews.
    pub learned: tokio::sync::Mutex<HashMap<Audience, Arc<Learned>>>,
    pub activities: Activities,
    memory: Mutex<Memory>,
}

/// Facts that are kept only to save requests. They are read again after a restart.
#[derive(Default)]
pub struct Memory {
    pub inventory: Option<(Instant, Arc<Inventory>)>,
    /// The `pushed_at` of each repository when it was last fetched.
    pub fetched: HashMap<RepositoryId, String>,
    /// Each repository's published advisories, and when they were read.
    pub advisories: HashMap<RepositoryId, (Instant, Arc<[Advisory]>)>,
    /// The repositories that are not mirrored because GitHub says that they have no Java.
    pub without_java: HashMap<RepositoryId, Doubt>,
    /// The repositories that were last reviewed, the latest first.
    pub reviewed: Vec<(RepositoryId, miner::Repository)>,
    /// The folders of the mirrors that reviews have looked for classes in.
    pub siblings: HashMap<RepositoryId, miner::Sibling>,
    /// The sound settings of each mirror, with the commit that they were read at.
    pub settings: HashMap<RepositoryId, (CommitId, policy::File)>,
    /// What stood for the imported templates at the last mining.
    pub imports: Option<String>,
    /// When each comment's votes were last read, by node id.
    pub polled: HashMap<String, Instant>,
}

impl Installation {
    pub fn new(id: InstallationId, services: Arc<Services>) -> Self {
        let store = &services.store;
        Self {
            id,
            folder: store.data.of(id),
            comment_records: store.comment_records(id),
            notes: store.notes(Some(id)),
            services,
            is_dormant: AtomicBool::new(false),
            learned: tokio::sync::Mutex::default(),
            activities: Activities::default(),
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

    /// The default branch of a repository's mirror. None if there is no mirror, or no commit. It blocks.
    pub fn source(
        &self,
        inventory: &Inventory,
        repository: &Repository,
    ) -> Result<Option<Source>, miner::Error> {
        let opened = miner::Repository::open(&self.folder.mirror(repository.id));
        let (head, mirror) = match opened.and_then(|mirror| Ok((mirror.resolve("HEAD")?, mirror))) {
            Err(miner::Error::MissingPath(_) | miner::Error::EmptyRepository(_)) => return Ok(None),
            other => other?,
        };
        let source = Source::new(mirror, head, &repository.id.to_string(), &repository.full_name);
        Ok(Some(if inventory.get(repository.id).is_some() { source } else { source.upstream() }))
    }

    /// A mirror, with what earlier reviews found out about its classes. It blocks.
    pub fn for_review(&self, id: RepositoryId) -> Result<miner::Repository, miner::Error> {
        let known =
            self.memory().reviewed.iter().find(|(known, _)| *known == id).map(|(_, mirror)| mirror.clone());
        let mirror =
            known.map_or_else(|| miner::Repository::open(&self.folder.mirror(id)), |known| known.reopen())?;
        let reviewed = &mut self.memory().reviewed;
        reviewed.retain(|(known, _)| *known != id);
        reviewed.insert(0, (id, mirror.clone()));
        reviewed.truncate(REMEMBERED_MIRRORS);
        Ok(mirror)
    }

    /// Marks a damaged mirror to be cloned again. Returns false if that was tried recently, which means
    /// that the remote itself lacks the object.
    pub fn distrust_mirror(&self, id: RepositoryId) -> bool {
        self.memory().reviewed.retain(|(known, _)| *known != id);
        Mirror::distrust(&self.folder.mirror(id))
    }

    pub fn mining_options(&self) -> miner::Options {
        let mut options = miner::Options::default();
        options.cache = Some(self.folder.mining_cache());
        options
    }

    /// The address of a template's page, as the collaborators of one repository see it.
    pub fn page_of(&self, template: &str, repository: RepositoryId) -> Option<String> {
        let dashboard = self.services.dashboard.as_ref()?;
        Some(format!("{dashboard}/i/{}/templates/{template}?repository={repository}", self.id))
    }

    /// Queues a task, so that it runs at least once after this call.
    pub fn request(&self, task: Task) -> anyhow::Result<()> {
        self.services.store.queue.push(Job { installation: self.id, task }, Duration::ZERO, None)
    }
}
