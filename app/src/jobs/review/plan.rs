//! Chooses the comments of a review, as a pure function.

use std::collections::HashSet;

use miner::{Fix, Suggestion, TemplateSet};

use super::ledger::marker;
use crate::github::{Diff, NewComment, PostedComment};
use crate::render::comment;

/// Earlier suggestions that still apply count too, or every push would release the next ten.
const MAX_SUGGESTIONS: usize = 10;

#[derive(Default)]
pub struct Plan<'a> {
    pub suggestions: Vec<&'a Suggestion>,
    /// One for each suggestion, then those that add imports.
    pub comments: Vec<NewComment>,
    /// How many suggestions are over the limit.
    pub withheld: usize,
}

/// `suggestions` come best first, and `said` holds the fingerprints that were posted before.
pub fn plan<'a>(
    suggestions: &'a [Suggestion],
    templates: &TemplateSet,
    diff: &Diff,
    said: &HashSet<String>,
    posted: &[PostedComment],
    link: &dyn Fn(&Fix) -> Option<String>,
) -> Plan<'a> {
    let mut seen = HashSet::new();
    let (standing, new): (Vec<_>, Vec<_>) = suggestions
        .iter()
        .filter(|suggestion| is_anchored(suggestion, diff) && seen.insert(&suggestion.fingerprint))
        .partition(|suggestion| said.contains(&suggestion.fingerprint));
    let room = MAX_SUGGESTIONS.saturating_sub(standing.len());

    let mut plan = Plan { withheld: new.len().saturating_sub(room), ..Plan::default() };
    for suggestion in new.into_iter().take(room) {
        let Some(template) = templates.get(&suggestion.template) else {
            continue;
        };
        let body = format!("{}\n\n{}", comment::body(suggestion, template, link), marker(suggestion));
        if let Some(comment) =
            NewComment::new(&suggestion.path, suggestion.start_line, suggestion.end_line, body)
        {
            plan.suggestions.push(suggestion);
            plan.comments.push(comment);
        }
    }

    for import in plan.suggestions.iter().filter_map(|suggestion| import_comment(suggestion, diff)) {
        // GitHub cannot apply two suggestions to one line.
        let line_taken =
            plan.comments.iter().any(|other| other.path == import.path && other.line == import.line);
        let offered = posted.iter().any(|other| other.path == import.path && other.body == import.body);
        if !line_taken && !offered {
            plan.comments.push(import);
        }
    }
    plan
}

/// Comparing the text too catches a push since the fetch, and lines that GitHub numbers or decodes
/// differently. Applying a suggestion there would replace the wrong code.
fn is_anchored(suggestion: &Suggestion, diff: &Diff) -> bool {
    let shown = diff.text(&suggestion.path, suggestion.start_line, suggestion.end_line);
    shown.is_some_and(|text| text == suggestion.original)
}

fn import_comment(suggestion: &Suggestion, diff: &Diff) -> Option<NewComment> {
    let edit = suggestion.import_edit.as_ref().filter(|_| suggestion.replacement.is_some())?;
    diff.text(&suggestion.path, edit.line, edit.line).filter(|line| edit.replacement.contains(line))?;
    NewComment::new(&suggestion.path, edit.line, edit.line, comment::import_body(&suggestion.imports, edit))
}
