//! A local variable that is computed and never used, while the code goes on with what it was made
//! from, or with a constant that it was to replace.

use super::statements::{following, mentions, words_of};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, is_incidental};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unused-result",
    family: "lost-value",
    title: "A result is computed, and something else is used in its place",
    why: "The variable was probably meant to be used there. If not, it can go.",
    example: [
        "void add(List<String> names, String name) {\n    String trimmed = name.trim();\n    names.add(name);\n}",
        "void add(List<String> names, String name) {\n    String trimmed = name.trim();\n    names.add(trimmed);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.75,
    suppressed_by: &["UnusedVariable", "UnusedLocalVariable", "unused"],
    looks_at: &[Kind::Local],
    find,
};

fn find<'t>(unit: &Unit<'t>, local: Node<'t>) -> Option<Finding> {
    let name = local.declared_name()?;
    let value = name.parent()?.child(Role::Value).filter(|value| value.kind() == Kind::Call)?;
    if local.parent_kind() != Kind::Block || following(local).any(|later| mentions(later, name.text())) {
        return None;
    }
    let words = words_of(name.text());
    // The name says that it is not needed.
    if words.iter().any(|word| ["ignore", "ignored", "unused", "dummy"].contains(&word.as_str())) {
        return None;
    }
    let variable = unit.variable(name).filter(|variable| unit.uses(variable).is_empty())?;
    let own_type = unit.variable_type(variable)?;
    let inputs = Vec::from_iter(value.child(Role::Object).into_iter().chain(value.arguments()));
    let stands_in = |other: &Node<'t>| {
        let is_of_type = || unit.type_of(*other).is_some_and(|found| found == own_type);
        if other.is_constant() {
            return words_of(other.text()).starts_with(&words)
                && unit.type_of(*other).is_none_or(|found| found == own_type);
        }
        // It must be a new form of that input, as `name.trim()` is. A lookup by it does not count.
        let is_variant = value.child(Role::Object).is_some_and(|object| object.hash() == other.hash())
            || words.ends_with(&words_of(other.text()));
        inputs.iter().any(|input| input.hash() == other.hash())
            && is_variant
            && own_type.name.starts_with("java.")
            && is_of_type()
    };
    let later = following(local).filter(|each| !is_incidental(*each)).take(3).flat_map(Node::leaves);
    let other = later
        .filter(|leaf| {
            leaf.kind() == Kind::Name && matches!(leaf.parent_kind(), Kind::Arguments | Kind::Return)
        })
        .find(stands_in)?;
    let evidence = format!("Nothing reads it, and line {} uses {}.", unit.line(other), quote(other.text()));
    Some(Finding::new(name, format!("{} is computed and never used", quote(name.text())), evidence))
}
