//! A pull request's files and patches, from its merge base to its head.

use std::ops::Range;

use http::StatusCode;
use serde_json::json;

use super::{Answer, Refusal, Repository, State};

/// GitHub gives up on a diff after some seconds. Counting the head's files does so alike on every machine.
const MAX_FILES: usize = 200_000;

pub(super) struct ChangedFile<'a> {
    pub path: String,
    /// Runs git, so it waits until the file is on the page that is asked for.
    patch: Box<dyn Fn() -> Option<String> + 'a>,
}

impl ChangedFile<'_> {
    pub fn patch(&self) -> Option<String> {
        (self.patch)()
    }

    /// The head lines of each hunk.
    pub fn hunks(&self) -> Vec<Range<u64>> {
        let patch = self.patch().unwrap_or_default();
        let headers = patch.lines().filter(|line| line.starts_with("@@ "));
        let range = |header: &str| {
            let head_side = &header.split(' ').nth(2).unwrap()[1..];
            let (start, length) = head_side.split_once(',').unwrap_or((head_side, "1"));
            let start: u64 = start.parse().unwrap();
            start..start + length.parse::<u64>().unwrap()
        };
        headers.map(range).collect()
    }
}

pub(super) fn changed_files<'a>(
    state: &'a State,
    repository: &'a Repository,
    base_branch: &str,
    head: &str,
) -> Answer<Vec<ChangedFile<'a>>> {
    if repository.git.has_more_files_than(head, MAX_FILES) {
        // As in googleapis/repo-automation-bots#4475.
        let body = json!({
            "message": "Server Error: Sorry, this diff is taking too long to generate.",
            "errors": [{ "resource": "PullRequest", "field": "diff", "code": "not_available" }],
            "documentation_url": "",
        });
        return Err(Refusal(StatusCode::UNPROCESSABLE_ENTITY, body));
    }
    let range = format!("refs/heads/{base_branch}...{head}");
    let diff = move |options: &[&str]| {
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
        let names = fields.by_ref().take(if status.starts_with('R') { 2 } else { 1 });
        let paths: Vec<_> = names.map(str::to_owned).collect();
        let path = paths[paths.len() - 1].clone();
        let (diff, is_shown) = (diff.clone(), !state.oversized.contains(&path) && !path.ends_with(".bin"));
        let patch = move || {
            let options: Vec<_> = ["-M", "--"].into_iter().chain(paths.iter().map(String::as_str)).collect();
            let text = is_shown.then(|| diff(&options))?.ok()?;
            text.find("\n@@ ").map(|start| text[start + 1..].trim_end_matches('\n').to_owned())
        };
        files.push(ChangedFile { path, patch: Box::new(patch) });
    }
    Ok(files)
}
