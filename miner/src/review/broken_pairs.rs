//! Finds the calls that a change parts from the one that they need without touching them, as when it
//! deletes a `clear()` or adds a `return` before it.

use super::change::Comparison;
use super::file::{Hit, Hits};
use super::lines::{Lines, Touched};
use super::{Reviewer, Suggestion};
use crate::java::{self, Tree};

impl Reviewer {
    /// For one file that was edited. Each stands on the changed line of its method that is nearest.
    pub(super) fn broken_pairs(
        &self,
        (key, path): (&str, &str),
        comparison: &Comparison<'_>,
        [(old, removed), (new, added)]: [(&str, &Touched); 2],
        said: Option<&[Suggestion]>,
    ) -> Vec<Suggestion> {
        let is_pair = |position: usize| !self.index.pattern(position).needs.is_empty();
        let names = (0..self.speaking.len()).filter(|position| is_pair(*position));
        let names =
            Vec::from_iter(names.map(|position| self.index.pattern(position).defect.first().callee_name()));
        if !names.iter().any(|name| old.contains(name) && new.contains(name)) {
            return Vec::new();
        }
        // The other rules have had their turn, and `--explain` its notes of them.
        let untraced = Self { trace: None, ..self.clone() };
        let (tree, lines) = (changed_methods(new, added, &names), Lines::new(new));
        let hits = Hits::new(&untraced, key, path, &tree, comparison.after, None);
        let is_untouched =
            |hit: &Hit<'_>| is_pair(hit.template) && added.first_in(lines.of(&hit.found.range())).is_none();
        if !hits.all.iter().any(is_untouched) {
            return Vec::new();
        }

        let (unconfined, earlier) =
            (Self { public: None, ..untraced.clone() }, changed_methods(old, removed, &names));
        let likeness = |hit: &Hit<'_>| (hit.template, hit.found.nodes[0].hash());
        let mut excuses = Vec::from_iter(
            Hits::new(&unconfined, key, path, &earlier, comparison.before, None).all.iter().map(likeness),
        );
        let mut is_excused = |hit: &Hit<'_>| {
            excuses
                .iter()
                .position(|excuse| *excuse == likeness(hit))
                .map(|at| excuses.swap_remove(at))
                .is_some()
        };
        let mut found = hits.suggestions(|hit| is_untouched(hit) && !is_excused(hit), said);
        found.retain_mut(|each| {
            let method = tree.member_at(lines.bytes(&each.lines()).end - 1);
            let Some(line) =
                method.and_then(|method| added.nearest_in(lines.of(&method.range()), each.start_line))
            else {
                return false;
            };
            each.make_advice();
            each.message =
                format!("This change affects the call on line {}. {}", each.start_line, each.message);
            (each.start_line, each.end_line) = (line, line);
            new[lines.bytes(&(line..=line))].clone_into(&mut each.original);
            self.mark(self.template(each.rank), each);
            true
        });
        found
    }
}

/// Parses only the methods that were changed and that have one of `names`.
fn changed_methods(text: &str, touched: &Touched, names: &[&str]) -> Tree {
    let lines = Lines::new(text);
    java::parse_file(text.to_owned(), |member| {
        touched.nearest_in(lines.of(&member.range()), 0).is_some()
            && names.iter().any(|name| text[member.range()].contains(name))
    })
}
