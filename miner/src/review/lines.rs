//! Line numbers, and which lines a change touched.

use std::ops::{Range, RangeInclusive};

use similar::DiffTag;

use crate::java::{self, Tree};
use crate::model::line_diff;

/// GitHub shows this many lines around a change, and takes comments on them.
const CONTEXT: u32 = 3;

/// Such a change is a reformatting or a generator's.
const MAX_HUNKS: usize = 10_000;

/// Why a file's changes are not told apart.
#[derive(Debug, thiserror::Error)]
pub(super) enum TooChanged {
    #[error("has over {MAX_HUNKS} separate changes")]
    Hunks,
    #[error("has changes that span over 100,000 lines")]
    Lines,
}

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

/// The lines that a change removed from a file, or those that it added.
pub(super) struct Touched {
    runs: Vec<Range<u32>>,
    /// The line below each run that only the other version has.
    gaps: Vec<u32>,
}

impl Touched {
    /// The removed lines and the added ones.
    pub fn between(before: &str, after: &str) -> Result<(Self, Self), TooChanged> {
        let (before, after) = (Vec::from_iter(before.lines()), Vec::from_iter(after.lines()));
        let operations = line_diff(&before, &after).ok_or(TooChanged::Lines)?;
        let changed =
            || operations.iter().map(|each| each.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal);
        let numbered =
            |lines: Range<usize>| (!lines.is_empty()).then(|| lines.start as u32 + 1..lines.end as u32 + 1);
        if changed().count() > MAX_HUNKS {
            return Err(TooChanged::Hunks);
        }
        let side = |ranges: Vec<Range<usize>>| Self {
            gaps: ranges
                .iter()
                .filter(|lines| lines.is_empty())
                .map(|lines| lines.start as u32 + 1)
                .collect(),
            runs: ranges.into_iter().filter_map(numbered).collect(),
        };
        let (old, new) = changed().map(|(_, old, new)| (old, new)).unzip();
        Ok((side(old), side(new)))
    }

    /// Parses only the methods with a touched line.
    pub fn parse(&self, text: String) -> Tree {
        let lines = Lines::new(&text);
        java::parse_file(text.clone(), |member| self.first_in(lines.of(&member.range())).is_some())
    }

    /// The text of each hunk, one line at a time, so that it can start inside a comment.
    pub fn hunks<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        (1..).zip(text.lines()).filter(|(number, _)| self.shows(*number..=*number)).map(|(_, line)| line)
    }

    fn ending_after(&self, line: u32) -> Option<&Range<u32>> {
        self.runs.get(self.runs.partition_point(|range| range.end <= line))
    }

    pub fn first_in(&self, lines: Span) -> Option<u32> {
        self.ending_after(*lines.start())
            .map(|range| range.start.max(*lines.start()))
            .filter(|line| lines.contains(line))
    }

    /// Of the lines in a span that were touched or lie just below a deletion, the nearest to `line`.
    pub fn nearest_in(&self, lines: Span, line: u32) -> Option<u32> {
        let touched = self
            .runs
            .iter()
            .flat_map(|run| [line, *lines.start()].map(|near| near.clamp(run.start, run.end - 1)));
        touched
            .chain(self.gaps.iter().copied())
            .filter(|each| lines.contains(each))
            .min_by_key(|each| each.abs_diff(line))
    }

    /// Whether the lines all lie in one hunk.
    pub fn shows(&self, mut lines: Span) -> bool {
        lines.all(|line| {
            self.ending_after(line.saturating_sub(CONTEXT)).is_some_and(|range| range.start <= line + CONTEXT)
        })
    }
}
