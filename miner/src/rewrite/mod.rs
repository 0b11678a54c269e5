//! Writes a template's patch at a place, with that place's own names and layout.

mod fill;
mod fit;
mod imports;
mod layout;
mod resource;

use std::ops::Range;

pub(crate) use imports::insertions as import_insertions;
pub(crate) use layout::standalone;

use crate::java::flow::{self, Care};
use crate::java::{Node, Role, Unit};
use crate::matcher::Match;
use crate::project::Project;
use crate::template::Pattern;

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

/// `None` if the patch does not fit here.
pub(crate) fn remedy<'t>(place: &Place<'_, 't>, pattern: &Pattern, found: &Match<'t>) -> Option<Remedy> {
    let first = found.nodes[0];
    if let Some(care) = pattern.rule.result_must_be {
        let closing = (care == Care::Closed).then(|| resource::close(place.unit, first)).flatten();
        return Some(
            match closing.filter(|splice| {
                fit::new_problems(place, pattern, splice, &[]).is_some_and(|problems| problems.is_empty())
            }) {
                Some(splice) => Remedy::Patch { splice, imports: Vec::new() },
                None => Remedy::Advice {
                    example: example(place.unit, care, first),
                    imports: Vec::new(),
                    note: None,
                },
            },
        );
    }
    let imports = imports::missing(place, &pattern.rule.imports, first)?;
    let filled = fill::fill(place.unit, pattern, found)?;
    let problems = fit::new_problems(place, pattern, &filled.splice, &imports)?;
    let note = match problems.first() {
        Some(_) => Some(
            problems
                .iter()
                .map(|problem| problem.follow_up())
                .collect::<Option<Vec<String>>>()?
                .swap_remove(0),
        ),
        None if filled.keeps_comments => return Some(Remedy::Patch { splice: filled.splice, imports }),
        None => None,
    };
    Some(Remedy::Advice { example: standalone(place.unit.tree.text(), &filled.splice), imports, note })
}

fn example<'t>(unit: &Unit<'t>, care: Care, origin: Node<'t>) -> String {
    let variable = flow::holder(unit, origin);
    let declared = variable
        .as_ref()
        .and_then(|variable| variable.declaration.child(Role::Type))
        .map(|written| written.text().to_owned());
    let known = unit.type_of(origin).map(|known| known.to_source());
    let name = variable.as_ref().map(|variable| variable.name.text());
    let value = if variable.is_some() { flow::carrier(origin) } else { origin };
    let call = standalone(unit.tree.text(), &Splice { range: value.range(), text: value.text().to_owned() });
    care.example(&call, declared.or(known).as_deref(), name)
}
