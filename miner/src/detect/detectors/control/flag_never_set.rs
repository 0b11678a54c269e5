//! A private flag that is tested, and that nothing ever sets.

use super::statements::is_jump;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "flag-never-set",
    family: "constant-condition",
    title: "A flag is tested but never set",
    why: "The tests always come out the same. The assignment that records the change is probably missing.",
    example: [
        "private boolean isStarted = false;\n\nvoid start(Runnable work) {\n    if (isStarted) {\n        return;\n    }\n    work.run();\n}",
        "private boolean isStarted = false;\n\nvoid start(Runnable work) {\n    if (isStarted) {\n        return;\n    }\n    isStarted = true;\n    work.run();\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.72,
    suppressed_by: &["FieldCanBeFinal", "FieldMayBeFinal"],
    looks_at: &[Kind::Field],
    find,
};

fn find<'t>(unit: &Unit<'t>, field: Node<'t>) -> Option<Finding> {
    if field.child(Role::Type)?.text() != "boolean"
        || !field.has_modifier("private")
        || field.has_modifier("final")
    {
        return None;
    }
    let name = field.declared_name().filter(|name| !name.is_constant())?;
    let variable = unit.variable(name)?;
    // One that starts as true is a setting that nobody has needed to change yet.
    if variable.initializer().is_some_and(|value| value.text() != "false") {
        return None;
    }
    // Injection, Lombok, reflection or native code may set it.
    let is_generated = |class: Node<'t>| {
        class.annotations().any(|each| {
            ["Data", "Setter", "Builder", "AllArgs", "Properties", "Entity", "Json", "Xml"]
                .iter()
                .any(|word| each.name().contains(word))
        })
    };
    let source = field.source();
    if field.annotations().next().is_some()
        || field.ancestors().any(is_generated)
        || source.contains(" native ")
        || source.contains(&format!("\"{}\"", name.text()))
    {
        return None;
    }
    let uses = unit.field_uses(variable);
    let sets = |place: &Node<'t>| {
        place.is_written()
            && place
                .parent()
                .and_then(|store| store.child(Role::Right))
                .is_none_or(|value| value.text() != "false")
    };
    // A member that was not parsed may assign it.
    let is_assigned_in_text = || {
        source.match_indices(name.text()).any(|(at, found)| {
            let rest = source[at + found.len()..].trim_start().trim_start_matches(['|', '^']);
            rest.strip_prefix('=')
                .is_some_and(|value| !value.starts_with('=') && !value.trim_start().starts_with("false"))
        })
    };
    if uses.iter().any(sets) || is_assigned_in_text() {
        return None;
    }
    // Only a guard against doing something twice, or for too long, is surely meant to change.
    let test = uses.iter().find(|place| {
        let Some(statement) = place.enclosing_statement() else {
            return false;
        };
        let is_guard = statement.kind() == Kind::While
            || statement.child(Role::Then).is_some_and(|then| then.descendants().any(is_jump))
            || place.parent_kind() == Kind::Unary;
        is_guard && statement.child(Role::Condition).is_some_and(|condition| condition.contains(**place))
    })?;
    let title = format!("{} is never set to true", quote(name.text()));
    Some(Finding::new(
        *test,
        title,
        format!(
            "The field is private, starts as false on line {}, and nothing in this file makes it true.",
            unit.line(name)
        ),
    ))
}
