//! A pull request's files and patches, from its merge base to its head.

use std::ops::Range;

use super::{Repository, State};

pub(super) struct ChangedFile {
    pub path: String,
    pub patch: Option<String>,
}

impl ChangedFile {
    /// The head lines of each hunk.
    pub fn hunks(&self) -> Vec<Range<u64>> {
        let headers =
            self.patch.iter().flat_map(|patch| patch.lines()).filter(|line| line.starts_with("@@ "));
        let range = |header: &str| {
            let head_side = &header.split(' ').nth(2).unwrap()[1..];
            let (start, length) = head_side.split_once(',').unwrap_or((head_side, "1"));
            let start: u64 = start.parse().unwrap();
            start..start + length.parse::<u64>().unwrap()
        };
        headers.map(range).collect()
    }
}

pub(super) fn changed_files(
    state: &State,
    repository: &Repository,
    base_branch: &str,
    head: &str,
) -> Vec<ChangedFile> {
    let range = format!("refs/heads/{base_branch}...{head}");
    let diff = |options: &[&str]| {
        let output =
            repository.git.try_run(&[&["--literal-pathspecs", "diff", &range], options].concat(), b"");
        output.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    };
    // Finding renames fails in a repository that lacks a blob.
    let listing =
        diff(&["--name-status", "-z", "-M"]).or_else(|_| diff(&["--name-status", "-z", "--no-renames"]));
    let listing = listing.unwrap();

    let mut files = Vec::new();
    let mut fields = listing.split_terminator('\0');
    while let Some(status) = fields.next() {
        let paths: Vec<_> = fields.by_ref().take(if status.starts_with('R') { 2 } else { 1 }).collect();
        let path = paths[paths.len() - 1].to_owned();
        let text = diff(&[&["-M", "--"], &paths[..]].concat()).unwrap_or_default();
        let patch = text.find("\n@@ ").map(|start| text[start + 1..].trim_end_matches('\n').to_owned());
        files.push(ChangedFile { patch: patch.filter(|_| !state.oversized.contains(&path)), path });
    }
    files
}
