//! The lines that GitHub lets a review comment on.
//!
//! GitHub may cut hunks differently from a local diff, and refuses a whole review for one comment
//! outside them, so anchors are checked against its own patches.

use std::collections::HashMap;

/// The head side of a pull request's hunks in Java files, by path.
pub struct Diff(HashMap<String, Vec<Hunk>>);

struct Hunk {
    first_line: u32,
    /// Added and context lines, without their line endings.
    lines: Vec<String>,
}

impl Diff {
    /// Takes each file's path and `patch`.
    pub fn new(files: impl IntoIterator<Item = (String, String)>) -> Self {
        Self(files.into_iter().map(|(path, patch)| (path, hunks(&patch))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The text of an inclusive range of lines, joined by LF, if one hunk shows all of it.
    pub fn text(&self, path: &str, start_line: u32, end_line: u32) -> Option<String> {
        self.0.get(path)?.iter().find_map(|hunk| {
            let index = |line: u32| Some(line.checked_sub(hunk.first_line)? as usize);
            Some(hunk.lines.get(index(start_line)?..=index(end_line)?)?.join("\n"))
        })
    }
}

fn hunks(patch: &str) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    for line in patch.lines() {
        if let Some(first_line) = first_line(line) {
            hunks.push(Hunk { first_line, lines: Vec::new() });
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
        Diff::new([("A.java".to_owned(), patch.to_owned())]).text("A.java", start_line, end_line)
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
