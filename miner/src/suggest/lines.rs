//! Line numbers, and which lines a change added.

use std::ops::{Range, RangeInclusive};

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// GitHub shows this many lines around a change, and takes comments on them.
const CONTEXT: u32 = 3;

/// One-based line numbers.
pub(super) type Span = RangeInclusive<u32>;

pub(super) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            starts: std::iter::once(0)
                .chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1))
                .collect(),
        }
    }

    pub fn of(&self, bytes: &Range<usize>) -> Span {
        let line = |offset: usize| self.starts.partition_point(|&start| start <= offset) as u32;
        line(bytes.start)..=line(bytes.end.saturating_sub(1).max(bytes.start))
    }

    /// The bytes of whole lines, without the last one's ending.
    pub fn bytes(&self, lines: &Span) -> Range<usize> {
        let start = self.starts[*lines.start() as usize - 1];
        let end = self.starts.get(*lines.end() as usize).map_or(self.text.len(), |next| next - 1);
        start..end - usize::from(self.text[start..end].ends_with('\r'))
    }
}

pub(super) struct Added(Vec<Range<u32>>);

impl Added {
    pub fn between(before: &str, after: &str) -> Self {
        let (before, after) = (Vec::from_iter(before.lines()), Vec::from_iter(after.lines()));
        let operations = capture_diff_slices(Algorithm::Myers, &before, &after)
            .into_iter()
            .map(|operation| operation.as_tag_tuple());
        let added = operations.filter(|(tag, ..)| matches!(tag, DiffTag::Insert | DiffTag::Replace));
        Self(added.map(|(_, _, lines)| lines.start as u32 + 1..lines.end as u32 + 1).collect())
    }

    pub fn first_in(&self, mut lines: Span) -> Option<u32> {
        lines.find(|line| self.0.iter().any(|added| added.contains(line)))
    }

    /// Whether the lines all lie in one hunk.
    pub fn shows(&self, mut lines: Span) -> bool {
        lines.all(|line| {
            self.0.iter().any(|added| added.start <= line + CONTEXT && line < added.end + CONTEXT)
        })
    }
}
