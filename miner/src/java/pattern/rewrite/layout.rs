//! Lines and indentation.

use super::Splice;
use crate::java::{Kind, Node};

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

/// Moves every line but the first by `levels` steps. Blank lines stay blank.
pub(crate) fn shift(code: &str, step: &str, levels: isize) -> String {
    let indent = step.repeat(levels.unsigned_abs());
    let mut lines = code.split('\n').peekable();
    let mut out = lines.next().unwrap_or_default().to_owned();
    while let Some(line) = lines.next() {
        out.push('\n');
        if levels < 0 {
            out.push_str(line.strip_prefix(&indent).unwrap_or(line));
        } else {
            // The last piece is the indentation of the token that follows.
            out.push_str(if line.trim().is_empty() && lines.peek().is_some() { "" } else { &indent });
            out.push_str(line);
        }
    }
    out
}

/// A splice's text without the indentation of its place, to be shown on its own.
pub(crate) fn standalone(text: &str, splice: &Splice) -> String {
    shift(&splice.text, indentation(text, splice.range.start), -1).replace("\r\n", "\n")
}
