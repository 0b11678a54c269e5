//! A class has a method that shuts it down, and that leaves out a part which the class made or started.

use super::shapes::declared_fields;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, Variable};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unstopped-part",
    family: "missed-sibling",
    title: "One part is started and never stopped",
    why: "Its threads and connections outlive their owner.",
    example: [
        "static class Part {\n    void start() {}\n    void stop() {}\n}\n\nfinal Part till = new Part();\nfinal Part door = new Part();\nfinal Part alarm = new Part();\n\nvoid start() {\n    till.start();\n    door.start();\n    alarm.start();\n}\n\nvoid stop() {\n    till.stop();\n    door.stop();\n}",
        "static class Part {\n    void start() {}\n    void stop() {}\n}\n\nfinal Part till = new Part();\nfinal Part door = new Part();\nfinal Part alarm = new Part();\n\nvoid start() {\n    till.start();\n    door.start();\n    alarm.start();\n}\n\nvoid stop() {\n    till.stop();\n    door.stop();\n    alarm.stop();\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Leak,
    confidence: 0.75,
    suppressed_by: &[],
    looks_at: &[Kind::Method],
    find,
};

const STARTING: [&str; 3] = ["start", "init", "initialize"];
const STOPPING: [&str; 4] = ["stop", "shutdown", "close", "destroy"];

/// This many stopped parts show that the class means to stop all that it makes.
const MIN_STOPPED: usize = 2;

fn find<'t>(unit: &Unit<'t>, method: Node<'t>) -> Option<Finding> {
    let body = method.child(Role::Body).filter(|_| STOPPING.contains(&method.name()))?;
    let is_stopping =
        |node: Node<'t>| STOPPING.iter().any(|word| node.name().to_ascii_lowercase().contains(word));
    let last = body.descendants().filter(|call| call.kind() == Kind::Call && is_stopping(*call)).last()?;
    let is_stopped = |field: &&Variable<'t>| {
        unit.field_uses(field)
            .into_iter()
            .flat_map(|each| [each.receiver_of(), each.member()])
            .flatten()
            .any(is_stopping)
    };
    let fields = declared_fields(unit, method.enclosing(&[Kind::ClassBody])?);
    let (stopped, left): (Vec<_>, Vec<_>) =
        fields.filter(|field| !field.declaration.has_modifier("static")).partition(is_stopped);
    let is_part = |field: &&&Variable<'t>| {
        unit.field_uses(field).into_iter().filter_map(Node::receiver_of).any(is_stopping)
    };
    let stops_others = stopped.iter().filter(is_part).count() >= MIN_STOPPED;
    let (field, origin, verb, offered) = left.into_iter().find_map(|field| {
        let uses = unit.field_uses(field);
        let stores =
            uses.iter().filter(|each| each.is_written()).filter_map(|each| each.parent()?.child(Role::Right));
        // A part that was handed in, or is handed on, may be stopped by its other owner.
        let made = field.initializer().into_iter().chain(stores).find(|value| value.kind() == Kind::New)?;
        let call_of =
            |name: &str| uses.iter().filter_map(|each| each.receiver_of()).find(|call| call.name() == name);
        let start = call_of("start");
        let is_got = || method.source().contains(&format!("return {};", field.name.text()));
        if uses.iter().any(|each| each.passed_to().is_some())
            || start.is_none() && (!stops_others || is_got())
        {
            return None;
        }
        // A thread mostly ends by a flag, and its `stop` is not to be used.
        let own = unit
            .type_of(made)
            .filter(|own| !own.name.starts_with("java.") && !unit.is_a(made, "java.lang.Thread"))?;
        // What has to be started, and is not, has nothing to stop.
        if STARTING.into_iter().find_map(call_of).is_none()
            && STARTING.iter().any(|name| unit.has_member(&own, name) == Some(true))
        {
            return None;
        }
        let offered = STOPPING.iter().find(|name| unit.has_member(&own, name) == Some(true))?;
        Some((field, start.unwrap_or(made), if start.is_some() { "starts" } else { "creates" }, offered))
    })?;
    let finding = Finding::new(
        last.child(Role::Name)?,
        format!("`{}` leaves out `{}`", method.name(), field.name.text()),
        format!("Line {} {verb} it, and the class never calls its `{offered}`.", unit.line(origin)),
    );
    Some(Finding { cause: Some(field.name.range().start), ..finding })
}
