//! Reviews code with a set of templates: find, render, rank.

mod alarms;
mod broken_pairs;
mod change;
mod choice;
mod detections;
mod explain;
mod file;
mod finish;
mod follow_up;
mod lines;
mod near;
mod novelty;
mod offers;
mod page;
mod readers;
mod repeats;
mod restraint;
mod siblings;
mod suggestion;
mod trace;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

pub use choice::Part;
pub use explain::{Explanation, Verdict};
pub(crate) use suggestion::apply_to_text;
pub use suggestion::{Suggestion, apply, apply_and_tidy};

use crate::detect::{Detector, detectors};
use crate::java::pattern::matcher::{Index, Side};
use crate::java::{self, Project, Siblings, source_text};
use crate::learn::pair::site_key;
use crate::model::{CommitId, Error, SkipReason, Template, TemplateSet};
use crate::repo::{FileId, Repository, Snapshot, is_own_java};
use change::Comparison;
use choice::Objection;
use file::Hits;
use page::Page;
use repeats::SilentRules;
use trace::Trace;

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
    /// Those that [`Reviewer::heeding`] keeps out. Their patches were not tried, so all are advice.
    pub unwanted: Vec<Suggestion>,
    /// The files that could not be reviewed, and why.
    pub warnings: Vec<String>,
    /// Whether a file or folder that it needed could not be read. A mere limit does not count.
    pub is_incomplete: bool,
}

/// Matches the templates that speak. Build it once and share it between threads.
#[derive(Clone)]
pub struct Reviewer {
    set: Arc<TemplateSet>,
    /// The position in the set of each pattern in the index, best first.
    speaking: Arc<[usize]>,
    /// Likewise of the security templates, which have no pattern.
    watching: Arc<[usize]>,
    /// Likewise of the detectors' templates.
    detecting: Arc<[(&'static Detector, usize)]>,
    index: Arc<Index>,
    /// Indexed once a detector has found something.
    silent: Arc<OnceLock<SilentRules>>,
    /// The keys of the public repositories, if it is confined.
    public: Option<Arc<BTreeSet<String>>>,
    siblings: Arc<Siblings>,
    /// Has the index of the templates that are [`Part::Added`].
    added: Option<Arc<Self>>,
    /// Whether the index above is that one.
    is_of_added: bool,
    objection: Option<Arc<Objection>>,
    trace: Option<Arc<Trace>>,
}

impl Reviewer {
    /// Indexes the templates that speak.
    pub fn new(templates: TemplateSet) -> Self {
        Self::with_parts(templates, |_| Part::Full)
    }

    fn among(set: &Arc<TemplateSet>, speaks: impl Fn(&Template) -> bool) -> Self {
        let all = set.templates();
        let mut speaking: Vec<usize> = (0..all.len()).filter(|&position| speaks(&all[position])).collect();
        speaking.sort_by(|&a, &b| all[a].cmp_rank(&all[b]));
        // A file from a later release may name a detector that this one lacks.
        let detector_at = |position: usize| Some((detectors::by_id(all[position].detector()?)?, position));
        let detecting = speaking.iter().copied().filter_map(detector_at).collect();
        speaking.retain(|&position| all[position].detector().is_none());
        let (watching, speaking): (Vec<_>, Vec<_>) =
            speaking.into_iter().partition(|&position| all[position].security().is_some());
        let patterns = speaking.iter().filter_map(|&position| all[position].pattern().cloned());
        let index = Index::new(patterns.collect(), &[Side::Defect, Side::Patch]);
        Self {
            set: set.clone(),
            speaking: speaking.into(),
            watching: watching.into(),
            detecting,
            index: index.into(),
            silent: Arc::default(),
            public: None,
            siblings: Arc::default(),
            added: None,
            is_of_added: false,
            objection: None,
            trace: None,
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
        side == Side::Defect && (self.index.pattern(indexed).rule.for_tests == in_test || self.is_surveying())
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
            return Review::of_warning(Review::NO_FILES.to_owned());
        }
        let check = |files: &[(String, FileId)]| {
            head.with_project(|project| {
                let reviews = self.turns().map(|turn| turn.check_files(key, files, project, &|_| true));
                let review = reviews.fold(Review::default(), Review::join);
                self.finish(key, review, project, files.iter().map(|(path, id)| (path.as_str(), *id)))
            })
        };
        let chunks = files.par_chunks(FILES_PER_TASK).with_max_len(1);
        chunks.map(check).reduce(Review::default, Review::join).ranked()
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
            self.check_source(key, path, text, project, at, &mut review);
        }
        review.is_incomplete = project.is_incomplete();
        review
    }

    fn check_source(
        &self,
        key: &str,
        path: &str,
        text: String,
        project: &Project<'_>,
        at: &dyn Fn(u64) -> bool,
        review: &mut Review,
    ) {
        review.suggestions.extend(self.alarms(key, (path, "", &text), None));
        self.detect_in_file(key, path, &text, project, review);
        let is_test = java::is_test_path(path);
        let looks_for = |position, side| self.looks_for(position, side, is_test);
        // Even finding that there is nothing to parse takes an outline of the file.
        if (0..self.speaking.len()).any(|position| looks_for(position, Side::Defect))
            && let Some(tree) = self.index.parse(text, looks_for)
        {
            let hits = Hits::new(self, key, path, &tree, project, None);
            review.suggestions.extend(hits.suggestions(|hit| at(site_key(path, hit.found.nodes[0])), None));
            review.warnings.extend(hits.warnings());
        }
    }

    /// The suggestions for a file that the project does not hold.
    pub(crate) fn check_text(&self, path: &str, text: String, project: &Project<'_>) -> Vec<Suggestion> {
        let tree = java::parse(text);
        let mut suggestions = Hits::new(self, "", path, &tree, project, None).suggestions(|_| true, None);
        offers::verify(&Page::new(path, tree.text(), None), project, &mut suggestions);
        suggestions
    }
}

impl Review {
    /// The warning of a check of whole files that has none to read.
    pub const NO_FILES: &str = "there is no Java file to check; ignored and vendored ones are left out";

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
        self.unwanted.append(&mut other.unwanted);
        self.warnings.append(&mut other.warnings);
        self.is_incomplete |= other.is_incomplete;
        self
    }

    /// Puts the suggestions in order.
    fn ranked(mut self) -> Self {
        self.suggestions.sort_by(Suggestion::cmp_rank);
        self.unwanted.sort_by(Suggestion::cmp_rank);
        let mut warned = BTreeSet::new();
        self.warnings.retain(|warning| warned.insert(warning.clone()));
        self
    }
}
