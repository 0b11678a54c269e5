//! A class starts several of its parts, and stops all of them but one.

use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, Variable};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unstopped-part",
    family: "missed-sibling",
    title: "One part is started and never stopped",
    why: "Its threads and connections outlive their owner.",
    example: [
        "interface Part {\n    void start();\n    void stop();\n}\n\nPart till;\nPart door;\nPart alarm;\n\nvoid start() {\n    till.start();\n    door.start();\n    alarm.start();\n}\n\nvoid stop() {\n    till.stop();\n    door.stop();\n}",
        "interface Part {\n    void start();\n    void stop();\n}\n\nPart till;\nPart door;\nPart alarm;\n\nvoid start() {\n    till.start();\n    door.start();\n    alarm.start();\n}\n\nvoid stop() {\n    till.stop();\n    door.stop();\n    alarm.stop();\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Leak,
    confidence: 0.75,
    suppressed_by: &[],
    looks_at: &[Kind::Method],
    find,
};

const STOPPING: [&str; 4] = ["stop", "shutdown", "close", "destroy"];

/// This many stopped parts show that the class means to stop what it starts.
const MIN_STOPPED: usize = 2;

fn find<'t>(unit: &Unit<'t>, method: Node<'t>) -> Option<Finding> {
    let body = method.child(Role::Body).filter(|_| method.name() == "start")?;
    let started = body
        .descendants()
        .filter(|call| call.kind() == Kind::Call && call.name() == "start")
        .filter_map(|call| {
            let object = call.child(Role::Object)?;
            Some((object, unit.variable_of(object).filter(|each| each.is_field())?))
        });
    let is_stopped = |field: &Variable<'t>| {
        let mut members =
            unit.field_uses(field).into_iter().flat_map(|each| [each.receiver_of(), each.member()]).flatten();
        members.any(|each| STOPPING.iter().any(|word| each.name().to_ascii_lowercase().contains(word)))
    };
    let (stopped, left): (Vec<_>, Vec<_>) = started.partition(|(_, field)| is_stopped(field));
    let [(object, field)] = left[..] else { return None };
    // A thread mostly ends by a flag, and its `stop` is not to be used.
    let own =
        unit.type_of(object).filter(|own| stopped.len() >= MIN_STOPPED && !own.name.starts_with("java."))?;
    let offered = STOPPING.iter().find(|name| unit.has_member(&own, name) == Some(true))?;
    // A part that was handed in, or is handed on, may be stopped by its other owner.
    let is_shared = |each: Node<'t>| {
        let given = each.parent().filter(|_| each.is_written()).and_then(|store| store.child(Role::Right));
        each.passed_to().is_some() || given.is_some_and(|value| value.kind() != Kind::New)
    };
    if unit.is_a(object, "java.lang.Thread") || unit.field_uses(field).into_iter().any(is_shared) {
        return None;
    }
    Some(Finding::new(
        object,
        format!("`{}` is started and never stopped", field.name.text()),
        format!(
            "The class stops the other parts that it starts here, such as `{}`, but never calls this one's `{offered}`.",
            stopped[0].1.name.text()
        ),
    ))
}
