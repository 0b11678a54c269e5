//! Looks at a file again after a suggestion, to tell a fix from the removal of the code.

use super::{Reviewer, Suggestion};
use crate::java::pattern::matcher::{Judgement, judge_existing};
use crate::java::{self, Unit, source_text};
use crate::model::{CommitId, Error, SkipReason, limits};
use crate::repo::Repository;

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
        let (tree, project) = (java::parse_file(text, |_| true), reader.project(&commit));
        let unit = Unit::new(&tree, &project);
        let matches = self.index.matches(&unit, |position, _| self.template(position).id == template);
        let verdicts = (matches.iter()).map(|(position, side, found)| {
            judge_existing(&unit, self.index.pattern(*position), *side, found)
        });
        verdicts.filter(|verdict| *verdict == Judgement::Fixed).count()
    }
}
