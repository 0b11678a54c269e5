//! What a comment offers at one place: a patch that has been tried out, or advice.

use super::fit;
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::Match;
use crate::java::pattern::rewrite::{Place, Splice, fill, imports, standalone};
use crate::java::{Kind, Problem};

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

impl Remedy {
    pub fn advice(example: String) -> Self {
        Self::Advice { example, imports: Vec::new(), note: None }
    }

    /// The rule's own patch, in the names and layout of this place.
    pub fn of_patch<'t>(place: &Place<'_, 't>, pattern: &Pattern, found: &Match<'t>) -> Option<Self> {
        let imports = imports::missing(place, &pattern.rule.imports, found.nodes[0])?;
        let filled = fill::fill(place.unit, pattern, found)?;
        let mut problems = fit::evaluation::problems(place.unit, pattern, found)?;
        if fit::wrap::wraps_nothing(pattern, found) {
            let is_followed =
                found.nodes.last()?.next_sibling().is_some_and(|next| next.kind() != Kind::Token);
            let note = "The code that follows belongs inside it, for as long as that needs it.".to_owned();
            problems
                .push((is_followed && fit::wrap::has_open_end(pattern)).then_some(Problem::Unproven(note))?);
        }
        problems.extend(fit::new_problems(place, pattern, &filled.splice, &imports)?);
        let notes: Vec<String> = problems.iter().map(Problem::follow_up).collect::<Option<_>>()?;
        Some(match notes.into_iter().next() {
            None if filled.keeps_comments => Self::Patch { splice: filled.splice, imports },
            note => {
                Self::Advice { example: standalone(place.unit.tree.text(), &filled.splice), imports, note }
            }
        })
    }
}
