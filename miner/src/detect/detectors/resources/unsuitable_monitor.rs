//! `synchronized` on something that is not one private, lasting object: a field that the block
//! replaces, a boxed value, a string literal, or a new object.

use super::calls::is_alike;
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::body_around;
use crate::java::{Kind, Node, Role, Unit, Variable, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unsuitable-monitor",
    family: "concurrency",
    title: "A lock on an object that changes or is shared",
    why: "Threads exclude each other only while they lock the very same object, and nothing else should lock it. Use a `private final Object` as the lock.",
    example: [
        "Integer sold = 0;\n\nint sell() {\n    synchronized (sold) {\n        return ++sold;\n    }\n}",
        "final Object lock = new Object();\nint sold;\n\nint sell() {\n    synchronized (lock) {\n        return ++sold;\n    }\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &["SynchronizeOnNonFinalField", "LockOnBoxedPrimitive"],
    looks_at: &[Kind::Synchronized],
    find,
};

fn find<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
    let monitor = statement.child_of_kind(Kind::Parenthesized)?.without_parentheses();
    let variable = unit.variable_of(monitor);
    let is_field = variable.is_some_and(Variable::is_field);
    let value = variable.and_then(Variable::initializer).unwrap_or(monitor);
    let replacement = statement.child(Role::Body)?.descendants().find(|node| {
        is_field
            && node.is_written()
            && is_alike(*node, monitor)
            && body_around(*node) == body_around(statement)
    });
    let evidence = if let Some(replacement) = replacement {
        format!(
            "Line {} gives the field another object, so a thread that comes later takes another lock than one that is waiting.",
            unit.line(replacement)
        )
    } else if value.kind() == Kind::String && (is_field || variable.is_none()) {
        "It is a string literal, which is one object for all code in the process that has the same text."
            .to_owned()
    } else if value.kind() != Kind::New
        && let Some(boxed) = unit.type_of(monitor).filter(|held| held.unboxed().is_primitive())
    {
        format!(
            "It is a boxed `{}`: equal values may be different objects, and small ones are shared by the whole process.",
            simple_name(&boxed.name)
        )
    } else if !is_field
        && value.kind() == Kind::New
        && value.callee_name() == "Object"
        && variable.is_none_or(|local| {
            unit.uses(local).len() == 1 && body_around(local.name) == body_around(statement)
        })
    {
        "It is made anew for each call, so no other thread ever locks it.".to_owned()
    } else {
        return None;
    };
    let finding = Finding::new(monitor, format!("{} is not a safe lock", quote(monitor.text())), evidence);
    Some(Finding { cause: variable.map(|each| each.name.range().start), ..finding })
}
