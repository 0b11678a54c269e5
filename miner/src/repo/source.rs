//! A repository as mining is given it.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::{Repository, Snapshot};
use crate::model::{Advisory, CommitId, Error};

/// One repository of the organization.
#[derive(Clone)]
pub struct Source {
    pub(crate) repository: Repository,
    pub(crate) head: CommitId,
    pub(crate) key: String,
    pub(crate) name: String,
    pub(crate) advisories: Arc<[Advisory]>,
    pub(crate) is_upstream: bool,
}

impl Source {
    /// `key` is what templates know the repository by, and must last; `name` is for people.
    pub fn new(repository: Repository, head: CommitId, key: &str, name: &str) -> Self {
        Self {
            repository,
            head,
            key: key.to_owned(),
            name: name.to_owned(),
            advisories: Arc::default(),
            is_upstream: false,
        }
    }

    /// A clone at its `HEAD`, known by its first commit and its origin, never by its folder.
    pub fn of_clone(repository: Repository) -> Result<Self, Error> {
        let head = repository.resolve("HEAD")?;
        let history = Repository::open(repository.path())?.reader().history(head)?;
        let first = history.iter().find(|commit| commit.is_root).unwrap_or(&history[0]).id.to_string();
        let origin = repository.origin();
        let folder = repository.path().file_name().map(|name| name.to_string_lossy().into_owned());
        let name = origin
            .as_deref()
            .and_then(|origin| origin.split_once('/'))
            .map(|(_, path)| path.to_owned())
            .or(folder);
        let key = format!("{:016x}", xxh3_64(format!("{first} {}", origin.unwrap_or_default()).as_bytes()));
        Ok(Self::new(repository, head, &key, name.as_ref().unwrap_or(&key)))
    }

    /// Marks it as someone else's. It teaches only about the JDK and libraries, and only what the
    /// organization's own code does not contradict.
    pub fn upstream(self) -> Self {
        Self { is_upstream: true, ..self }
    }

    /// Has mining trace these advisories in it, and make a security template of each fix.
    pub fn with_advisories(self, advisories: Arc<[Advisory]>) -> Self {
        Self { advisories, ..self }
    }

    /// With caches and mapped files of its own, which go when it does. Were each source to keep
    /// them, memory would grow with the number of repositories.
    pub(crate) fn for_one_stage(&self) -> Result<Self, Error> {
        Ok(Self { repository: Repository::open(self.repository.path())?, ..self.clone() })
    }

    /// What people know it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content of one of its files.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.repository.read(self.head, path)
    }

    /// Its address on the web, if it has an origin.
    pub fn address(&self) -> Option<String> {
        Some(format!("https://{}", self.repository.origin()?))
    }

    /// Its files.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        Snapshot::of_commit(&self.repository, self.head)
    }

    /// The repository that it is read from.
    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    /// The commit that it is read at.
    pub fn head(&self) -> CommitId {
        self.head
    }

    /// What templates know it by.
    pub fn key(&self) -> &str {
        &self.key
    }
}
