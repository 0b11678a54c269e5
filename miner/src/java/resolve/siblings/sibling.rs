//! One other repository of the organization, and the folders in which it keeps its packages.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::java::{is_test_path, simple_name};
use crate::model::{CommitId, Error};
use crate::repo::{Repository, Source, file_name, is_own_java};

/// A repository whose classes a review of another may read.
///
/// It keeps no file open, and remembers only the names of its folders, which it lists when a review
/// first needs them. Keep it from one review to the next. Its clones share what it remembers.
#[derive(Clone)]
pub struct Sibling {
    pub(super) key: String,
    pub(super) path: PathBuf,
    head: CommitId,
    /// In seconds since 1970.
    until: Option<i64>,
    packages: Arc<Mutex<Option<Arc<Packages>>>>,
}

/// Where the code that a repository ships is.
#[derive(Default)]
pub(super) struct Packages {
    /// `None` if there was none yet.
    pub commit: Option<CommitId>,
    /// The paths of the folders that hold it, by their last names.
    folders: FxHashMap<SmolStr, Vec<String>>,
}

impl Sibling {
    /// `None` for an upstream, since nothing says which of its releases the organization uses.
    pub fn of(source: &Source) -> Option<Self> {
        (!source.is_upstream).then(|| Self {
            key: source.key.clone(),
            path: source.repository.path().to_owned(),
            head: source.head,
            until: None,
            packages: Arc::default(),
        })
    }

    /// The tip of its branch.
    pub fn head(&self) -> CommitId {
        self.head
    }

    /// Lists its folders now, so that no review has to wait for that.
    pub fn prepare(&self) {
        self.packages();
    }

    /// As its branch stood just before a moment.
    pub fn before(&self, time: jiff::Timestamp) -> Self {
        match self.is_before(time) {
            true => self.clone(),
            false => Self { until: Some(time.as_second()), packages: Arc::default(), ..self.clone() },
        }
    }

    pub(super) fn is_before(&self, time: jiff::Timestamp) -> bool {
        self.until.is_some_and(|until| until <= time.as_second())
    }

    /// `None` if they cannot be read. That is not remembered, since a repository may be mended.
    pub(super) fn packages(&self) -> Option<Arc<Packages>> {
        let mut known = self.packages.lock().unwrap_or_else(PoisonError::into_inner);
        if known.is_none() {
            *known = self.list().ok().flatten().map(Arc::new);
        }
        known.clone()
    }

    fn list(&self) -> Result<Option<Packages>, Error> {
        let repository = Repository::open(&self.path)?;
        let reader = repository.reader();
        let commit = self.until.map_or(Ok(Some(self.head)), |until| reader.last_before(self.head, until))?;
        let Some(id) = commit else { return Ok(Some(Packages::default())) };
        let (root, mut files) = (reader.lister(&reader.commit(id)?)(), Vec::new());
        root.collect_java("", &mut files);
        let shipped = files.iter().filter(|(path, _)| is_own_java(path) && !is_test_path(path));
        let mut packages = Packages { commit, ..Packages::default() };
        for folder in BTreeSet::from_iter(shipped.filter_map(|(path, _)| Some(path.rsplit_once('/')?.0))) {
            packages.folders.entry(file_name(folder).into()).or_default().push(folder.to_owned());
        }
        Ok((!root.is_damaged).then_some(packages))
    }
}

impl Packages {
    /// The folders whose paths end as the package's name does.
    pub fn folders_of<'a>(&'a self, package: &'a str) -> impl Iterator<Item = &'a String> {
        self.folders.get(simple_name(package)).into_iter().flatten().filter(move |folder| {
            let mut names = folder.rsplit('/');
            package.rsplit('.').all(|part| names.next() == Some(part))
        })
    }
}
