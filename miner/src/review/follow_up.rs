//! Looks at a file again after a suggestion, to tell a fix from the removal of the code.

use super::{Reviewer, Suggestion};
use crate::detect::{Judgement, judge_existing};
use crate::java::{self, Unit, is_test_path, source_text};
use crate::model::{CommitId, Error, SkipReason, limits};
use crate::repo::{Repository, is_own_java};

/// A larger commit rewrites code, and removes findings by the way.
const MAX_FILES_PER_FIX: usize = 5;

impl Reviewer {
    /// The suggestions for these whole files at a commit, whichever of their lines are new. Fails
    /// with [`Error::TooLarge`] as [`Self::review`] does.
    pub fn review_files(
        &self,
        repository: &Repository,
        key: &str,
        commit: CommitId,
        paths: &[&str],
    ) -> Result<Vec<Suggestion>, Error> {
        let reader = repository.reader();
        let commit = reader.commit(commit)?;
        let (project, mut files) = (reader.project_of(reader.root_folder(&commit)?), Vec::new());
        for &path in paths {
            files.extend(reader.file(&commit, path)?.map(|id| (path.to_owned(), id)));
        }
        limits::check_change(files.len(), files.iter().map(|(_, id)| reader.size(*id)))?;
        Ok(self.check_files(key, &files, &project, &|_| true).suggestions)
    }

    /// The findings of detectors and security templates in the files that a commit changed, which that
    /// commit removed. A rule is credited by its patch instead, which says more.
    pub(crate) fn removed_by(
        &self,
        repository: &Repository,
        key: &str,
        [parent, commit]: [CommitId; 2],
    ) -> Result<Vec<Suggestion>, Error> {
        let reader = repository.reader();
        let (parent, commit) = (reader.commit(parent)?, reader.commit(commit)?);
        let changes = reader
            .changes(Some(&parent), &commit)?
            .into_iter()
            .filter(|change| is_own_java(&change.path) && !is_test_path(&change.path));
        let edits = changes
            .filter_map(|change| Some(((change.path.clone(), change.before?), (change.path, change.after?))));
        let (old, new): (Vec<_>, Vec<_>) = edits.unzip();
        if old.len() > MAX_FILES_PER_FIX || self.detecting.is_empty() && self.watching.is_empty() {
            return Ok(Vec::new());
        }
        let mut before = self.check_files(key, &old, &reader.project(&parent), &|_| false).suggestions;
        if !before.is_empty() {
            let after = self.check_files(key, &new, &reader.project(&commit), &|_| false).suggestions;
            let count = |all: &[Suggestion], like: &Suggestion| {
                all.iter().filter(|each| (&each.template, &each.path) == (&like.template, &like.path)).count()
            };
            // One that was only reworded has another site, but leaves as many.
            let all = before.clone();
            before.retain(|gone| {
                after.iter().all(|kept| kept.site != gone.site) && count(&after, gone) < count(&all, gone)
            });
        }
        Ok(before)
    }

    /// How many places in a file have a speaking template's fix, in whatever words.
    pub fn count_fixed(
        &self,
        repository: &Repository,
        commit: CommitId,
        path: &str,
        template: &str,
    ) -> usize {
        let reader = repository.reader();
        let (Ok(text), Ok(commit)) = (
            source_text(repository.read(commit, path).ok_or(SkipReason::MissingBlob)),
            reader.commit(commit),
        ) else {
            return 0;
        };
        if let Some(security) = self.set.get(template).and_then(|template| template.security()) {
            return security.count_fixed(&text);
        }
        if let Some(detector) = self.set.get(template).and_then(|template| template.detector()) {
            // No key is needed: a repository's own classes come first, and a count shows nothing.
            return self.count_sound(detector, ("", path), &text, &reader.project(&commit));
        }
        let (tree, project) = (java::parse_file(text, |_| true), reader.project(&commit));
        let unit = Unit::new(&tree, &project);
        let matches = self.index.matches(&unit, |position, _| self.template(position).id == template);
        let verdicts = (matches.iter()).map(|(position, side, found)| {
            judge_existing(&unit, self.index.pattern(*position), *side, found)
        });
        verdicts.filter(|verdict| *verdict == Judgement::Fixed).count()
    }
}
