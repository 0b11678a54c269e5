//! Turns a resource's declaration into a try-with-resources statement.

use super::Splice;
use super::layout::{indent_step, indentation, line_ending, shift};
use crate::java::{Node, Unit, flow, has_comment};

/// A longer suggestion is harder to check than to make by hand.
const MAX_LINES: usize = 25;

pub(super) fn close<'t>(unit: &Unit<'t>, origin: Node<'t>) -> Option<Splice> {
    let run = flow::closing_run(unit, origin)?;
    let text = unit.tree.text();
    let (declaration, last) = (run.declaration.range(), run.body.last()?.range());
    let end = run.close.map_or(last.end, |close| close.range().end);
    let body = &text[declaration.end..last.end];
    let rest_of_line = text[end..].lines().next().unwrap_or_default();
    if body.lines().count() > MAX_LINES
        || !body.contains('\n')
        || has_comment(&text[last.end..end])
        || has_comment(rest_of_line)
    {
        return None;
    }
    let resource = text[declaration.clone()].trim_end_matches(';').trim_end();
    let (ending, indent) = (line_ending(text, declaration.start), indentation(text, declaration.start));
    let body = shift(body, indent_step(run.declaration), 1);
    Some(Splice {
        range: declaration.start..end,
        text: format!("try ({resource}) {{{body}{ending}{indent}}}"),
    })
}
