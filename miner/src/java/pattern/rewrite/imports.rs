//! The imports that a patch needs, where they go, and how to do without them.

use std::ops::Range;

use super::layout::{line_ending, line_start};
use super::{Place, Splice, apply};
use crate::java::{Import, Kind, Node, Tree, Unit, simple_name, spans};

/// Those of `needed` that the file lacks. `None` if a name means something else here, or if the
/// module does not have the class.
pub(crate) fn missing<'t>(place: &Place<'_, 't>, needed: &[String], at: Node<'t>) -> Option<Vec<String>> {
    let mut missing = Vec::new();
    for import in needed {
        let name = simple_name(import);
        let (class, present) = match import.strip_prefix("static ").and_then(|member| member.rsplit_once('.'))
        {
            Some((owner, _)) => (owner, place.unit.static_import_of(name)),
            None => (import.as_str(), place.unit.class_named(name, at)),
        };
        let is_shadowed = import.starts_with("static ")
            && place
                .unit
                .enclosing_types(at)
                .iter()
                .any(|own| place.unit.has_member(own, name) == Some(true));
        match present {
            Some(present) if present == class => {}
            None if !is_shadowed && place.project.can_import(place.path, class) => {
                missing.push(import.clone())
            }
            _ => return None,
        }
    }
    Some(missing)
}

/// The same patch for a file without these imports: each name that they bring is written in full.
/// `None` if a variable there has the name of the outermost package, and so hides it.
pub(crate) fn qualified(unit: &Unit<'_>, splice: &Splice, imports: &[String]) -> Option<Splice> {
    let (code, at) = (splice.text.as_str(), unit.tree.node_at(splice.range.start));
    let is_called = |word: &Range<usize>| code[word.end..].trim_start().starts_with('(');
    let tokens = Vec::from_iter(spans(code));
    let mut prefixes = Vec::new();
    for import in imports {
        let (owner, name) = import.trim_start_matches("static ").rsplit_once('.')?;
        let outermost = owner.split('.').next()?;
        if unit.is_name_taken(outermost, at)
            || unit.enclosing_types(at).iter().any(|class| unit.has_member(class, outermost) == Some(true))
            || spans(code).any(|word| code[word.clone()] == *outermost && !code[word.end..].starts_with('.'))
        {
            return None;
        }
        let is_selected = |position: usize| {
            let before = tokens[..position].last().map_or("", |previous| &code[..previous.end]);
            before.ends_with('.') || before.ends_with("::")
        };
        let mut uses = Vec::from_iter(
            (0..tokens.len())
                .filter(|&position| code[tokens[position].clone()] == *name && !is_selected(position))
                .map(|position| &tokens[position]),
        );
        // A variable may share its name with an imported method.
        if import.starts_with("static ") && uses.iter().any(|word| is_called(word)) {
            uses.retain(|word| is_called(word));
        }
        prefixes.extend(
            uses.iter().map(|word| Splice { range: word.start..word.start, text: format!("{owner}.") }),
        );
    }
    Some(Splice { range: splice.range.clone(), text: apply(code, prefixes) })
}

/// Each import goes beside the one that shares most of its name, which keeps any grouping. A file's
/// first import goes below its package, or else below its licence.
pub(crate) fn insertions(tree: &Tree, imports: &[String]) -> Vec<Splice> {
    let text = tree.text();
    let lines: Vec<(String, Node<'_>)> = (tree.root().parts().filter(|part| part.kind() == Kind::Import))
        .map(|line| {
            let import = Import::of_node(line);
            (format!("{}{}", if import.is_static { "static " } else { "" }, import.name), line)
        })
        .collect();
    let (ending, start) = (line_ending(text, 0), bom_length(text));
    let at = |offset: usize, text: String| Splice { range: offset..offset, text };
    let after = |end: usize, line: String| match next_line(text, end) {
        Some(next) => at(next, line + ending),
        None => at(end, format!("{ending}{line}")),
    };
    let mut sorted: Vec<&String> = imports.iter().collect();
    sorted.sort();
    let insertion = |(position, import): (usize, &&String)| {
        let nearness = |other: &str| {
            let shared = import.split('.').zip(other.split('.')).take_while(|(a, b)| a == b).count();
            (other.starts_with("static ") == import.starts_with("static "), shared)
        };
        let nearest = lines.iter().map(|(name, _)| nearness(name)).max();
        let group = || lines.iter().filter(|(name, _)| Some(nearness(name)) == nearest);
        let line = format!("import {import};");
        if let Some((_, previous)) = group().rfind(|(name, _)| name < *import) {
            return after(previous.range().end, line);
        }
        if let Some((_, next)) = group().next() {
            let (margin, next) = (line_start(text, next.range().start).max(start), next.range().start);
            return at(if text[margin..next].trim().is_empty() { margin } else { next }, line + ending);
        }
        let package = tree.root().child_of_kind(Kind::Package).map(|package| package.range().end);
        match package.or_else(|| header_end(text)) {
            Some(end) => after(end, format!("{}{line}", if position == 0 { ending } else { "" })),
            None => at(start, line + ending),
        }
    };
    sorted.iter().enumerate().map(insertion).collect()
}

/// The start of the next line, unless this one goes on with code or opens a comment that it does not close.
fn next_line(text: &str, offset: usize) -> Option<usize> {
    let length = text[offset..].find('\n')?;
    let mut rest = text[offset..offset + length].trim();
    while let Some(comment) = rest.strip_prefix("/*") {
        rest = comment.split_once("*/")?.1.trim_start();
    }
    (rest.is_empty() || rest.starts_with("//") && !rest.contains('\r')).then_some(offset + length + 1)
}

/// The end of the comments that open a file, up to the first blank line or the class's own Javadoc.
fn header_end(text: &str) -> Option<usize> {
    let is_set_apart = |rest: &str| rest[..rest.len() - rest.trim_start().len()].matches('\n').count() > 1;
    let (mut rest, mut end) = (&text[bom_length(text)..], None);
    while end.is_none() || !is_set_apart(rest) {
        let start = rest.trim_start();
        let length = match start.get(..2) {
            Some("//") => start.find(['\r', '\n'])?,
            Some("/*") => start[2..].find("*/")? + 4,
            _ => break,
        };
        let (comment, below) = start.split_at(length);
        let is_licence = ["copyright", "licen"].iter().any(|word| comment.to_lowercase().contains(word));
        if comment.starts_with("/**") && (end.is_some() || !is_set_apart(below) && !is_licence) {
            break;
        }
        (rest, end) = (below, Some(text.len() - below.len()));
    }
    end
}

fn bom_length(text: &str) -> usize {
    text.len() - text.trim_start_matches('\u{feff}').len()
}
