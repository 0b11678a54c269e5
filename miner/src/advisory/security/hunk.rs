//! A file as lines of tokens, and the places where two versions of it differ.

use std::ops::Range;

use similar::DiffTag;

use crate::java::{spans, words};
use crate::model::line_diff;

pub(super) struct Code<'a> {
    pub text: &'a str,
    pub tokens: Vec<&'a str>,
    spans: Vec<Range<usize>>,
    /// For each line and one more, the first token that starts on it or later.
    starts: Vec<usize>,
}

/// Zero-based lines of the old version, and those in their place.
pub(super) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Braces, imports and annotations come and go with any edit.
fn tells(line: &[&str]) -> bool {
    let is_word =
        |token: &&str| token.contains(char::is_alphanumeric) && !["else", "try", "finally"].contains(token);
    line.iter().any(is_word)
        && !matches!(
            line,
            ["import" | "package", ..] | ["@", "Override" | "SuppressWarnings" | "Deprecated", ..]
        )
}

/// The lines of a stored piece of code that say something.
pub(super) fn telling(code: &str) -> Vec<Vec<&str>> {
    code.lines().map(|line| Vec::from_iter(words(line))).filter(|line| tells(line)).collect()
}

impl<'a> Code<'a> {
    pub fn new(text: &'a str) -> Self {
        let spans = Vec::from_iter(spans(text));
        let offsets =
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
        let starts = offsets
            .map(|offset| spans.partition_point(|span| span.start < offset))
            .chain([spans.len()])
            .collect();
        Self { text, tokens: spans.iter().map(|span| &text[span.clone()]).collect(), spans, starts }
    }

    pub fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn on(&self, lines: Range<usize>) -> &[&'a str] {
        &self.tokens[self.starts[lines.start]..self.starts[lines.end]]
    }

    pub fn telling(&self, lines: Range<usize>) -> impl DoubleEndedIterator<Item = (usize, &[&'a str])> {
        lines.map(|line| (line, self.on(line..line + 1))).filter(|(_, tokens)| tells(tokens))
    }

    pub fn line_of(&self, token: usize) -> usize {
        self.starts.partition_point(|&start| start <= token) - 1
    }

    pub fn lines_of(&self, bytes: &Range<usize>) -> Range<usize> {
        let token = |offset: usize| self.spans.partition_point(|span| span.start < offset);
        self.line_of(token(bytes.start))..self.line_of(token(bytes.end).saturating_sub(1)) + 1
    }

    /// The lines as they are indented, with nothing but their tokens.
    pub fn excerpt(&self, lines: Range<usize>) -> String {
        let mut out = String::new();
        for spans in lines
            .map(|line| &self.spans[self.starts[line]..self.starts[line + 1]])
            .filter(|spans| !spans.is_empty())
        {
            let mut end = self.text[..spans[0].start].trim_end_matches([' ', '\t']).len();
            for span in spans {
                let gap = &self.text[end..span.start];
                out.extend([if gap.trim().is_empty() { gap } else { " " }, &self.text[span.clone()]]);
                end = span.end;
            }
            out.push('\n');
        }
        out
    }

    /// The first token of each place that has these very tokens.
    pub fn find(&self, wanted: &[&str]) -> Vec<usize> {
        let places = self.tokens.windows(wanted.len().max(1)).enumerate();
        places.filter(|(_, tokens)| *tokens == wanted).map(|(at, _)| at).collect()
    }

    /// Changes of layout and comments are none. Texts that are too long to compare have none either.
    pub fn hunks(&self, new: &Self) -> Vec<Hunk> {
        let [before, after] = [self.text, new.text].map(|text| Vec::from_iter(text.lines().map(str::trim)));
        let mut hunks: Vec<Hunk> = Vec::new();
        for (tag, old, lines) in
            line_diff(&before, &after).unwrap_or_default().iter().map(|each| each.as_tag_tuple())
        {
            match hunks.last_mut() {
                _ if tag == DiffTag::Equal => {}
                // A shared brace or blank line does not end an edit.
                Some(last) if self.telling(last.old.end..old.start).next().is_none() => {
                    (last.old.end, last.new.end) = (old.end, lines.end)
                }
                _ => hunks.push(Hunk { old, new: lines }),
            }
        }
        hunks.retain(|hunk| self.on(hunk.old.clone()) != new.on(hunk.new.clone()));
        hunks
    }
}

/// The one-based line of `before` on which each change of code starts.
pub(crate) fn changed_lines(before: &str, after: &str) -> Vec<usize> {
    let (old, new) = (Code::new(before), Code::new(after));
    let tells =
        |hunk: &Hunk| old.telling(hunk.old.clone()).chain(new.telling(hunk.new.clone())).next().is_some();
    old.hunks(&new).into_iter().filter(tells).map(|hunk| hunk.old.start + 1).collect()
}
