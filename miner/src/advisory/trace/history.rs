//! Every commit of every branch and tag, with the lookups that tracing needs.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use rustc_hash::FxHashMap;

use super::address::Address;
use super::resemblance::Vocabulary;
use crate::java::{is_test_path, source_text, words};
use crate::model::{CommitId, Error};
use crate::repo::{Change, Commit, Source, file_name};
use crate::study::classify::{reverted_commit, without_trailers};

/// A commit's place in the history, which is oldest first.
pub(super) type Position = usize;

/// What ships and can hold a flaw. Build files are left out: a dependency bump is no fix of this code.
const SOURCE_SUFFIXES: [&str; 18] = [
    "java",
    "kt",
    "scala",
    "groovy",
    "js",
    "ts",
    "py",
    "c",
    "cpp",
    "h",
    "jsp",
    "ftl",
    "vm",
    "vue",
    "properties",
    "xml",
    "xsd",
    "sh",
];

pub(super) struct History<'s> {
    source: &'s Source,
    pub commits: Vec<Commit>,
    pub tags: Vec<(String, Position)>,
    positions: FxHashMap<CommitId, Position>,
    /// Full ids in order, to find one by its start.
    ids: Vec<(String, Position)>,
    /// By the issues, advisories and Subversion revisions that their messages name.
    naming: FxHashMap<String, Vec<Position>>,
    vocabulary: OnceLock<Vocabulary>,
}

fn is_source(path: &str) -> bool {
    let name = file_name(path);
    let is_about_the_build = ["pom.xml", "build.xml", "ivy.xml", "changes.xml", "gradle.properties"]
        .contains(&name)
        || !name.ends_with(".java") && ["version", "suppression"].iter().any(|word| name.contains(word))
        || ["gradle/", "buildSrc/", "docs/", "src/site/", ".mvn/"]
            .iter()
            .any(|folder| path.starts_with(folder) || path.contains(&format!("/{folder}")));
    name.rsplit_once('.').is_some_and(|(_, suffix)| SOURCE_SUFFIXES.contains(&suffix))
        && !is_test_path(path)
        && !is_about_the_build
}

pub(super) fn names_in(message: &str) -> impl Iterator<Item = String> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\bGHSA(-\w{4}){3}|\bCVE-\d+-\d+|\b[A-Z][A-Z0-9]+-\d+|#\d+|/(issues|pull)/\d+|git-svn-id: [!-~]+@\d+").expect("a valid pattern")
    });
    NAME.find_iter(message).map(|name| {
        let name = name.as_str().to_uppercase();
        let number = &name[name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
        match name {
            _ if name.starts_with("GIT-SVN-ID") => format!("@{number}"),
            _ if name.starts_with("GH-") || name.starts_with('/') => format!("#{number}"),
            _ => name,
        }
    })
}

impl<'s> History<'s> {
    pub fn read(source: &'s Source) -> Result<Self, Error> {
        let (branches, tags) = (source.repository.branches(), source.repository.tags());
        let tips = branches.iter().chain(&tags).map(|(_, tip)| *tip).chain([source.head]);
        let commits = source.repository.reader().history_of(tips)?;
        let positions =
            FxHashMap::from_iter((0..).zip(&commits).map(|(position, commit)| (commit.id, position)));
        let mut ids =
            Vec::from_iter((0..).zip(&commits).map(|(position, commit)| (commit.id.to_string(), position)));
        ids.sort();
        let mut naming = FxHashMap::<_, Vec<_>>::default();
        for (position, commit) in commits.iter().enumerate() {
            for name in names_in(&commit.message) {
                let named = naming.entry(name).or_default();
                named.extend(Some(position).filter(|_| named.last() != Some(&position)));
            }
        }
        let tags = tags.into_iter().map(|(name, tip)| (name, positions[&tip])).collect();
        Ok(Self { source, commits, tags, positions, ids, naming, vocabulary: OnceLock::new() })
    }

    pub fn name(&self) -> &str {
        &self.source.name
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| Vocabulary::new(&self.commits))
    }

    pub fn subject(&self, commit: Position) -> &str {
        without_trailers(&self.commits[commit].message).next().unwrap_or_default()
    }

    pub fn parents(&self, commit: Position) -> impl Iterator<Item = Position> {
        self.commits[commit].parents.iter().map(|parent| self.positions[parent])
    }

    pub fn is_merge(&self, commit: Position) -> bool {
        self.commits[commit].parents.len() > 1
    }

    pub fn naming(&self, name: &str) -> &[Position] {
        self.naming.get(&name.to_uppercase()).map_or(&[], Vec::as_slice)
    }

    /// The commits made within so many seconds of one.
    pub fn around(&self, commit: Position, seconds: i64) -> std::ops::Range<Position> {
        let time = self.commits[commit].time;
        let first = |from: i64| self.commits.partition_point(|commit| commit.time < from);
        first(time - seconds)..first(time + seconds + 1)
    }

    pub fn linked_by(&self, address: &Address) -> Vec<Position> {
        if let Some(revision) = address.revision() {
            return self.naming(&format!("@{revision}")).to_vec();
        }
        // So short an id could be another repository's by chance.
        let Some(start) = address.commit().filter(|id| id.len() >= 10 || address.is_within(self.name()))
        else {
            return Vec::new();
        };
        let from = &self.ids[self.ids.partition_point(|(id, _)| id.as_str() < start)..];
        let found = Vec::from_iter(
            from.iter().take_while(|(id, _)| id.starts_with(start)).map(|(_, position)| *position),
        );
        if found.len() == 1 { found } else { Vec::new() }
    }

    fn changes(&self, commit: Position) -> Vec<Change> {
        let Some(parent) = self.parents(commit).next() else { return Vec::new() };
        let changes =
            self.source.repository.reader().changes(Some(&self.commits[parent]), &self.commits[commit]);
        changes.unwrap_or_default()
    }

    fn source_changes(&self, commit: Position) -> Vec<Change> {
        self.changes(commit).into_iter().filter(|change| is_source(&change.path)).collect()
    }

    /// It moves to another version of a library. The source that it changes only follows.
    pub fn is_bump(&self, commit: Position) -> bool {
        static BUMP: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i-u)\b(bump|upgrad)|\bupdat[ -~]* to v?\d").expect("a valid pattern")
        });
        BUMP.is_match(self.subject(commit))
            && self.changes(commit).iter().any(|change| {
                ["pom.xml", ".gradle", ".gradle.kts", ".properties", ".toml"]
                    .iter()
                    .any(|suffix| change.path.ends_with(suffix))
            })
    }

    pub fn is_revert(&self, commit: Position) -> bool {
        self.subject(commit).starts_with("Revert \"")
            || reverted_commit(&self.commits[commit].message).is_some()
    }

    /// The shipped source files that a commit changed. A merge is compared with its first parent.
    pub fn files(&self, commit: Position) -> Vec<String> {
        self.source_changes(commit).into_iter().map(|change| change.path).collect()
    }

    /// Whether it changed shipped source, and in Java more than comments.
    pub fn changes_source(&self, commit: Position) -> bool {
        let reader = self.source.repository.reader();
        self.source_changes(commit).iter().any(|change| {
            let text = |id: Option<_>| source_text(reader.blob(id?)).ok();
            let texts =
                change.path.ends_with(".java").then(|| text(change.before).zip(text(change.after))).flatten();
            texts.is_none_or(|(before, after)| words(&before).ne(words(&after)))
        })
    }
}
