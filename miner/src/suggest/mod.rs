//! Reviews code with a set of templates: find, render, rank.

mod alarms;
mod file;
mod lines;
mod novelty;
mod restraint;
mod sequel;
mod suggestion;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) use suggestion::apply_to_text;
pub use suggestion::{ImportEdit, Suggestion, apply};

use crate::history::Change;
use crate::java;
use crate::matcher::{Index, Side};
use crate::pair::site_key;
use crate::project::{FileId, Project, is_own_java, source_text};
use crate::{CommitId, Error, Repository, SkipReason, Snapshot, Template, TemplateSet};
use file::Findings;
use lines::{MAX_HUNKS, Touched};
use novelty::{Earlier, Novelty};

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
}

/// Matches the templates that speak. Build it once and share it between threads.
pub struct Reviewer {
    set: TemplateSet,
    /// The position in the set of each pattern in the index, best first.
    speaking: Vec<usize>,
    /// Likewise of the security templates, which have no pattern.
    watching: Vec<usize>,
    index: Index,
}

impl Reviewer {
    /// Indexes the templates that speak.
    pub fn new(templates: TemplateSet) -> Self {
        let all = templates.templates();
        let mut speaking: Vec<usize> =
            (0..all.len()).filter(|&position| all[position].state.speaks()).collect();
        speaking.sort_by(|&a, &b| all[a].cmp_rank(&all[b]));
        let (watching, speaking): (Vec<_>, Vec<_>) =
            speaking.into_iter().partition(|&position| all[position].security.is_some());
        let patterns = speaking.iter().filter_map(|&position| all[position].pattern.clone());
        let index = Index::new(patterns.collect(), &[Side::Defect, Side::Patch]);
        Self { set: templates, speaking, watching, index }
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
    /// merge base. `key` is the repository's key at mining.
    pub fn review(
        &self,
        repository: &Repository,
        key: &str,
        base: CommitId,
        head: CommitId,
    ) -> Result<Review, Error> {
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
        Ok(self
            .review_changes(key, &changes, &reader.project(&base), &reader.project(&head), &|_| true, places)
            .ranked())
    }

    /// Reviews the files of a snapshot whose paths `only` admits: the code that is new since
    /// `base`, or all of it.
    pub fn check(
        &self,
        key: &str,
        base: Option<&Snapshot>,
        head: &Snapshot,
        only: &(dyn Fn(&str) -> bool + Sync),
    ) -> Review {
        let mut files = head.java_files();
        let Some(base) = base else {
            files.retain(|(path, _)| is_own_java(path) && only(path));
            if files.is_empty() {
                let warning = "there is no Java file to check; ignored and vendored ones are left out";
                return Review { warnings: vec![warning.to_owned()], ..Review::default() };
            }
            let check_all =
                |files: &[_]| head.with_project(|project| self.check_files(key, files, project, &|_| true));
            return files
                .par_chunks(FILES_PER_TASK)
                .map(check_all)
                .reduce(Review::default, Review::join)
                .ranked();
        };
        let mut earlier: FxHashMap<String, _> = base.java_files().into_iter().collect();
        let mut changes: Vec<Change> = files
            .into_iter()
            .map(|(path, id)| Change { before: earlier.remove(&path), after: Some(id), path })
            .collect();
        changes.extend(earlier.into_iter().map(|(path, id)| Change { path, before: Some(id), after: None }));
        base.with_project(|before| {
            head.with_project(|after| {
                let read =
                    |project: &Project<'_>, change: &Change, id: Option<_>| project.read(&change.path, id?);
                changes.retain(|change| {
                    change.before != change.after
                        && read(before, change, change.before) != read(after, change, change.after)
                });
                self.review_changes(key, &changes, before, after, only, Places::All).ranked()
            })
        })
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
            let Some(text) = review.readable(path, project.read(path, *id)) else { continue };
            review.suggestions.extend(self.alarms(&[(path, "", &text)], &|_| true));
            let is_test = java::is_test_path(path);
            if let Some(tree) =
                self.index.parse(text, |position, side| self.looks_for(position, side, is_test))
            {
                let findings = Findings::new(self, key, path, &tree, project, None);
                review
                    .suggestions
                    .extend(findings.suggestions(|finding| at(site_key(path, finding.found.nodes[0])), None));
                review.warnings.extend(findings.warnings());
            }
        }
        review
    }

    /// The suggestions for a file that the project does not hold.
    pub(crate) fn check_text(&self, path: &str, text: String, project: &Project<'_>) -> Vec<Suggestion> {
        Findings::new(self, "", path, &java::parse(text), project, None).suggestions(|_| true, None)
    }

    fn review_changes(
        &self,
        key: &str,
        changes: &[Change],
        before: &Project<'_>,
        after: &Project<'_>,
        only: &dyn Fn(&str) -> bool,
        places: Places,
    ) -> Review {
        let mut review = Review::default();
        let mut files = Vec::new();
        for Change { path, before: old, after: new } in
            changes.iter().filter(|change| is_own_java(&change.path))
        {
            let mut read = |project: &Project<'_>, id: Option<FileId>| {
                id.map_or(Some(String::new()), |id| review.readable(path, project.read(path, id)))
            };
            files.extend(read(after, *new).and_then(|new| Some((path, read(before, *old)?, new))));
        }
        let texts =
            Vec::from_iter(files.iter().map(|(path, old, new)| (path.as_str(), old.as_str(), new.as_str())));
        review.suggestions = self.alarms(&texts, only);

        let (mut earlier, mut later) = (Vec::new(), Vec::new());
        for (path, old, new) in files {
            let Some((removed, added)) = Touched::between(&old, &new) else {
                review
                    .warnings
                    .push(format!("{path} has over {MAX_HUNKS} separate changes, and was not reviewed"));
                continue;
            };
            if only(path) && added.hunks(&new).any(|line| self.index.may_match(line)) {
                later.push((path, old.clone(), new, added));
            }
            if removed.hunks(&old).any(|line| self.index.may_match(line)) {
                earlier.push(Earlier { path, text: old, removed });
            }
        }
        later.sort_by_key(|(path, ..)| *path);
        let mut novelty = Novelty::new(self, key, before, earlier);
        for (path, old, text, added) in later {
            let tree = added.parse(text);
            let findings = Findings::new(self, key, path, &tree, after, Some(&added));
            let is_new = |finding: &_| novelty.is_new(finding) && !findings.is_authors_choice(finding, &old);
            let found =
                findings.suggestions(is_new, (places == Places::First).then_some(&review.suggestions));
            review.suggestions.extend(found);
            review.warnings.extend(findings.warnings());
        }
        review
    }
}

impl Review {
    fn readable(&mut self, path: &str, bytes: Option<Vec<u8>>) -> Option<String> {
        let text = source_text(bytes);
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
