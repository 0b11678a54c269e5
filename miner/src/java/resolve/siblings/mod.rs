//! Finds a class in the organization's other repositories, where the reviewed one lacks it.
//!
//! A [`Project`](super::project::Project) never knows of them. So mining, imports and the privacy
//! search cannot take another repository's class for the project's own.

mod classpath;
mod sibling;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

pub(crate) use classpath::{Access, WithSiblings};
pub use sibling::Sibling;

use super::project::source_text;
use crate::java::summary::Summaries;
use crate::java::{Declarations, Outline};
use crate::model::SkipReason;
use crate::repo::{FileId, Repository, decode};
use sibling::Packages;

/// The siblings of one review or replay, with the classes that it has read in them.
#[derive(Default)]
pub(crate) struct Siblings {
    members: Vec<Member>,
    /// By qualified name, in the packages that any sibling has.
    classes: Mutex<FxHashMap<String, Arc<[Candidate]>>>,
}

struct Member {
    sibling: Sibling,
    packages: OnceLock<Option<Arc<Packages>>>,
    /// Opened only once a class is looked for in one of its packages.
    repository: OnceLock<Option<Repository>>,
    has_failed: AtomicBool,
}

/// A file that declares a class, or may.
struct Candidate {
    member: usize,
    /// `None` if it cannot be read.
    class: Option<Arc<Class>>,
}

struct Class {
    file: FileId,
    declarations: Arc<Declarations>,
    summaries: OnceLock<Option<Arc<Summaries>>>,
}

impl Siblings {
    pub fn new(siblings: impl IntoIterator<Item = Sibling>) -> Self {
        let mut siblings = Vec::from_iter(siblings);
        // A repository that is named twice does not declare its classes twice.
        siblings.sort_by(|a, b| a.key.cmp(&b.key));
        siblings.dedup_by(|a, b| a.key == b.key);
        let member = |sibling| {
            let (packages, repository, has_failed) = Default::default();
            Member { sibling, packages, repository, has_failed }
        };
        Self { members: siblings.into_iter().map(member).collect(), classes: Mutex::default() }
    }

    /// These, with nothing that was committed from `time` on.
    pub fn before(self: &Arc<Self>, time: jiff::Timestamp) -> Arc<Self> {
        match self.members.iter().all(|member| member.sibling.is_before(time)) {
            true => Arc::clone(self),
            false => Arc::new(Self::new(self.members.iter().map(|member| member.sibling.before(time)))),
        }
    }

    /// The keys of those in which something that was needed could not be read.
    pub fn unreadable(&self) -> impl Iterator<Item = &str> {
        let failed = self.members.iter().filter(|member| member.has_failed.load(Ordering::Relaxed));
        failed.map(|member| member.sibling.key.as_str())
    }

    fn candidates(&self, package: &str, name: &str) -> Arc<[Candidate]> {
        let qualified = format!("{package}.{name}");
        let classes = || self.classes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = classes().get(&qualified) {
            return Arc::clone(known);
        }
        let (mut found, mut is_package) = (Vec::new(), false);
        for (position, member) in self.members.iter().enumerate() {
            let packages = member.packages.get_or_init(|| member.noting_failure(member.sibling.packages()));
            let Some(packages) = packages else { continue };
            for folder in packages.folders_of(package) {
                is_package = true;
                match member.class_at(packages, &format!("{folder}/{name}.java")) {
                    // The folder `org/acme/util` ends as the package `acme.util` does.
                    Ok(class) => found.extend(
                        class
                            .filter(|class| class.declarations.package == package)
                            .map(|class| Candidate { member: position, class: Some(Arc::new(class)) }),
                    ),
                    Err(_) => found.push(Candidate { member: position, class: None }),
                }
            }
        }
        match is_package {
            true => Arc::clone(classes().entry(qualified).or_insert(found.into())),
            false => Arc::default(),
        }
    }
}

impl Member {
    fn noting_failure<T>(&self, read: Option<T>) -> Option<T> {
        self.has_failed.fetch_or(read.is_none(), Ordering::Relaxed);
        read
    }

    fn repository(&self) -> Option<&Repository> {
        self.repository.get_or_init(|| Repository::open(&self.sibling.path).ok()).as_ref()
    }

    fn read(&self, file: FileId) -> Result<Vec<u8>, SkipReason> {
        let read = self.repository().map_or(Err(SkipReason::MissingBlob), |git| git.reader().blob(file));
        self.has_failed.fetch_or(read == Err(SkipReason::MissingBlob), Ordering::Relaxed);
        read
    }

    fn class_at(&self, packages: &Packages, path: &str) -> Result<Option<Class>, SkipReason> {
        let look_up = || {
            let reader = self.repository()?.reader();
            reader.file(&reader.commit(packages.commit?).ok()?, path).ok()
        };
        let Some(file) = self.noting_failure(look_up()).ok_or(SkipReason::MissingBlob)? else {
            return Ok(None);
        };
        let declarations = Declarations::of_skeleton(Outline::new(&decode(self.read(file)?)).skeleton());
        Ok(Some(Class { file, declarations: Arc::new(declarations), summaries: OnceLock::new() }))
    }

    fn summaries(&self, class: &Class) -> Option<Arc<Summaries>> {
        let read = || source_text(self.read(class.file)).ok().map(Summaries::of_source).map(Arc::new);
        class.summaries.get_or_init(read).clone()
    }
}
