//! The Markdown of a review and its comments, as pure functions.

use miner::{Evidence, Fix, ImportEdit, Suggestion, Template};

use super::count;
use super::markdown::{code, fenced, prose};

/// Enough to show a habit without burying the suggestion.
const MAX_LINKS: usize = 3;
const MAX_SUBJECT_CHARS: usize = 80;

const HOW_TO_VOTE: &str = "<sub>React with 👍 if this is right, or 👎 if it is not. Precfix stops making suggestions that maintainers vote down.</sub>";

/// A suggestion's comment. `link` gives the address of a fix that its readers may see; any other
/// fix is only counted.
pub fn body(suggestion: &Suggestion, template: &Template, link: impl Fn(&Fix) -> Option<String>) -> String {
    let mut paragraphs = vec![format!("**{}**", prose(&suggestion.title)), prose(&suggestion.message)];
    match (&suggestion.replacement, &suggestion.example) {
        (Some(replacement), _) => paragraphs.push(fenced("suggestion", replacement)),
        (None, Some(example)) => paragraphs.push(format!("For example:\n\n{}", fenced("java", example))),
        (None, None) => {}
    }
    if !suggestion.imports.is_empty() {
        paragraphs.push(format!("This needs {}.", import_statements(&suggestion.imports)));
    }
    paragraphs.push(precedent(template.evidence(), link));
    paragraphs.push(HOW_TO_VOTE.to_owned());
    paragraphs.join("\n\n")
}

/// The comment that offers the imports which a suggestion needs.
pub fn import_body(imports: &[String], edit: &ImportEdit) -> String {
    let block = fenced("suggestion", &edit.replacement);
    format!("A suggestion below needs {}. Apply the two together.\n\n{block}", import_statements(imports))
}

/// The text above a review's comments.
pub fn summary(posted: usize, withheld: usize) -> String {
    let posted = count(posted, "suggestion", "suggestions");
    let summary = format!("Precfix has {posted}, from changes that this organization has made before.");
    match withheld {
        0 => summary,
        _ => format!("{summary} It held back {withheld} more to keep the review short."),
    }
}

fn import_statements(imports: &[String]) -> String {
    let statements: Vec<_> = imports.iter().map(|name| code(&format!("import {name};"))).collect();
    statements.join(" and ")
}

fn precedent(evidence: &Evidence, link: impl Fn(&Fix) -> Option<String>) -> String {
    let habit = match evidence.by_analogy {
        true => "This organization has made related changes to other calls".to_owned(),
        false => format!(
            "This organization made this change in {} ({}, {})",
            count(evidence.fixes.len(), "commit", "commits"),
            count(evidence.places, "place", "places"),
            count(evidence.people, "person", "people"),
        ),
    };
    let linked = evidence.fixes.iter().filter_map(|fix| Some(list_item(fix, &link(fix)?)));
    let items: Vec<_> = linked.take(MAX_LINKS).collect();
    match items.len() {
        0 => format!("{habit}."),
        shown if shown == evidence.fixes.len() => format!("{habit}:\n\n{}", items.join("\n")),
        _ => format!("{habit}, including:\n\n{}", items.join("\n")),
    }
}

fn list_item(fix: &Fix, url: &str) -> String {
    let commit = fix.commit.get(..7).unwrap_or(&fix.commit);
    let subject = match fix.subject.char_indices().nth(MAX_SUBJECT_CHARS) {
        Some((end, _)) => format!("{}…", &fix.subject[..end]),
        None => fix.subject.clone(),
    };
    format!("- [{commit}]({url}) {} {}", fix.date, code(&subject))
}
