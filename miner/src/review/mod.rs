//! Reviews code with a set of templates: find, render, rank.

mod alarms;
mod change;
mod file;
mod follow_up;
mod lines;
mod novelty;
mod readers;
mod restraint;
mod suggestion;

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use suggestion::apply_to_text;
pub use suggestion::{ImportEdit, Suggestion, apply};

use crate::java::pattern::matcher::{Index, Side};
use crate::java::{self, Project, is_own_java, source_text};
use crate::learn::pair::site_key;
use crate::model::{CommitId, Error, SkipReason, Template, TemplateSet};
use crate::repo::{FileId, Repository, Snapshot};
use change::Comparison;
use file::Hits;

/// Each thread lists the project once for this many files.
const FILES_PER_TASK: usize = 64;

/// Which of a template's places a review reports.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Places {
    All,
    /// Where the App would put its one comment.
    First,
}

/// What a review found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Review {
    /// Best first, and at most one for any line.
    pub suggestions: Vec<Suggestion>,
    /// The files that could not be reviewed, and why.
    pub warnings: Vec<String>,
    /// Whether a file or folder that it needed could not be read. A mere limit does not count.
    pub is_incomplete: bool,
}

/// Matches the templates that speak. Build it once and share it between threads.
pub struct Reviewer {
    set: Arc<TemplateSet>,
    /// The position in the set of each pattern in the index, best first.
    speaking: Arc<[usize]>,
    /// Likewise of the security templates, which have no pattern.
    watching: Arc<[usize]>,
    index: Arc<Index>,
    /// The keys of the public repositories, if it is confined.
    public: Option<Arc<BTreeSet<String>>>,
}

impl Reviewer {
    /// Indexes the templates that speak.
    pub fn new(templates: TemplateSet) -> Self {
        let all = templates.templates();
        let mut speaking: Vec<usize> =
            (0..all.len()).filter(|&position| all[position].state.speaks()).collect();
        speaking.sort_by(|&a, &b| all[a].cmp_rank(&all[b]));
        let (watching, speaking): (Vec<_>, Vec<_>) =
            speaking.into_iter().partition(|&position| all[position].security().is_some());
        let patterns = speaking.iter().filter_map(|&position| all[position].pattern().cloned());
        let index = Index::new(patterns.collect(), &[Side::Defect, Side::Patch]);
        Self {
            set: templates.into(),
            speaking: speaking.into(),
            watching: watching.into(),
            index: index.into(),
            public: None,
        }
    }

    fn sharing_index(&self, public: Option<Arc<BTreeSet<String>>>) -> Self {
        let Self { set, speaking, watching, index, .. } = self;
        Self {
            set: set.clone(),
            speaking: speaking.clone(),
            watching: watching.clone(),
            index: index.clone(),
            public,
        }
    }

    /// All the templates, speaking or not.
    pub fn templates(&self) -> &TemplateSet {
        &self.set
    }

    fn template(&self, indexed: usize) -> &Template {
        &self.set.templates[self.speaking[indexed]]
    }

    fn looks_for(&self, indexed: usize, side: Side, in_test: bool) -> bool {
        side == Side::Defect && self.index.pattern(indexed).rule.for_tests == in_test
    }

    /// Reviews the code that is new from `base` to `head`. For a pull request, `base` is the
    /// merge base. `key` is the repository's key at mining. Fails with [`Error::TooLarge`] if the
    /// change or the tree of `head` is past the limits.
    pub fn review(
        &self,
        repository: &Repository,
        key: &str,
        base: CommitId,
        head: CommitId,
    ) -> Result<Review, Error> {
        let reader = repository.reader();
        reader.root_folder(&reader.commit(head)?)?;
        self.review_commits(repository, key, [base, head], Places::All)
    }

    pub(crate) fn review_commits(
        &self,
        repository: &Repository,
        key: &str,
        [base, head]: [CommitId; 2],
        places: Places,
    ) -> Result<Review, Error> {
        let reader = repository.reader();
        let (base, head) = (reader.commit(base)?, reader.commit(head)?);
        let changes = reader.changes(Some(&base), &head)?;
        let (before, after) = (reader.project(&base), reader.project(&head));
        Ok(self.review_changes(key, &Comparison::new(&before, &after, changes), &|_| true, places))
    }

    /// Reviews the files of a snapshot whose paths `only` admits: the code that is new since
    /// `base`, or all of it. A change that is past the limits gets a warning and nothing else.
    pub fn check(
        &self,
        key: &str,
        base: Option<&Snapshot>,
        head: &Snapshot,
        only: &(dyn Fn(&str) -> bool + Sync),
    ) -> Review {
        self.try_check(key, base, head, only)
            .unwrap_or_else(|error| Review::of_warning(format!("{error}, and was not reviewed")))
    }

    /// As [`Self::check`], but such a change fails with [`Error::TooLarge`].
    pub fn try_check(
        &self,
        key: &str,
        base: Option<&Snapshot>,
        head: &Snapshot,
        only: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Review, Error> {
        let mut review = match base {
            None => self.check_all(key, head, only),
            Some(base) => base.with_project(|before| {
                head.with_project(|after| {
                    let comparison = Comparison::by_content(before, after);
                    comparison.map(|comparison| self.review_changes(key, &comparison, only, Places::All))
                })
            })?,
        };
        if head.is_damaged() {
            review.is_incomplete = true;
            review.warnings.push("a folder is missing or unreadable, and was not reviewed".to_owned());
        }
        Ok(review)
    }

    fn check_all(&self, key: &str, head: &Snapshot, only: &(dyn Fn(&str) -> bool + Sync)) -> Review {
        let mut files = head.java_files();
        files.retain(|(path, _)| is_own_java(path) && only(path));
        if files.is_empty() {
            let warning = "there is no Java file to check; ignored and vendored ones are left out";
            return Review::of_warning(warning.to_owned());
        }
        let check =
            |files: &[_]| head.with_project(|project| self.check_files(key, files, project, &|_| true));
        files.par_chunks(FILES_PER_TASK).map(check).reduce(Review::default, Review::join).ranked()
    }

    /// `at` admits findings by their site.
    pub(crate) fn check_files(
        &self,
        key: &str,
        files: &[(String, FileId)],
        project: &Project<'_>,
        at: &dyn Fn(u64) -> bool,
    ) -> Review {
        let mut review = Review::default();
        for (path, id) in files {
            let Some(text) = review.readable(path, source_text(project.read(path, *id))) else { continue };
            review.suggestions.extend(self.alarms(key, (path, "", &text), None));
            let is_test = java::is_test_path(path);
            if let Some(tree) =
                self.index.parse(text, |position, side| self.looks_for(position, side, is_test))
            {
                let hits = Hits::new(self, key, path, &tree, project, None);
                review
                    .suggestions
                    .extend(hits.suggestions(|hit| at(site_key(path, hit.found.nodes[0])), None));
                review.warnings.extend(hits.warnings());
            }
        }
        review.is_incomplete = project.is_incomplete();
        review
    }

    /// The suggestions for a file that the project does not hold.
    pub(crate) fn check_text(&self, path: &str, text: String, project: &Project<'_>) -> Vec<Suggestion> {
        Hits::new(self, "", path, &java::parse(text), project, None).suggestions(|_| true, None)
    }
}

impl Review {
    fn of_warning(warning: String) -> Self {
        Self { warnings: vec![warning], ..Self::default() }
    }

    fn readable<T>(&mut self, path: &str, text: Result<T, SkipReason>) -> Option<T> {
        match text {
            Err(SkipReason::FileTooLarge) => {
                self.warnings.push(format!("{path} is over 2 MiB, and was not reviewed"))
            }
            Err(SkipReason::MissingBlob) => {
                self.warnings.push(format!("{path} is missing or unreadable, and was not reviewed"))
            }
            _ => {}
        }
        text.ok()
    }

    fn join(mut self, mut other: Self) -> Self {
        self.suggestions.append(&mut other.suggestions);
        self.warnings.append(&mut other.warnings);
        self.is_incomplete |= other.is_incomplete;
        self
    }

    /// Alarms come first, and have their lines to themselves.
    fn ranked(mut self) -> Self {
        let (mut alarms, mut others): (Vec<_>, Vec<_>) =
            self.suggestions.into_iter().partition(|each| !each.advisories.is_empty());
        alarms.sort_by(|a, b| (&a.template, &a.path).cmp(&(&b.template, &b.path)));
        others.retain(|other| {
            alarms.iter().all(|alarm| {
                alarm.path != other.path || !(other.start_line..=other.end_line).contains(&alarm.start_line)
            })
        });
        others.sort_by(|a, b| (a.rank, &a.path, a.start_line).cmp(&(b.rank, &b.path, b.start_line)));
        alarms.append(&mut others);
        self.suggestions = alarms;
        self
    }
}
