//! Suggestions and templates for a terminal. The colours are stripped where there is none.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use miner::{Suggestion, Template, TemplateSet};
use similar::{ChangeTag, TextDiff};

use super::count;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();

/// Source code and commit messages must not be able to drive the terminal.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\t' | '\n'), "\u{fffd}")
}

fn diff(before: &str, after: &str) -> String {
    let (before, after) = (format!("{before}\n"), format!("{after}\n"));
    let line = |change: similar::Change<&str>| {
        let (style, sign) = match change.tag() {
            ChangeTag::Delete => (RED, '-'),
            ChangeTag::Insert => (GREEN, '+'),
            ChangeTag::Equal => (Style::new(), ' '),
        };
        format!("  {style}{sign} {}{style:#}\n", plain(change.value().trim_end()))
    };
    TextDiff::from_lines(&before, &after).iter_all_changes().map(line).collect()
}

fn indented(code: &str, margin: &str) -> String {
    code.lines().map(|line| format!("{margin}{}\n", plain(line))).collect()
}

/// Starts with `path:line:`, as editors expect of a compiler.
pub fn suggestion(suggestion: &Suggestion, template: Option<&Template>) -> String {
    let Suggestion { path, start_line, patch_type, title, message, original, .. } = suggestion;
    let (patch_type, lead) = match suggestion.advisories.is_empty() {
        true => (patch_type.to_string(), "For example"),
        false => ("security".to_owned(), "The fix reads"),
    };
    let mut out = format!(
        "{BOLD}{}:{start_line}:{BOLD:#} {YELLOW}{patch_type}{YELLOW:#}: {BOLD}{}{BOLD:#}\n",
        plain(path),
        plain(title)
    );
    out += &diff(original, suggestion.replacement.as_ref().unwrap_or(original));
    out += &format!("  = {}\n", plain(message));
    if let Some(example) = &suggestion.example {
        out += &format!("  = {lead}:\n{}", indented(example, "      "));
    }
    for import in &suggestion.imports {
        out += &format!("  = Needs `import {};`\n", plain(import));
    }
    let origin = match template.map_or(0, |template| template.evidence().fixes.len()) {
        0 => "Taught".to_owned(),
        fixes => format!("Learned from {}", count(fixes, "commit", "commits")),
    };
    out + &format!("  {DIM}= {origin}: precfix templates show {}{DIM:#}\n", plain(&suggestion.template))
}

pub fn template_table<'a>(templates: impl Iterator<Item = &'a Template>) -> String {
    let mut out = format!(
        "{BOLD}{:10}  {:9}  {:>4}  {:>5}  {:11}  TITLE{BOLD:#}\n",
        "ID", "STATE", "CONF", "FIXES", "TYPE"
    );
    for template in templates {
        let (id, state, confidence, patch_type) =
            (plain(template.id()), template.state(), template.confidence(), template.patch_type());
        let title = plain(template.title()) + if template.is_for_tests() { " (in tests)" } else { "" };
        let _ = writeln!(
            out,
            "{id:10}  {state:9}  {confidence:4.2}  {:5}  {patch_type:11}  {title}",
            template.evidence().fixes.len()
        );
    }
    out
}

/// What a template says, matches and writes.
pub fn rule(template: &Template) -> String {
    let mut out = format!("{BOLD}{}{BOLD:#}\n{}\n\n", plain(template.title()), plain(template.message()));
    out += &diff(template.defect(), template.patch());
    for (hole, accepts) in template.holes() {
        out += &format!("  {DIM}{} is {}{DIM:#}\n", plain(hole), plain(&accepts));
    }
    out
}

pub fn template(template: &Template, set: &TemplateSet) -> String {
    let (mut out, evidence) = (rule(template), template.evidence());
    let code = if template.is_for_tests() { "test code" } else { "shipped code" };
    let rows = [
        ("id", template.id().to_owned()),
        ("state", format!("{}: {}", template.state(), template.reason())),
        ("kind", super::kind(template)),
        ("category", format!("{}, {}", template.category(), template.shape())),
        ("scope", format!("{}, {code}", template.scope())),
        ("confidence", format!("{:.2}", template.confidence())),
        (
            if evidence.by_analogy { "like calls" } else { "fixed" },
            format!(
                "{} by {}",
                count(evidence.places, "place", "places"),
                count(evidence.people, "person", "people")
            ),
        ),
        (
            "left alone",
            format!("{}, {} written or edited since", evidence.left_alone, evidence.written_again),
        ),
        ("patched form", evidence.patched.to_string()),
        ("changed back", evidence.changed_back.to_string()),
    ];
    out.push('\n');
    // A security template is not vetted, and has no counts.
    let shown = if template.advisories().is_empty() { rows.len() } else { 6 };
    out.extend(rows.into_iter().take(shown).map(|(label, value)| format!("{label:14}{}\n", plain(&value))));
    out.push('\n');
    for fix in &evidence.fixes {
        let repository = set.repository_name(&fix.repository).unwrap_or(&fix.repository);
        out += &format!(
            "{} {YELLOW}{}@{}{YELLOW:#} {}\n",
            fix.date,
            plain(repository),
            &fix.commit[..10],
            plain(&fix.subject)
        );
    }
    out
}
