//! What has been found out about each file of a repository, kept from one commit to the next.
//!
//! An answer depends on the file and on the classes that were looked up for it, so after a push
//! only the changed files and the users of changed declarations are read again.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::body_key;
use crate::java::{Project, name_key, source_text};
use crate::repo::{FileId, Snapshot, file_name, is_own_java};

const FILES_PER_TASK: usize = 64;

/// The answers to a question that has not been asked for so many changes are dropped.
const KEPT_GENERATIONS: u32 = 100;

/// The files of one moment make a generation. The first is 1.
#[derive(Serialize, Deserialize)]
pub(crate) struct FileCache<T> {
    generation: u32,
    /// The generation for which each question, by its key, was last answered.
    answered: FxHashMap<u64, u32>,
    entries: Vec<Entry<T>>,
}

#[derive(Serialize, Deserialize)]
struct Entry<T> {
    path: String,
    id: FileId,
    /// Answers from before this generation no longer hold, and were dropped.
    since: u32,
    asked: Vec<u32>,
    answers: Vec<(u64, T)>,
}

impl<T> Default for FileCache<T> {
    fn default() -> Self {
        Self { generation: 0, answered: FxHashMap::default(), entries: Vec::new() }
    }
}

/// One file, and which of the questions, by their positions, it has yet to answer.
pub(crate) struct Inquiry<'a> {
    pub project: &'a Project<'a>,
    pub path: &'a str,
    pub text: String,
    pub is_open: &'a dyn Fn(usize) -> bool,
}

pub(crate) fn class_key_of(path: &str) -> u32 {
    name_key(file_name(path).trim_end_matches(".java"))
}

impl<T: Send> FileCache<T> {
    fn move_to(&mut self, snapshot: &Snapshot) {
        let files = snapshot.java_files();
        if self
            .entries
            .iter()
            .map(|entry| (&entry.path, entry.id))
            .eq(files.iter().map(|(path, id)| (path, *id)))
        {
            return;
        }
        self.generation += 1;
        let mut earlier =
            FxHashMap::from_iter(self.entries.drain(..).map(|entry| (entry.path.clone(), entry)));
        let mut changed = FxHashSet::default();
        snapshot.with_project(|project| {
            for (path, id) in files {
                let known = earlier.remove(&path);
                let declares_the_same = |old: FileId| {
                    old == id
                        || project
                            .skeleton(&path, old)
                            .is_some_and(|was| Some(was) == project.skeleton(&path, id))
                };
                changed.extend(
                    (!known.as_ref().is_some_and(|known| declares_the_same(known.id)))
                        .then(|| class_key_of(&path)),
                );
                changed.extend(
                    known.as_ref().is_some_and(|known| known.id != id).then(|| body_key(class_key_of(&path))),
                );
                let fresh =
                    Entry { path, id, since: self.generation, asked: Vec::new(), answers: Vec::new() };
                self.entries.push(known.filter(|known| known.id == id).unwrap_or(fresh));
            }
        });
        changed.extend(earlier.keys().map(|path| class_key_of(path)));
        self.answered.retain(|_, generation| *generation + KEPT_GENERATIONS > self.generation);
        for entry in &mut self.entries {
            if entry.asked.iter().any(|class| changed.contains(class)) {
                (entry.since, entry.asked, entry.answers) = (self.generation, Vec::new(), Vec::new());
            }
            entry.answers.retain(|(question, _)| self.answered.contains_key(question));
        }
    }

    /// Brings the answers to these questions up to date, for the files whose paths `reads` admits.
    /// Says whether every file could be read; if not, the file cache must not be kept.
    pub fn ask(
        &mut self,
        snapshot: &Snapshot,
        questions: &[u64],
        reads: fn(&str) -> bool,
        answer: &(dyn Fn(Inquiry<'_>) -> Vec<(usize, T)> + Sync),
        on_file: &(dyn Fn() + Sync),
    ) -> bool {
        self.move_to(snapshot);
        let answered = Vec::from_iter(
            questions.iter().map(|question| self.answered.get(question).copied().unwrap_or(0)),
        );
        let (oldest, is_whole) = (answered.iter().copied().min().unwrap_or(u32::MAX), AtomicBool::new(true));
        let mut open = Vec::from_iter(
            self.entries
                .iter_mut()
                .filter(|entry| entry.since > oldest && is_own_java(&entry.path) && reads(&entry.path)),
        );
        open.par_chunks_mut(FILES_PER_TASK).with_max_len(1).for_each(|entries| {
            snapshot.with_project(|project| {
                for Entry { path, id, since, asked, answers } in
                    entries.iter_mut().map(|entry| &mut **entry).inspect(|_| on_file())
                {
                    let Ok(text) = source_text(project.read(path, *id)) else { continue };
                    let found = answer(Inquiry {
                        project,
                        path,
                        text,
                        is_open: &|position| answered[position] < *since,
                    });
                    answers.extend(found.into_iter().map(|(position, found)| (questions[position], found)));
                    let mut classes = project.take_asked();
                    classes.extend(asked.drain(..));
                    asked.extend(classes);
                }
                is_whole.fetch_and(!project.is_incomplete(), Ordering::Relaxed);
            });
        });
        self.answered.extend(questions.iter().map(|question| (*question, self.generation)));
        is_whole.into_inner() && !snapshot.is_damaged()
    }

    /// Each with its file's path and its question.
    pub fn answers(&self) -> impl Iterator<Item = (&str, u64, &T)> {
        self.entries.iter().flat_map(|entry| {
            entry.answers.iter().map(|(question, answer)| (entry.path.as_str(), *question, answer))
        })
    }
}
