//! Suggestions and templates for a terminal. The colours are stripped where there is none.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use miner::{Suggestion, Template, TemplateSet};
use similar::{DiffOp, DiffTag};

use super::count;
use super::line_diff::line_diff;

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
    let [old, new] =
        [before, after].map(|text| Vec::from_iter(text.split('\n').filter(|_| !text.is_empty())));
    let show = |lines: &[&str], style: Style, sign: char| -> String {
        lines.iter().map(|line| format!("  {style}{sign} {}{style:#}\n", plain(line.trim_end()))).collect()
    };
    let operation = |operation: &DiffOp| match operation.as_tag_tuple() {
        (DiffTag::Equal, kept, _) => show(&old[kept], Style::new(), ' '),
        (_, removed, added) => show(&old[removed], RED, '-') + &show(&new[added], GREEN, '+'),
    };
    line_diff(&old, &new).iter().map(operation).collect()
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
    let is_built_in = template.is_some_and(|template| template.detector().is_some());
    let origin = match template.map_or(0, |template| template.evidence().fixes.len()) {
        0 if is_built_in => "Built in".to_owned(),
        0 => "Taught".to_owned(),
        fixes if is_built_in => {
            format!("Built in; this kind of mistake was fixed in {}", count(fixes, "commit", "commits"))
        }
        fixes => format!("Learned from {}", count(fixes, "commit", "commits")),
    };
    out + &format!("  {DIM}= {origin}: precfix templates show {}{DIM:#}\n", plain(&suggestion.template))
}

/// The width of a column of ids. A detector's is a name, and longer than the others.
pub fn id_width<'a>(ids: impl Iterator<Item = &'a str>) -> usize {
    ids.map(str::len).fold(10, usize::max)
}

/// Each row has a template, its state, and where that holds if not everywhere.
pub fn template_table(rows: &[(&Template, String, Option<String>)]) -> String {
    let width = id_width(rows.iter().map(|(template, ..)| template.id()));
    let states = rows.iter().map(|(_, state, _)| state.len()).fold(9, usize::max);
    let families = rows.iter().map(|(template, ..)| template.family().len()).fold(6, usize::max);
    let mut out = format!(
        "{BOLD}{:width$}  {:states$}  {:>4}  {:>5}  {:11}  {:families$}  TITLE{BOLD:#}\n",
        "ID", "STATE", "CONF", "FIXES", "TYPE", "FAMILY"
    );
    for (template, state, extent) in rows {
        let (id, family, confidence, patch_type) =
            (plain(template.id()), plain(template.family()), template.confidence(), template.patch_type());
        let title = plain(template.title()) + if template.is_for_tests() { " (in tests)" } else { "" };
        let extent = extent.as_ref().map(|extent| format!(" ({state} {extent})")).unwrap_or_default();
        let _ = writeln!(
            out,
            "{id:width$}  {state:states$}  {confidence:4.2}  {:5}  {patch_type:11}  {family:families$}  {title}{extent}",
            template.evidence().fixes.len()
        );
    }
    out
}

/// What a template says, matches and writes.
pub fn rule(template: &Template) -> String {
    let mut out = format!("{BOLD}{}{BOLD:#}\n{}\n\n", plain(template.title()), plain(template.message()));
    if template.detector().is_some() {
        out += "A built-in detector finds this. For example:\n";
    }
    out += &diff(template.defect(), template.patch());
    for (hole, accepts) in template.holes() {
        out += &format!("  {DIM}{} is {}{DIM:#}\n", plain(hole), plain(&accepts));
    }
    out.extend(template.conditions().iter().map(|each| format!("  {DIM}{}{DIM:#}\n", plain(each))));
    out
}

fn facts(template: &Template, set: &TemplateSet, states: &[String]) -> Vec<(&'static str, String)> {
    let (evidence, is_built_in) = (template.evidence(), template.detector().is_some());
    let code = if template.is_for_tests() { "test code" } else { "shipped code" };
    let mut rows = vec![("id", template.id().to_owned()), ("family", template.family().to_owned())];
    rows.extend(states.iter().map(|state| ("state", state.clone())));
    rows.push(("kind", super::kind(template)));
    rows.extend(
        (!is_built_in).then(|| ("category", format!("{}, {}", template.category(), template.shape()))),
    );
    rows.push(("scope", format!("{}, {code}", template.scope())));
    let left_out = Vec::from_iter(template.exceptions().map(|key| set.repository_name(key).unwrap_or(key)));
    rows.extend((!left_out.is_empty()).then(|| ("except in", left_out.join(", "))));
    rows.push(("confidence", format!("{:.2}", template.confidence())));

    let (places, people) =
        (count(evidence.places, "place", "places"), count(evidence.people, "person", "people"));
    let fixed =
        (if evidence.by_analogy { "similar calls" } else { "fixed" }, format!("{places} by {people}"));
    if is_built_in {
        // A zero may only mean that no history was read.
        rows.extend((evidence.places > 0).then_some(fixed));
        rows.extend((evidence.left_alone > 0).then(|| ("left alone", evidence.left_alone.to_string())));
    } else if template.advisories().is_empty() {
        // A security template is not vetted, and has no counts.
        rows.extend([
            fixed,
            (
                "left alone",
                format!("{}, {} written or edited since", evidence.left_alone, evidence.written_again),
            ),
            ("patched form", evidence.patched.to_string()),
            ("changed back", evidence.changed_back.to_string()),
        ]);
    }
    rows
}

/// `states` has each state that it has somewhere, with the reason.
pub fn template(template: &Template, set: &TemplateSet, states: &[String]) -> String {
    let (mut out, evidence) = (rule(template) + "\n", template.evidence());
    out.extend(
        facts(template, set, states)
            .into_iter()
            .map(|(label, value)| format!("{label:14}{}\n", plain(&value))),
    );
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
