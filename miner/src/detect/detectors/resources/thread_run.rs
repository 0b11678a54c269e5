//! `run()` on a new `Thread`, where `start()` was meant.

use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, Variable};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "thread-run",
    family: "concurrency",
    title: "A thread is run instead of started",
    why: "`run()` does the work on the calling thread, and blocks it until that is done. `start()` makes the new thread.",
    example: [
        "void inBackground(Runnable task) {\n    new Thread(task).run();\n}",
        "void inBackground(Runnable task) {\n    new Thread(task).start();\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Wrong,
    confidence: 0.9,
    suppressed_by: &["CallToThreadRun", "DontCallThreadRun"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let name =
        call.child(Role::Name).filter(|name| name.text() == "run" && call.arguments().next().is_none())?;
    let thread = call.child(Role::Object)?.without_parentheses();
    let variable = unit.variable_of(thread);
    // A thread from elsewhere, or of a subclass, may be used as a plain task on purpose.
    let made = variable.and_then(Variable::initializer).unwrap_or(thread);
    if made.kind() != Kind::New || !unit.type_of(made)?.is("java.lang.Thread") {
        return None;
    }
    // So may one that is started on another path, or handed on.
    let places = variable.map(|each| if each.is_field() { unit.field_uses(each) } else { unit.uses(each) });
    if places
        .into_iter()
        .flatten()
        .any(|place| place.receiver_of().is_none_or(|other| other.name() == "start"))
    {
        return None;
    }
    let evidence = format!("The `Thread` made on line {} is never started.", unit.line(made));
    Some(
        Finding::new(name, "`run()` does not start the thread".to_owned(), evidence)
            .with_fix(name.range(), "start".to_owned()),
    )
}
