//! Lines and indentation.

use super::Splice;
use crate::java::{Kind, Node, spans};

pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

/// The white space that starts the line around `offset`.
pub(crate) fn indentation(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The line ending in use at `offset`.
pub(crate) fn line_ending(text: &str, offset: usize) -> &'static str {
    let end = text[offset..].find('\n').map(|end| offset + end).or_else(|| text.rfind('\n'));
    match end {
        Some(end) if text[..end].ends_with('\r') => "\r\n",
        None if text.contains('\r') => "\r",
        _ => "\n",
    }
}

/// One level of indentation, as the blocks around a node have it.
pub(crate) fn indent_step(node: Node<'_>) -> &str {
    let text = node.source();
    let step = |block: Node<'_>| {
        let (outer, inner) = (
            indentation(text, block.range().end - 1),
            indentation(text, block.parts().next()?.range().start),
        );
        inner.strip_prefix(outer).filter(|step| !step.is_empty())
    };
    node.ancestors()
        .filter(|outer| matches!(outer.kind(), Kind::Block | Kind::ClassBody))
        .find_map(step)
        .unwrap_or("    ")
}

/// Moves every line but the first by `levels` steps. Blank lines stay blank. A text block keeps its
/// value only if all its lines move alike, so it stays where one of them cannot.
pub(crate) fn shift(code: &str, step: &str, levels: isize) -> String {
    let indent = step.repeat(levels.unsigned_abs());
    let mut lines = code.split('\n').peekable();
    let mut out = lines.next().unwrap_or_default().to_owned();
    let cannot_move = |line: &str| !line.trim().is_empty() && !line.starts_with(&indent);
    let pinned = Vec::from_iter(
        spans(code).filter(|token| levels < 0 && code[token.clone()].split('\n').skip(1).any(cannot_move)),
    );
    let mut end = out.len();
    while let Some(line) = lines.next() {
        let is_pinned = pinned.iter().any(|block| block.contains(&end));
        end += 1 + line.len();
        out.push('\n');
        if is_pinned {
            out.push_str(line);
        } else if levels < 0 {
            out.push_str(line.strip_prefix(&indent).unwrap_or(line));
        } else {
            // The last piece is the indentation of the token that follows.
            out.push_str(if line.trim().is_empty() && lines.peek().is_some() { "" } else { &indent });
            out.push_str(line);
        }
    }
    out
}

/// Whether what is written after this code, on the same line, would be part of a comment.
pub(crate) fn ends_in_comment(code: &str) -> bool {
    let continued = format!("{code};");
    spans(&continued).last().is_none_or(|token| token.end != continued.len())
}

/// Keeps an expression from running into the code before it, as `-n` would after `a-`.
pub(crate) fn set_apart(before: &str, expression: String) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    match before.chars().next_back().zip(expression.chars().next()) {
        Some(('-', '-') | ('+', '+')) => format!(" {expression}"),
        Some((last, first)) if is_word(last) && is_word(first) => format!(" {expression}"),
        _ => expression,
    }
}

/// A splice's text without the indentation of its place, to be shown on its own.
pub(crate) fn standalone(text: &str, splice: &Splice) -> String {
    shift(&splice.text, indentation(text, splice.range.start), -1).replace("\r\n", "\n")
}
