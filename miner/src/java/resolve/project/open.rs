//! Opens a commit or a snapshot as a [`Project`].

use std::sync::Arc;

use super::Project;
use crate::repo::{Commit, Folder, Reader, Snapshot};

impl Reader<'_> {
    /// The files as they were at a commit, without any folder that is too large. Nothing is read
    /// until it is asked for.
    pub fn project(&self, commit: &Commit) -> Project<'_> {
        Project::new(self.lister(commit), self, self.memo())
    }

    /// The files of a folder whose ids are this repository's blobs.
    pub fn project_of(&self, root: Arc<Folder>) -> Project<'_> {
        Project::new(Box::new(move || root.clone()), self, self.memo())
    }
}

impl Snapshot {
    /// Gives the calling thread a view of its own.
    pub(crate) fn with_project<T>(&self, work: impl FnOnce(&Project<'_>) -> T) -> T {
        self.with_projects(|[project, _]| work(project))
    }

    /// Two views of the same files, to stand for the project before an edit and after it.
    pub(crate) fn with_projects<T>(&self, work: impl FnOnce(&[Project<'_>; 2]) -> T) -> T {
        self.with_contents(|folder, contents, memo| {
            work(&[(); 2].map(|()| Project::new(Box::new(|| folder.clone()), contents, memo)))
        })
    }
}
