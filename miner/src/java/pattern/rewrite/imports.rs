//! The imports that a patch needs, and where they go.

use super::layout::{line_ending, line_start};
use super::{Place, Splice};
use crate::java::{Import, Kind, Node, Tree, simple_name, words};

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

/// Each import goes beside the one that shares most of its name, which keeps any grouping.
pub(crate) fn insertions(tree: &Tree, imports: &[String]) -> Vec<Splice> {
    let text = tree.text();
    let lines: Vec<(String, Node<'_>)> = (tree.root().parts().filter(|part| part.kind() == Kind::Import))
        .map(|line| {
            let import = Import::of_node(line);
            (format!("{}{}", if import.is_static { "static " } else { "" }, import.name), line)
        })
        .collect();
    let ending = line_ending(text, 0);
    let after_line = |node: Node<'_>| {
        let (end, rest) = (node.range().end, &text[node.range().end..]);
        // The class may open on the same line.
        rest.find('\n')
            .filter(|length| !words(&rest[..*length]).any(|word| word == "{"))
            .map_or(end, |length| end + length + 1)
    };
    let mut sorted: Vec<&String> = imports.iter().collect();
    sorted.sort();
    let insertion = |(position, import): (usize, &&String)| {
        let shared =
            |other: &str| import.split('.').zip(other.split('.')).take_while(|(a, b)| a == b).count();
        let nearest = lines.iter().map(|(name, _)| shared(name)).max();
        let group = || lines.iter().filter(|(name, _)| Some(shared(name)) == nearest);
        let mut line = format!("import {import};{ending}");
        let offset = if let Some((_, previous)) = group().rfind(|(name, _)| name < *import) {
            after_line(*previous)
        } else if let Some((_, next)) = group().next() {
            line_start(text, next.range().start).max(bom_length(text))
        } else if let Some(package) = tree.root().child_of_kind(Kind::Package) {
            line.insert_str(0, if position == 0 { ending } else { "" });
            after_line(package)
        } else {
            bom_length(text)
        };
        Splice { range: offset..offset, text: line }
    };
    sorted.iter().enumerate().map(insertion).collect()
}

fn bom_length(text: &str) -> usize {
    text.len() - text.trim_start_matches('\u{feff}').len()
}
