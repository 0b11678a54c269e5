//! The lines that GitHub lets a review comment on.
//!
//! GitHub may cut hunks differently from a local diff, and refuses a whole review for one comment
//! outside them, so anchors are checked against its own patches.

use std::collections::HashMap;

/// The head side of a pull request's hunks in Java files, by path.
pub struct Diff {
    /// None for a file that GitHub gives no patch for.
    files: HashMap<String, Option<Vec<Hunk>>>,
    /// There may be files that GitHub did not list.
    is_cut_short: bool,
}

struct Hunk {
    first_line: u32,
    /// Added and context lines, without their line endings.
    lines: Vec<String>,
    /// The lines that have deleted ones just above them.
    after_deletions: Vec<u32>,
}

impl Diff {
    /// Takes each file's path and `patch`.
    pub fn new(is_cut_short: bool, files: impl IntoIterator<Item = (String, Option<String>)>) -> Self {
        let files = files.into_iter().map(|(path, patch)| (path, patch.as_deref().map(hunks)));
        Self { files: files.collect(), is_cut_short }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && !self.is_cut_short
    }

    /// Whether GitHub shows no diff of a file, and so takes no comment on it.
    pub fn hides(&self, path: &str) -> bool {
        self.files.get(path).map_or(self.is_cut_short, Option::is_none)
    }

    /// GitHub may refuse to apply a suggestion to such a range (isaacs/github#1755).
    pub fn has_deletion_within(&self, path: &str, start_line: u32, end_line: u32) -> bool {
        let mut lines = self.hunks_of(path).flat_map(|hunk| &hunk.after_deletions);
        lines.any(|line| (start_line + 1..=end_line).contains(line))
    }

    fn hunks_of(&self, path: &str) -> impl Iterator<Item = &Hunk> {
        self.files.get(path).into_iter().flatten().flatten()
    }

    /// The text of an inclusive range of lines, joined by LF, if one hunk shows all of it.
    pub fn text(&self, path: &str, start_line: u32, end_line: u32) -> Option<String> {
        self.hunks_of(path).find_map(|hunk| {
            let index = |line: u32| Some(line.checked_sub(hunk.first_line)? as usize);
            Some(hunk.lines.get(index(start_line)?..=index(end_line)?)?.join("\n"))
        })
    }
}

fn hunks(patch: &str) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    for line in patch.lines() {
        if let Some(first_line) = first_line(line) {
            hunks.push(Hunk { first_line, lines: Vec::new(), after_deletions: Vec::new() });
        } else if let Some(hunk) = hunks.last_mut().filter(|_| line.starts_with('-')) {
            hunk.after_deletions.push(hunk.first_line.saturating_add(hunk.lines.len() as u32));
        } else if let (Some(hunk), Some(text)) = (hunks.last_mut(), line.strip_prefix(['+', ' '])) {
            // A patch has no final LF, so `lines` leaves the last CR in place.
            hunk.lines.push(text.trim_end_matches('\r').to_owned());
        }
    }
    hunks
}

/// The 7 of `@@ -5,3 +7,4 @@`.
fn first_line(header: &str) -> Option<u32> {
    let (_, head_side) = header.strip_prefix("@@ -")?.split_once(" +")?;
    head_side.split([',', ' ']).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(patch: &str, start_line: u32, end_line: u32) -> Option<String> {
        diff(patch).text("A.java", start_line, end_line)
    }

    fn diff(patch: &str) -> Diff {
        Diff::new(false, [("A.java".to_owned(), Some(patch.to_owned()))])
    }

    #[test]
    fn a_deletion_counts_only_between_the_lines_of_a_range() {
        let diff = diff("@@ -1,3 +1,3 @@\n a\n-old\n+b\n c");
        let within =
            [(1, 2), (1, 1), (2, 3)].map(|(start, end)| diff.has_deletion_within("A.java", start, end));
        assert_eq!(within, [true, false, false]);
    }

    #[test]
    fn a_range_must_lie_in_one_hunk() {
        let patch = "@@ -1,2 +1,2 @@ class A {\n a\n-old\n+b\n@@ -3 +3 @@\n-old\n+c";

        assert_eq!(text(patch, 1, 2).as_deref(), Some("a\nb"));
        assert_eq!(text(patch, 3, 3).as_deref(), Some("c"));
        assert_eq!(text(patch, 2, 3), None);
        assert_eq!(text(patch, 4, 4), None);
    }

    #[test]
    fn line_endings_and_notes_are_not_text() {
        let patch = "@@ -1 +1,2 @@\n-old\n\\ No newline at end of file\n+@@ -9 +9 @@\r\n+b\r";

        assert_eq!(text(patch, 1, 2).as_deref(), Some("@@ -9 +9 @@\nb"));
    }
}
