//! A collection that is cleared, and then iterated or asked for its size.

use super::statements::{expression_of, following, mentions};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, is_incidental};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "read-after-clear",
    family: "constant-condition",
    title: "A collection is read just after it is cleared",
    why: "It is empty by then. The `clear()` probably belongs afterwards.",
    example: [
        "void close(List<Runnable> hooks) {\n    hooks.clear();\n    for (Runnable hook : hooks) {\n        hook.run();\n    }\n}",
        "void close(List<Runnable> hooks) {\n    for (Runnable hook : hooks) {\n        hook.run();\n    }\n    hooks.clear();\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.92,
    suppressed_by: &["RedundantOperationOnEmptyContainer"],
    looks_at: &[Kind::ExpressionStatement],
    find,
};

const READERS: [&str; 8] = ["forEach", "stream", "iterator", "size", "get", "values", "keySet", "entrySet"];

fn find<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
    let clear =
        expression_of(statement).filter(|call| call.kind() == Kind::Call && call.name() == "clear")?;
    let cleared = clear.child(Role::Object)?;
    let name = unit.variable_of(cleared)?.name.text();
    let later = following(statement).find(|later| mentions(*later, name))?;
    let place = later.descendants().find(|part| {
        matches!(part.kind(), Kind::Name | Kind::FieldAccess) && unit.is_same_slot(*part, cleared)
    })?;
    let is_iterated = place.parent_kind() == Kind::ForEach && place.role() == Role::Value;
    let is_read = is_iterated || place.receiver_of().is_some_and(|call| READERS.contains(&call.name()));
    // In a loop or a lambda, it may have been filled by then.
    let is_at_once =
        place.ancestors().find(|outer| outer.kind().is_statement() || outer.kind() == Kind::Lambda)
            == Some(later)
            && later.kind() != Kind::While;
    // Any call but a plain command to another object may fill it again.
    let is_harmless = |between: Node<'t>| {
        is_incidental(between)
            || expression_of(between).is_some_and(|code| match code.kind() {
                Kind::Call => {
                    code.child(Role::Object).is_some()
                        && ["clear", "shutdown", "close", "cancel", "stop", "set"]
                            .iter()
                            .any(|verb| code.name().starts_with(verb))
                }
                _ => code.descendants().all(|part| !part.kind().is_invocation()),
            })
    };
    let is_collection = || unit.is_a(cleared, "java.util.Collection") || unit.is_a(cleared, "java.util.Map");
    if !is_read
        || !is_at_once
        || !following(statement).take_while(|each| *each != later).all(is_harmless)
        || !is_collection()
    {
        return None;
    }
    let evidence = format!("Line {} reads it, and nothing adds to it in between.", unit.line(place));
    Some(Finding::new(clear, format!("{} is cleared before it is read", quote(name)), evidence))
}
