//! The Markdown of a review and its comments, as pure functions.

use miner::feedback::Outcome;
use miner::{Fix, Suggestion, Template};

use super::count;
use super::markdown::{code, fenced, prose};

/// Enough fixes to show that the change is usual, without burying the suggestion.
const MAX_LINKS: usize = 3;
const MAX_SUBJECT_CHARS: usize = 80;
const MAX_REPEATS: usize = 10;

const FIXED: &str = "✅ Fixed in ";
/// The code may have been rewritten, removed or marked to be ignored.
const GONE: &str = "Resolved: Precfix no longer finds this as of ";

const HOW_TO_VOTE: &str = "React with 👍 if this is right, or 👎 if it is not. Votes from people with write access count, and Precfix stops making suggestions that they vote down.";
const HOW_TO_SILENCE: &str = " To silence one line, end it with `// precfix:ignore`.";

/// The comment for a suggestion and its repeats elsewhere. `link` gives the address of a fix that
/// its readers may see; any other fix is only counted. `page` is the template's in the dashboard,
/// if all who can read the comment can open it.
pub fn body(
    suggestion: &Suggestion,
    repeats: &[&Suggestion],
    template: &Template,
    link: impl Fn(&Fix) -> Option<String>,
    page: Option<&str>,
) -> String {
    let stake = super::stake(template).map(|stake| format!(" · {stake}")).unwrap_or_default();
    let mut paragraphs = vec![format!("**{}**{stake}", prose(&suggestion.title)), prose(&suggestion.message)];
    let lead = if suggestion.advisories.is_empty() { "For example" } else { "The fix reads" };
    match (suggestion.button(), suggestion.replacement.as_ref().or(suggestion.example.as_ref())) {
        (Some(button), _) => paragraphs.push(fenced("suggestion", button)),
        (None, Some(example)) => paragraphs.push(format!("{lead}:\n\n{}", fenced("java", example))),
        (None, None) => {}
    }
    if !suggestion.imports.is_empty() {
        let imports = import_statements(&suggestion.imports);
        paragraphs.push(match suggestion.button() {
            Some(_) => format!("This applies as it is. With {imports} you can write it shorter."),
            None => format!("This needs {imports}."),
        });
    }
    paragraphs.extend((!repeats.is_empty()).then(|| elsewhere(repeats)));
    paragraphs.extend(precedent(template, link));
    let page = page.map(|url| format!(", or [see its evidence]({url})")).unwrap_or_default();
    // No mark in the code hides that a security fix is undone.
    let silence = if suggestion.advisories.is_empty() { HOW_TO_SILENCE } else { "" };
    paragraphs.push(format!("<sub>{HOW_TO_VOTE}{silence} Reply `/precfix explain` for more{page}.</sub>"));
    paragraphs.join("\n\n")
}

/// A posted comment with its first line saying what became of it; `None` if it says so already.
pub fn with_outcome(body: &str, outcome: Outcome, commit: &str) -> Option<String> {
    let commit = commit.get(..7).unwrap_or(commit);
    let said = body.strip_prefix(FIXED).or(body.strip_prefix(GONE)).and_then(|rest| rest.split_once("\n\n"));
    match (outcome, said) {
        (Outcome::Applied, None) => Some(format!("{FIXED}{commit}.\n\n{body}")),
        (Outcome::Gone, None) => Some(format!("{GONE}{commit}.\n\n{body}")),
        (Outcome::Open | Outcome::Ignored, Some((_, original))) => Some(original.to_owned()),
        _ => None,
    }
}

fn elsewhere(repeats: &[&Suggestion]) -> String {
    let mut items: Vec<String> = repeats
        .iter()
        .take(MAX_REPEATS)
        .map(|each| code(&format!("{}:{}", each.path, each.start_line)))
        .collect();
    items.extend((repeats.len() > MAX_REPEATS).then(|| format!("and {} more", repeats.len() - MAX_REPEATS)));
    format!(
        "The same applies in {}:\n\n- {}",
        count(repeats.len(), "other place", "other places"),
        items.join("\n- ")
    )
}

/// The text above a review's comments. `built_in` of those that are posted come from detectors.
pub fn summary(posted: usize, built_in: usize, withheld: usize) -> String {
    let origin = match built_in {
        0 => "changes that were made before to code like this",
        _ if built_in == posted => "its built-in detectors",
        _ => "its built-in detectors and from changes that were made before to code like this",
    };
    let summary = format!("Precfix has {}, from {origin}.", count(posted, "suggestion", "suggestions"));
    match withheld {
        0 => summary,
        _ => format!("{summary} It held back {withheld} more to keep the review short."),
    }
}

/// The findings in files that GitHub shows no diff of, each with whether its words may be quoted.
pub fn listing(findings: &[(&Suggestion, bool)], more: usize) -> String {
    let item = |(each, may_quote): &(&Suggestion, bool)| {
        let place = code(&format!("{}:{}", each.path, each.start_line));
        match may_quote {
            true => format!("- {place}: **{}**. {}", prose(&each.title), prose(&each.message)),
            false => format!("- {place}: template {} applies here.", code(&each.template)),
        }
    };
    let mut items = Vec::from_iter(findings.iter().map(item));
    items.extend((more > 0).then(|| format!("- and {more} more")));
    format!(
        "Precfix found this in files that GitHub shows no diff of, where it cannot comment on the line:\n\n{}",
        items.join("\n")
    )
}

fn import_statements(imports: &[String]) -> String {
    let statements: Vec<_> = imports.iter().map(|name| code(&format!("import {name};"))).collect();
    statements.join(" and ")
}

/// `None` for a detector with no fixes, whose only evidence is in the code under review.
fn precedent(template: &Template, link: impl Fn(&Fix) -> Option<String>) -> Option<String> {
    let (evidence, is_built_in) = (template.evidence(), template.detector().is_some());
    if evidence.fixes.is_empty() {
        return (!is_built_in).then(|| "A maintainer asked Precfix to look out for this.".to_owned());
    }
    let who = if evidence.borrowed {
        "This organization and the projects that it learns from"
    } else {
        "This organization"
    };
    let did = if is_built_in { "fixed this kind of mistake" } else { "made this change" };
    let claim = match evidence.by_analogy {
        _ if !template.advisories().is_empty() => {
            format!("It was fixed in {}", count(evidence.fixes.len(), "commit", "commits"))
        }
        true => format!("{who} made related changes to other calls"),
        false => format!(
            "{who} {did} in {} ({}, {})",
            count(evidence.fixes.len(), "commit", "commits"),
            count(evidence.places, "place", "places"),
            count(evidence.people, "person", "people"),
        ),
    };
    let linked = evidence.fixes.iter().filter_map(|fix| Some(list_item(fix, &link(fix)?)));
    let items: Vec<_> = linked.take(MAX_LINKS).collect();
    Some(match items.len() {
        0 => format!("{claim}."),
        shown if shown == evidence.fixes.len() => format!("{claim}:\n\n{}", items.join("\n")),
        _ => format!("{claim}, including:\n\n{}", items.join("\n")),
    })
}

fn list_item(fix: &Fix, url: &str) -> String {
    let commit = fix.commit.get(..7).unwrap_or(&fix.commit);
    let subject = match fix.subject.char_indices().nth(MAX_SUBJECT_CHARS) {
        Some((end, _)) => format!("{}…", &fix.subject[..end]),
        None => fix.subject.clone(),
    };
    format!("- [{commit}]({url}) {} {}", fix.date, code(&subject))
}
