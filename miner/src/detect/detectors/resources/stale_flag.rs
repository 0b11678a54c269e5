//! A flag that ends a thread's loop, is set by another thread, and is not `volatile`.

use super::calls::{calls_in, method_around, own_method};
use super::lazy_field::make_volatile;
use super::locks::may_hold_lock;
use crate::detect::{Detector, Finding};
use crate::java::flow::body_around;
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "stale-flag",
    family: "concurrency",
    title: "A flag that stops a thread is not volatile",
    why: "Nothing makes the looping thread see the new value, so it may never stop. Declare the field `volatile`.",
    example: [
        "private boolean running = true;\n\npublic void run() {\n    while (running) {\n        Thread.yield();\n    }\n}\n\npublic void stop() {\n    running = false;\n}",
        "private volatile boolean running = true;\n\npublic void run() {\n    while (running) {\n        Thread.yield();\n    }\n}\n\npublic void stop() {\n    running = false;\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Hang,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::Field],
    find,
};

fn find<'t>(unit: &Unit<'t>, declaration: Node<'t>) -> Option<Finding> {
    if declaration.child(Role::Type)?.text() != "boolean"
        || declaration.has_modifier("volatile")
        || declaration.has_modifier("final")
    {
        return None;
    }
    let field = unit.variable(declaration.declared_name()?)?;
    let places = unit.field_uses(field);
    let read = *places.iter().find(|place| is_loop_test(**place) && !may_hold_lock(**place))?;
    let task = body_around(read).filter(|body| is_task(*body))?;
    // What the loop itself calls runs on its own thread, and what starts it comes before it.
    let write =
        places.iter().filter(|place| place.is_written() && !task.contains(**place)).find(|place| {
            method_around(**place).is_some_and(|method| {
                !method.has_modifier("private")
                    && !method.contains(task)
                    && !calls_in(method).any(|call| call.name() == "start")
                    && !calls_in(task).any(|call| own_method(call) == Some(method))
            })
        })?;
    let evidence = format!(
        "The loop on line {} reads it with no lock, and `{}` sets it on line {}.",
        unit.line(read),
        method_around(*write)?.name(),
        unit.line(*write)
    );
    Some(make_volatile(
        field,
        format!("`{}` stops a thread but is not volatile", field.name.text()),
        evidence,
    ))
}

fn is_loop_test(place: Node<'_>) -> bool {
    let statement = place.enclosing_statement();
    statement.is_some_and(|outer| outer.kind() == Kind::While)
}

/// Whether it is the body of `run()`, or of a lambda that is given to a thread or a pool.
fn is_task(body: Node<'_>) -> bool {
    body.parent().is_some_and(|owner| match owner.kind() {
        Kind::Lambda => owner
            .passed_to()
            .is_some_and(|call| matches!(call.callee_name(), "Thread" | "execute" | "submit" | "runAsync")),
        _ => matches!(owner.name(), "run" | "call") && owner.parameters().next().is_none(),
    })
}
