//! Reports of how far the work has come.

use std::sync::atomic::{AtomicUsize, Ordering};

/// What is being worked on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Extracting pairs from commits.
    Reading,
    /// Grouping pairs and generalizing the groups.
    Clustering,
    /// Looking for what the present code does right.
    Surveying,
    /// Counting defects and patches in files.
    Vetting,
    /// Reviewing the commits of a replay.
    Reviewing,
}

/// How far a stage has come. Reports come from any thread.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being done.
    pub stage: Stage,
    /// The repository's name, or nothing for work on all of them.
    pub repository: &'a str,
    /// Commits, clusters or files done so far; 0 when the stage starts.
    pub done: usize,
    /// How many there are to do.
    pub total: usize,
}

pub(crate) struct Meter<'a> {
    start: Progress<'a>,
    done: AtomicUsize,
    report: &'a (dyn Fn(Progress<'_>) + Sync),
}

impl<'a> Meter<'a> {
    pub fn start(
        stage: Stage,
        repository: &'a str,
        total: usize,
        report: &'a (dyn Fn(Progress<'_>) + Sync),
    ) -> Self {
        let start = Progress { stage, repository, done: 0, total };
        report(start);
        Self { start, done: AtomicUsize::new(0), report }
    }

    pub fn advance(&self) {
        (self.report)(Progress { done: self.done.fetch_add(1, Ordering::Relaxed) + 1, ..self.start });
    }
}
