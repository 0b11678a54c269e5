//! The rules that nearly match at a line.
//!
//! The matcher only says yes or no. So a rule is matched with no restriction, and then with one at a
//! time, to see which of them fails.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::lines::Lines;
use crate::detect::{Judgement, judge_existing, quote};
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::{Index, Match, Side, match_at};
use crate::java::{self, Project, Unit};
use crate::model::TemplateSet;

pub(super) const HANDLED: &str = "it is already handled: the code has the fix";

/// By each template's id, what keeps it from matching.
pub(super) fn misses(
    set: &TemplateSet,
    text: &str,
    line: u32,
    project: &Project<'_>,
) -> BTreeMap<String, String> {
    let lines = Lines::new(text);
    let tree = java::parse_file(text.to_owned(), |member| lines.of(&member.range()).contains(&line));
    let unit = Unit::new(&tree, project);
    let (rules, loose): (Vec<_>, Vec<_>) = (set.templates.iter())
        .filter_map(|template| {
            let pattern = template.pattern()?;
            Some(((&template.id, pattern), Arc::new(loosened(pattern, None)?)))
        })
        .unzip();

    let mut misses = BTreeMap::new();
    for (position, side, found) in Index::new(loose, &[Side::Defect, Side::Patch]).matches(&unit, |_, _| true)
    {
        let (id, pattern) = rules[position];
        if !lines.of(&found.range()).contains(&line) {
            continue;
        }
        let reason = match (side, match_at(&unit, pattern, side, found.nodes[0])) {
            (Side::Defect, None) => failed_restriction(&unit, pattern, &found),
            (Side::Patch, Some(found))
                if judge_existing(&unit, pattern, side, &found) == Judgement::Fixed =>
            {
                HANDLED.to_owned()
            }
            _ => continue,
        };
        misses.entry(id.clone()).or_insert(reason);
    }
    misses
}

/// Without `uses`, and without the restrictions on any hole but `kept`.
fn loosened(pattern: &Pattern, kept: Option<&str>) -> Option<Pattern> {
    let mut rule = pattern.rule.clone();
    rule.uses.clear();
    rule.holes.retain(|name, hole| kept == Some(name) || hole.fills_itself());
    pattern.with_rule(rule).ok()
}

fn failed_restriction<'t>(unit: &Unit<'t>, pattern: &Pattern, found: &Match<'t>) -> String {
    let of_hole = pattern.rule.holes.iter().find_map(|(name, hole)| {
        let node = *found.binding(name)?.first()?;
        let alone = loosened(pattern, Some(name))?;
        match_at(unit, &alone, Side::Defect, found.nodes[0]).is_none().then(|| {
            let actual = match unit.type_of(node) {
                _ if hole.types.is_empty() => "is not".to_owned(),
                Some(actual) => format!("has the type {actual}"),
                None => "has a type that cannot be told from the source".to_owned(),
            };
            format!("the hole `{name}` takes {hole}, and {} {actual}", quote(node.text()))
        })
    });
    of_hole.unwrap_or_else(|| {
        format!("a name here does not mean what its `uses` says: {}", pattern.rule.uses.join(", "))
    })
}
