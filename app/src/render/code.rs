//! Java as lines of classified tokens, for a page to colour. No markup is made here, so the
//! template engine escapes all of it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use super::line_diff::line_diff;

const CONTEXT: usize = 3;

/// A hunk of a reformatted file can run to thousands.
const MAX_HUNK_LINES: usize = 60;

/// Longer lines are data, and comparing their tokens is quadratic.
const MAX_LINE_CHARS: usize = 400;

const CLASSES: [&str; 6] = ["comment", "string", "hole", "keyword", "number", "type"];

/// A line at a time, since a hunk can start inside a comment.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?<comment>//.*|/\*.*?(?:\*/|$)|^\s*\*(?: .*|/.*|$))",
        r#"|(?<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(?<hole>\$\$?\d+)"#,
        r"|(?<keyword>(?:abstract|assert|boolean|break|byte|case|catch|char|class|continue|default|do|double|else|enum",
        r"|extends|false|final|finally|float|for|if|implements|import|instanceof|int|interface|long|new|null|package",
        r"|private|protected|public|return|short|static|super|switch|synchronized|this|throws?|true|try|var|void|while)\b)",
        r"|(?<number>\d[\w.]*)|(?<type>@?[A-Z][\w$]*)|[\w$]+|\s+|.",
    ))
    .expect("a valid pattern")
});

#[derive(Serialize)]
pub struct Token {
    text: String,
    class: &'static str,
    /// The other side of the change does not have it.
    is_changed: bool,
}

#[derive(Serialize)]
pub struct Line {
    /// `removed`, `added` or `kept`.
    change: &'static str,
    number: Option<usize>,
    tokens: Vec<Token>,
}

fn tokens(line: &str) -> Vec<Token> {
    let cut = line.char_indices().nth(MAX_LINE_CHARS).map(|(end, _)| format!("{}…", &line[..end]));
    let token = |found: regex::Captures<'_>| Token {
        text: found[0].to_owned(),
        class: CLASSES.into_iter().find(|class| found.name(class).is_some()).unwrap_or_default(),
        is_changed: false,
    };
    TOKEN.captures_iter(cut.as_deref().unwrap_or(line)).map(token).collect()
}

fn lines(all: &[&str], range: Range<usize>, change: &'static str, first: Option<usize>) -> Vec<Line> {
    let line =
        |index: usize| Line { change, number: first.map(|first| first + index), tokens: tokens(all[index]) };
    range.take(MAX_HUNK_LINES).map(line).collect()
}

/// Marks the tokens in which two runs of lines differ.
fn compare(removed: &mut [Line], added: &mut [Line]) {
    let [mut old, mut new] = [removed, added].map(|side| {
        let tokens = side.iter_mut().flat_map(|line| &mut line.tokens);
        Vec::from_iter(tokens.filter(|token| !token.text.trim().is_empty()))
    });
    let [was, now] = [&old, &new].map(|side| Vec::from_iter(side.iter().map(|token| token.text.clone())));
    for (tag, gone, come) in
        capture_diff_slices(Algorithm::Myers, &was, &now).iter().map(|each| each.as_tag_tuple())
    {
        old[gone].iter_mut().chain(&mut new[come]).for_each(|token| token.is_changed = tag != DiffTag::Equal);
    }
}

/// Takes off the indentation that all lines have.
fn flush_left(mut lines: Vec<Line>) -> Vec<Line> {
    let indent = |line: &Line| {
        let first =
            line.tokens.first().filter(|first| line.tokens.len() > 1 || !first.text.trim().is_empty())?;
        Some(first.text.len() - first.text.trim_start_matches([' ', '\t']).len())
    };
    let common = lines.iter().filter_map(indent).min().unwrap_or(0);
    for line in lines.iter_mut().filter(|line| indent(line).is_some()) {
        line.tokens[0].text.drain(..common);
    }
    lines
}

/// A defect and its patch, each whole.
pub fn sides(before: &str, after: &str) -> [Vec<Line>; 2] {
    let [mut removed, mut added] = [(before, "removed"), (after, "added")].map(|(text, change)| {
        let all = Vec::from_iter(text.lines());
        lines(&all, 0..all.len(), change, None)
    });
    compare(&mut removed, &mut added);
    [removed, added]
}

/// Lines that start at the number `first`, and what is to replace them, if anything.
pub fn excerpt(original: &str, replacement: Option<&str>, first: usize) -> Vec<Line> {
    let (old, new) =
        (Vec::from_iter(original.lines()), Vec::from_iter(replacement.unwrap_or(original).lines()));
    flush_left(hunk(&old, &new, &line_diff(&old, &new), first))
}

/// The hunks of a changed file that hold any of the one-based `wanted` lines of `before`.
pub fn hunks(before: &str, after: &str, wanted: &[usize]) -> Vec<Vec<Line>> {
    let (old, new) = (Vec::from_iter(before.lines()), Vec::from_iter(after.lines()));
    let all = group_diff_ops(line_diff(&old, &new), CONTEXT);
    let distance = |hunk: &[similar::DiffOp], line: usize| {
        let (start, end) = (hunk[0].old_range().start + 1, hunk[hunk.len() - 1].old_range().end);
        start.saturating_sub(line).max(line.saturating_sub(end))
    };
    // A check may be added some way below the call that it is about.
    let nearest =
        wanted.iter().filter_map(|&line| (0..all.len()).min_by_key(|&index| distance(&all[index], line)));
    let chosen = std::collections::BTreeSet::from_iter(nearest);
    chosen.into_iter().map(|index| flush_left(hunk(&old, &new, &all[index], 1))).collect()
}

fn hunk(old: &[&str], new: &[&str], operations: &[similar::DiffOp], first: usize) -> Vec<Line> {
    let mut out = Vec::new();
    for (tag, gone, come) in operations.iter().map(|each| each.as_tag_tuple()) {
        if tag == DiffTag::Equal {
            out.extend(lines(old, gone, "kept", Some(first)));
        } else {
            let (mut removed, mut added) =
                (lines(old, gone, "removed", Some(first)), lines(new, come, "added", None));
            if tag == DiffTag::Replace {
                compare(&mut removed, &mut added);
            }
            out.extend(removed.into_iter().chain(added));
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_lose_nothing_and_only_the_difference_is_marked() {
        let line = r#"if (format == "a\"b" || $1.isNew()) return 0x1F; // <b>é"#;
        assert_eq!(tokens(line).iter().map(|token| token.text.as_str()).collect::<String>(), line);
        let keywords =
            tokens(line).into_iter().filter(|token| token.class == "keyword").map(|token| token.text);
        assert_eq!(Vec::from_iter(keywords), ["if", "return"]);

        let [_, added] = sides("a.f(x)", "a.f(x, Y)");
        let changed =
            added[0].tokens.iter().filter(|token| token.is_changed).map(|token| token.text.as_str());
        assert_eq!(changed.collect::<String>(), ",Y");
    }
}
