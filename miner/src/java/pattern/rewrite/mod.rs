//! Writes a template's patch at a place, with that place's own names and layout.

mod fill;
mod fit;
mod imports;
mod layout;
mod resource;

use std::ops::Range;

pub(crate) use imports::insertions as import_insertions;
pub(crate) use layout::standalone;

use super::Pattern;
use super::matcher::Match;
use crate::detect::Effect;
use crate::java::{Node, Problem, Project, Role, Type, Unit, flow};
use crate::model::Obligation;

/// Text to put in place of a range of a file.
#[derive(Clone, Debug)]
pub(crate) struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

/// Applies splices that do not overlap. Insertions at one place keep their order.
pub(crate) fn apply(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|splice| splice.range.start);
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for splice in splices {
        out.push_str(&text[copied..splice.range.start]);
        out.push_str(&splice.text);
        copied = splice.range.end;
    }
    out + &text[copied..]
}

/// A file, and the project around it.
pub(crate) struct Place<'a, 't> {
    pub unit: &'a Unit<'t>,
    pub project: &'a Project<'a>,
    pub path: &'a str,
}

pub(crate) enum Remedy {
    Patch {
        splice: Splice,
        imports: Vec<String>,
    },
    /// Only a person can complete it.
    Advice {
        example: String,
        imports: Vec<String>,
        note: Option<String>,
    },
}

/// `None` if the patch does not fit here. `failing_use` is the use that breaks the obligation, if any.
pub(crate) fn remedy<'t>(
    place: &Place<'_, 't>,
    pattern: &Pattern,
    found: &Match<'t>,
    failing_use: Option<Node<'t>>,
) -> Option<Remedy> {
    let first = found.nodes[0];
    let advice = |example: String| Remedy::Advice { example, imports: Vec::new(), note: None };
    let Some(obligation) = pattern.rule.result_must_be else {
        // What must be released stays a defect, even where moving the statements is not enough.
        let is_release = Effect::of(pattern, false) == Effect::Releases;
        let patch = if is_release && releases_early(found) { None } else { patch(place, pattern, found) };
        return patch.or_else(|| is_release.then(|| advice(release_example(found))));
    };
    let closing = (obligation == Obligation::Closed).then(|| resource::close(place.unit, first)).flatten();
    let fits = |splice: &Splice| {
        fit::new_problems(place, pattern, splice, &[]).is_some_and(|problems| problems.is_empty())
    };
    Some(match closing.filter(fits) {
        Some(splice) => Remedy::Patch { splice, imports: Vec::new() },
        None => advice(obligation_example(place.unit, obligation, first, failing_use)),
    })
}

fn patch<'t>(place: &Place<'_, 't>, pattern: &Pattern, found: &Match<'t>) -> Option<Remedy> {
    let imports = imports::missing(place, &pattern.rule.imports, found.nodes[0])?;
    let filled = fill::fill(place.unit, pattern, found)?;
    let problems = fit::new_problems(place, pattern, &filled.splice, &imports)?;
    let notes: Vec<String> = problems.iter().map(Problem::follow_up).collect::<Option<_>>()?;
    Some(match notes.into_iter().next() {
        None if filled.keeps_comments => Remedy::Patch { splice: filled.splice, imports },
        note => Remedy::Advice { example: standalone(place.unit.tree.text(), &filled.splice), imports, note },
    })
}

/// Some path between the first statement and the last makes the last one too.
fn releases_early(found: &Match<'_>) -> bool {
    found.nodes.split_last().is_some_and(|(release, rest)| {
        rest.iter().flat_map(|statement| statement.descendants()).any(|node| node.hash() == release.hash())
    })
}

fn release_example(found: &Match<'_>) -> String {
    let (acquire, release) = (found.nodes[0].text(), found.nodes[found.nodes.len() - 1].text());
    format!("{acquire}\ntry {{\n    // everything in between\n}} finally {{\n    {release}\n}}")
}

fn obligation_example<'t>(
    unit: &Unit<'t>,
    obligation: Obligation,
    origin: Node<'t>,
    failing_use: Option<Node<'t>>,
) -> String {
    let origin = if obligation == Obligation::Closed { flow::outermost(unit, origin) } else { origin };
    let variable = flow::holder(unit, origin);
    let written = variable.as_ref().and_then(|variable| variable.declaration.child(Role::Type));
    // A variable must be able to hold null to be tested for it.
    let declared = written
        .filter(|written| obligation != Obligation::NotNull || !Type::named(written.text()).is_primitive())
        .map(|written| written.text().to_owned())
        .or_else(|| unit.type_of(origin).map(|known| known.to_source()));
    let value = if variable.is_some() { flow::carrier(origin) } else { origin };
    let call = standalone(unit.tree.text(), &Splice { range: value.range(), text: value.text().to_owned() });
    let access = failing_use.map(flow::carrier).and_then(Node::parent);
    let position = access
        .and_then(|access| access.child(Role::Index).or_else(|| access.arguments().next()))
        .map(Node::text);
    obligation.example(
        &call,
        declared.as_deref(),
        variable.as_ref().map(|variable| variable.name.text()),
        position.unwrap_or("0"),
        access.is_some_and(|access| access.child(Role::Index).is_some()),
    )
}
