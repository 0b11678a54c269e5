//! Runs the study over a history: labels each commit, and finds the fixes that were fixed again.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::mine::{Options, Progress, mined_commits};
use crate::java::{Project, is_test_path, source_text};
use crate::learn::pair::{MinedCommit, extract};
use crate::learn::secret;
use crate::model::{CommitId, Error, Profile};
use crate::repo::{Commit, Source, file_name, is_own_java};
use crate::study::patches::{Patch, Study, components};

/// A later fix to the same method is likelier to be about something else.
const REFIX_SECONDS: i64 = 30 * 86_400;

const FILES_PER_TASK: usize = 256;

/// Labels the commits of a repository's branch. Merges are left out.
pub fn of_history(
    source: &Source,
    options: &Options,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<Study, Error> {
    let mut commits = source.repository.reader().history(source.head)?;
    commits.retain(|commit| commit.parents.len() <= 1);
    let options = Options { profile: Profile::Default, ..options.clone() };
    study(source, &mined_commits(source, &commits, &options, progress).0)
}

/// Labels these commits, on any branch or none. A merge is compared with its first parent.
pub fn of_commits(source: &Source, commits: &[CommitId]) -> Result<Study, Error> {
    let read = |&id: &CommitId| {
        let reader = source.repository.reader();
        let mut commit: Commit = reader.commit(id)?;
        commit.parents.truncate(1);
        Ok(extract(&reader, &commit, Profile::Default))
    };
    study(source, &commits.par_iter().map(read).collect::<Result<Vec<_>, Error>>()?)
}

fn study(source: &Source, mined_commits: &[MinedCommit]) -> Result<Study, Error> {
    let snapshot = source.snapshot()?;
    let mut files = snapshot.java_files();
    files.retain(|(path, _)| is_own_java(path) && !is_test_path(path));
    let count = |files: &[(String, _)]| {
        let lines = |project: &Project<'_>, (path, id): &(String, _)| {
            source_text(project.read(path, *id)).map_or(0, |text| text.lines().count())
        };
        snapshot.with_project(|project| Vec::from_iter(files.iter().map(|file| lines(project, file))))
    };
    let lines: Vec<usize> = files.par_chunks(FILES_PER_TASK).flat_map_iter(count).collect();
    let owners = snapshot.with_project(|project| {
        components(project, Vec::from_iter(files.iter().map(|(path, _)| path.as_str())))
    });

    let (mut sizes, mut by_name) =
        (BTreeMap::<String, usize>::new(), FxHashMap::<&str, Vec<(&str, &String)>>::default());
    for (((path, _), lines), owner) in files.iter().zip(lines).zip(&owners) {
        *sizes.entry(owner.clone()).or_default() += lines;
        by_name.entry(file_name(path)).or_default().push((path, owner));
    }
    // A file that has moved since is still known by its name, if no other has that.
    let owner = |path: &String| match by_name.get(file_name(path))?.as_slice() {
        [(_, only)] => Some((*only).clone()),
        namesakes => namesakes.iter().find(|(now, _)| now == path).map(|(_, owner)| (*owner).clone()),
    };
    let patches = mined_commits.iter().zip(refixes(mined_commits)).map(|(mined, refixes)| Patch {
        repo: source.name.clone(),
        commit: mined.commit.clone(),
        date: jiff::Timestamp::from_second(mined.time).unwrap_or_default(),
        subject: secret::redact(&mined.subject).into_owned(),
        patch_type: mined.class.patch_type,
        labels: mined.class.labels.clone(),
        files: mined.extent.files,
        lines: mined.extent.lines,
        components: Vec::from_iter(std::collections::BTreeSet::from_iter(
            mined.extent.paths.iter().filter_map(owner),
        )),
        refixes,
        signals: mined.class.signals(),
    });
    Ok(Study { patches: patches.collect(), components: sizes })
}

/// For each mined commit, the earlier bug fix that it had to mend.
fn refixes(mined_commits: &[MinedCommit]) -> Vec<Option<String>> {
    let (mut writers, mut fixes) =
        (FxHashMap::<u32, &MinedCommit>::default(), BTreeMap::<&str, &MinedCommit>::new());
    let mut found = Vec::new();
    for mined in mined_commits {
        let earlier = mined.extent.replaced.iter().filter_map(|method| writers.get(method));
        // The same subject again is the same fix on another branch.
        let mended = earlier.filter(|earlier| {
            (0..=REFIX_SECONDS).contains(&(mined.time - earlier.time)) && earlier.subject != mined.subject
        });
        let reverted = mined
            .reverts
            .as_deref()
            .and_then(|id| fixes.range(id..).next().filter(|(commit, _)| commit.starts_with(id)));
        found.push(
            reverted
                .map(|(_, fix)| fix)
                .or(mended.max_by_key(|earlier| earlier.time))
                .map(|earlier| earlier.commit.clone()),
        );
        if !mined.extent.replaced.is_empty() {
            writers.extend(mined.written.iter().map(|method| (*method, mined)));
            fixes.insert(&mined.commit, mined);
        }
    }
    found
}
