//! Labels each patch of a history, after Lu et al.

pub(crate) mod classify;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::java::{Project, is_own_java, is_test_path, source_text};
use crate::learn::pair::{MinedCommit, extract};
use crate::learn::secret;
use crate::model::{CommitId, Error, Labels, PatchType, Profile};
use crate::pipeline::mine::{Options, Progress, Source, mined_commits};
use crate::repo::{Commit, file_name};

/// A later fix to the same method is likelier to be about something else.
const REFIX_SECONDS: i64 = 30 * 86_400;

/// With fewer modules than this, a repository's components are its packages.
const MIN_MODULES: usize = 4;

const FILES_PER_TASK: usize = 256;

/// One commit with its labels. It serializes as a line of `study --format json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Patch {
    /// The repository's name.
    pub repo: String,
    /// The commit's full id.
    pub commit: String,
    /// When it was committed.
    pub date: jiff::Timestamp,
    /// The first line of its message.
    pub subject: String,
    /// What it is for.
    pub patch_type: PatchType,
    /// The finer labels.
    #[serde(flatten)]
    pub labels: Labels,
    /// How many Java files it changed.
    pub files: u32,
    /// How many lines it added to and removed from those that it left.
    pub lines: u32,
    /// Of a bug fix: the present components that it changed.
    pub components: Vec<String>,
    /// Of a bug fix: an earlier one that it reverts, or whose method it changed again within 30 days.
    pub refixes: Option<String>,
    /// What was weighed to tell a bug fix.
    pub signals: Vec<&'static str>,
}

/// One repository's patches.
#[non_exhaustive]
pub struct Study {
    /// Oldest first, or as they were listed.
    pub patches: Vec<Patch>,
    /// The lines of shipped Java that each component has now.
    pub components: BTreeMap<String, usize>,
}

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

/// The component of each file: its module, or else its package just below those that nearly all share.
fn components(project: &Project<'_>, paths: Vec<&str>) -> Vec<String> {
    let modules = Vec::from_iter(paths.iter().map(|path| project.module_of(path)));
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    modules.iter().for_each(|module| *sizes.entry(module).or_default() += 1);
    let is_split = |module: &str| sizes.len() < MIN_MODULES || sizes[module] * 2 > paths.len();

    let packages = Vec::from_iter(paths.iter().map(|path| {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        Vec::from_iter(folder.split_once("/java/").map_or(folder, |(_, package)| package).split('/'))
    }));
    let split =
        || packages.iter().zip(&modules).filter(|(_, module)| is_split(module)).map(|(package, _)| package);
    let is_shared = |depth: &usize| {
        let mut counts: BTreeMap<&[&str], usize> = BTreeMap::new();
        split()
            .filter_map(|package| package.get(..*depth))
            .for_each(|start| *counts.entry(start).or_default() += 1);
        counts.values().any(|count| count * 5 > split().count() * 4)
    };
    let depth = (1..).take_while(is_shared).count() + 1;
    let name = |(package, module): (&Vec<&str>, &&str)| match is_split(module) {
        true => package[..depth.min(package.len())].join("."),
        false => (*module).to_owned(),
    };
    packages
        .iter()
        .zip(&modules)
        .map(name)
        .map(|name| if name.is_empty() { ".".to_owned() } else { name })
        .collect()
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
