//! Counts the habits of one repository as it stands.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::java::{self, Unit};
use crate::pair::{self, Habit};
use crate::project::{FileId, Project, is_own_java, source_text};
use crate::{SkipReason, Snapshot};

const FILES_PER_TASK: usize = 64;

/// In how many files each habit is seen. Several calls in one file are one author's choice.
pub(crate) type Habits = BTreeMap<Habit, u32>;

/// `on_file` is called for each file. Also says whether every file could be read.
pub(crate) fn survey(snapshot: &Snapshot, on_file: &(dyn Fn() + Sync)) -> (Habits, bool) {
    let files = snapshot.java_files();
    let read = |files: &[(String, FileId)]| {
        snapshot.with_project(|project| {
            Vec::from_iter(files.iter().inspect(|_| on_file()).map(|(path, id)| file(project, path, *id)))
        })
    };
    let (mut habits, mut is_whole) = (Habits::new(), true);
    for found in files.par_chunks(FILES_PER_TASK).flat_map_iter(read).collect::<Vec<_>>() {
        is_whole &= found != Err(SkipReason::MissingBlob);
        found.into_iter().flatten().for_each(|habit| *habits.entry(habit).or_default() += 1);
    }
    (habits, is_whole)
}

fn file(project: &Project<'_>, path: &str, id: FileId) -> Result<Vec<Habit>, SkipReason> {
    if !is_own_java(path) || java::is_test_path(path) {
        return Ok(Vec::new());
    }
    let tree = java::parse(source_text(project.read(path, id))?);
    let unit = Unit::new(&tree, project);
    let calls = (tree.root().descendants()).filter(|node| {
        node.kind().is_invocation() && node.member().is_some_and(|member| !member.is_broken())
    });
    let mut habits: Vec<Habit> = calls.flat_map(|call| pair::habits(&unit, call)).collect();
    habits.sort();
    habits.dedup();
    Ok(habits)
}
