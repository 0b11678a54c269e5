//! Writes the patch of an annotation or a declaration, and leaves the modifiers and elements that the
//! rule does not name.

use super::layout::{indentation, line_ending, line_start};
use super::{Splice, apply};
use crate::java::pattern::declaration::{Element, elements, is_same, modifiers, stated};
use crate::java::pattern::matcher::Match;
use crate::java::pattern::{Pattern, hole_of};
use crate::java::{Kind, Node, Role, has_comment};

const ACCESS: [&str; 3] = ["public", "protected", "private"];

pub(crate) struct Amended {
    pub splice: Splice,
    /// It loses nothing, and changes no keyword, on which code in other files may depend.
    pub is_safe: bool,
}

/// `None` if the place has all that the patch would give it.
pub(crate) fn amend(pattern: &Pattern, found: &Match<'_>) -> Option<Amended> {
    let site = found.nodes[0];
    let (old, new, present) = (stated(&pattern.defect), stated(pattern.patch.as_ref()?), modifiers(site));
    let mut added = Vec::from_iter(new.iter().copied().filter(|each| among(&present, *each).is_none()));
    let mut is_safe = added.iter().all(|each| each.kind() == Kind::Annotation);
    let mut splices = Vec::new();
    for &own in &present {
        let is_access = |node: &Node<'_>| ACCESS.contains(&node.text());
        match (among(&old, own), among(&new, own)) {
            (was, Some(now)) => splices.extend(amend_elements(own, was, now, found)),
            (None, None) if !is_access(&own) || !added.iter().any(is_access) => {}
            (was, None) => {
                is_safe &= own.kind() == Kind::Annotation
                    && was.is_some_and(|was| elements(was).len() == elements(own).len());
                let successor =
                    added.iter().position(|each| each.kind() == own.kind()).map(|at| added.remove(at));
                let rest = &own.source()[own.range().end..];
                let space = if successor.is_some() { 0 } else { rest.len() - rest.trim_start().len() };
                let text = successor.map(|each| filled(each, found)).unwrap_or_default();
                splices.push(Splice { range: own.range().start..own.range().end + space, text });
            }
        }
    }
    // Annotations go after those that are there, and keywords just before the type.
    let last = present.last()?;
    let rest = &last.source()[last.range().end..];
    let end = last.range().end + rest.len() - rest.trim_start().len();
    let keywords =
        present.iter().find(|each| each.kind() != Kind::Annotation).map_or(end, |first| first.range().start);
    let mut insertions = Vec::from_iter(added.into_iter().map(|each| {
        let (text, is_annotation) = (site.source(), each.kind() == Kind::Annotation);
        let at = if is_annotation || ACCESS.contains(&each.text()) { keywords } else { end };
        let gap = match is_annotation && text[line_start(text, at)..at].trim().is_empty() {
            true => [line_ending(text, at), indentation(text, at)].concat(),
            false => " ".to_owned(),
        };
        Splice { range: at..at, text: filled(each, found) + &gap }
    }));
    insertions.append(&mut splices);
    joined(site.source(), insertions, found)
        .map(|splice| Amended { is_safe: is_safe && keeps_comments(site.source(), &splice), splice })
}

fn among<'n>(all: &[Node<'n>], like: Node<'_>) -> Option<Node<'n>> {
    all.iter().copied().find(|each| is_same(*each, like))
}

fn keeps_comments(text: &str, splice: &Splice) -> bool {
    !has_comment(&text[splice.range.clone()]) || has_comment(&splice.text)
}

/// One splice that takes in the whole match, so that it reads as an example too.
fn joined(text: &str, mut splices: Vec<Splice>, found: &Match<'_>) -> Option<Splice> {
    let start = splices.iter().map(|splice| splice.range.start).min()?.min(found.range().start);
    let end = splices.iter().map(|splice| splice.range.end).max()?.max(found.range().end);
    for splice in &mut splices {
        splice.range = splice.range.start - start..splice.range.end - start;
    }
    Some(Splice { range: start..end, text: apply(&text[start..end], splices) })
}

/// Gives an annotation the elements that the patch adds or changes, and drops those that it drops.
fn amend_elements(own: Node<'_>, was: Option<Node<'_>>, now: Node<'_>, found: &Match<'_>) -> Option<Splice> {
    let (present, old, new) = (elements(own), was.map(elements).unwrap_or_default(), elements(now));
    let value_in = |all: &[Element<'_>], key: &str| {
        all.iter().find(|each| each.key == key).map(|each| each.value.hash())
    };
    let is_changed = |key: &str| value_in(&old, key).is_some_and(|value| Some(value) != value_in(&new, key));
    // An element often has a second form under a longer key, as `timeout` has in `timeoutString`.
    let has = |key: &str| present.iter().any(|each| each.key.starts_with(key) && !is_changed(each.key));
    let written = Vec::from_iter(
        new.iter().filter(|each| !has(each.key)).map(|each| (each.key, filled(each.value, found))),
    );
    let kept = Vec::from_iter(present.iter().filter(|each| !is_changed(each.key)));
    if written.is_empty() && kept.len() == present.len() {
        return None;
    }
    let pair = |(key, value): &(&str, String)| format!("{key} = {value}");
    if let Some(last) = present.last().filter(|last| kept.len() == present.len() && last.whole != last.value)
    {
        let end = last.whole.range().end;
        return Some(Splice {
            range: end..end,
            text: written.iter().flat_map(|each| [", ".to_owned(), pair(each)]).collect(),
        });
    }
    let all = Vec::from_iter(kept.iter().map(|each| (each.key, each.value.text().to_owned())).chain(written));
    let text = match &all[..] {
        [] => String::new(),
        [("value", only)] => format!("({only})"),
        _ => format!("({})", Vec::from_iter(all.iter().map(pair)).join(", ")),
    };
    Some(Splice { range: own.child(Role::Name)?.range().end..own.range().end, text })
}

/// A pattern's code as it is written, with each hole that the match has bound filled in.
pub(crate) fn filled(code: Node<'_>, found: &Match<'_>) -> String {
    let start = code.range().start;
    let holes = code.leaves().filter_map(|leaf| {
        let text = match found.binding(hole_of(leaf)?) {
            Some([first, .., last]) => &first.source()[first.range().start..last.range().end],
            Some(one) => one.first().map_or("", |only| only.text()),
            None => "…",
        };
        Some(Splice { range: leaf.range().start - start..leaf.range().end - start, text: text.to_owned() })
    });
    apply(code.text(), holes.collect())
}
