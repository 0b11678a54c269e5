//! Finds a commit's pairs again, with the files that they stand in. Templates keep neither.

use std::ops::ControlFlow;

use crate::advisory::security;
use crate::java::{Project, is_test_path, source_text};
use crate::learn::mend;
use crate::learn::pair::{Pair, Reading, pairs_between};
use crate::model::{CommitId, Error, SkipReason, Template};
use crate::repo::{Repository, is_own_java};

/// A file in which a commit made a template's fix.
#[non_exhaustive]
pub struct FixedFile {
    /// From the repository's root.
    pub path: String,
    /// Its text before the commit.
    pub before: String,
    /// Its text afterwards.
    pub after: String,
    /// The one-based lines of `before` on which the defect stood.
    pub lines: Vec<usize>,
}

pub(crate) struct EditedFile {
    pub path: String,
    pub texts: [String; 2],
    /// Each with its offset in the earlier text.
    pub pairs: Vec<(Pair, usize)>,
    pub skipped: Vec<SkipReason>,
}

/// Visits each Java file that a commit modified. A merge is compared with its first parent.
pub(crate) fn each_file(
    repository: &Repository,
    commit: CommitId,
    reading: Reading,
    mut visit: impl FnMut(EditedFile) -> ControlFlow<()>,
) -> Result<(), Error> {
    each_edit(repository, commit, |path, texts, projects| {
        let (pairs, skipped) = pairs_between(&path, [&texts[0], &texts[1]], projects, reading);
        visit(EditedFile { path, texts, pairs, skipped })
    })
}

fn each_edit(
    repository: &Repository,
    commit: CommitId,
    mut visit: impl FnMut(String, [String; 2], &[Project<'_>; 2]) -> ControlFlow<()>,
) -> Result<(), Error> {
    let reader = repository.reader();
    let commit = reader.commit(commit)?;
    let Some(&parent) = commit.parents.first() else { return Ok(()) };
    let parent = reader.commit(parent)?;
    let projects = [reader.project(&parent), reader.project(&commit)];
    let changes =
        reader.changes(Some(&parent), &commit)?.into_iter().filter(|change| is_own_java(&change.path));
    let mut files = changes.filter_map(|change| {
        let texts =
            [source_text(reader.blob(change.before?)).ok()?, source_text(reader.blob(change.after?)).ok()?];
        Some((change.path, texts))
    });
    let _ = files.try_for_each(|(path, texts)| visit(path, texts, &projects));
    Ok(())
}

/// The first `limit` files in which a commit removed a detector's finding.
fn mended_in(
    detector: &str,
    repository: &Repository,
    commit: CommitId,
    limit: usize,
) -> Result<Vec<FixedFile>, Error> {
    let mut files = Vec::new();
    each_edit(repository, commit, |path, [before, after], projects| {
        if files.len() < limit && !is_test_path(&path) {
            let mends = mend::in_file(&path, [&before, &after], projects);
            let own = mends.iter().filter(|mend| mend.detector == detector);
            let lines = Vec::from_iter(own.map(|mend| before[..mend.offset].matches('\n').count() + 1));
            files.extend((!lines.is_empty()).then_some(FixedFile { path, before, after, lines }));
        }
        ControlFlow::Continue(())
    })?;
    Ok(files)
}

impl Template {
    /// The first `limit` files in which a commit made this template's fix.
    pub fn fixed_in(
        &self,
        repository: &Repository,
        commit: CommitId,
        limit: usize,
    ) -> Result<Vec<FixedFile>, Error> {
        if let Some(detector) = self.detector() {
            return mended_in(detector, repository, commit, limit);
        }
        // The fixes behind an analogy are about other calls, and an edited rule fits none exactly.
        let is_loose = self.evidence.by_analogy || self.evidence.taught;
        let (mut exact, mut others) = (Vec::new(), Vec::new());
        each_file(
            repository,
            commit,
            Reading::Mined,
            |EditedFile { path, texts: [before, after], mut pairs, .. }| {
                if let Some(security) = self.security() {
                    let fixed = security.has_file(&path).then(|| FixedFile {
                        lines: security::changed_lines(&before, &after),
                        path,
                        before,
                        after,
                    });
                    exact.extend(fixed.filter(|_| exact.len() < limit));
                    return ControlFlow::Continue(());
                }
                let Some(rule) = self.rule() else { return ControlFlow::Break(()) };
                let is_exact = pairs.iter().any(|(pair, _)| rule.is_made_by(&pair.shape));
                pairs.retain(|(pair, _)| match is_exact {
                    true => rule.is_made_by(&pair.shape),
                    false => pair.shape.obligation == rule.result_must_be,
                });
                let lines = Vec::from_iter(
                    pairs.iter().map(|(_, offset)| before[..*offset].matches('\n').count() + 1),
                );
                let found = if is_exact { &mut exact } else { &mut others };
                if !lines.is_empty() && found.len() < limit {
                    found.push(FixedFile { path, before, after, lines });
                }
                let is_enough = exact.len() >= limit || is_loose && others.len() >= limit;
                if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            },
        )?;
        Ok(if exact.is_empty() { others } else { exact })
    }
}
