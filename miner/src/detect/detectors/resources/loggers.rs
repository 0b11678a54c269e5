//! What a logging call does with an exception.

use crate::java::{Node, Role, Unit};

/// Loggers whose message can be any object, and is printed as text.
const OF_OBJECTS: [&str; 4] = [
    "org.apache.logging.log4j.Logger",
    "org.apache.log4j.Logger",
    "org.apache.commons.logging.Log",
    "org.jboss.logging.Logger",
];

pub(super) fn logs_objects<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    call.child(Role::Object).is_some_and(|logger| OF_OBJECTS.iter().any(|class| unit.is_a(logger, class)))
}

/// Whether one more argument, an exception, is sure to be printed with its stack trace.
pub(super) fn has_room_for_exception<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    let (Some(logger), Some(message)) = (call.child(Role::Object), call.arguments().next()) else {
        return false;
    };
    // A shaded copy keeps the end of the package's name.
    let is_slf4j = unit.type_of(logger).is_some_and(|class| class.name.ends_with("slf4j.Logger"));
    let has_placeholders =
        is_slf4j || unit.is_a(logger, "org.slf4j.Logger") || unit.is_a(logger, OF_OBJECTS[0]);
    let values = call.arguments().count() - 1;
    unit.is_a(message, "java.lang.String")
        && message.text().matches("{}").count() == values
        && (has_placeholders || values == 0 && logs_objects(unit, call))
        && call.arguments().all(|value| unit.type_of(value).is_none_or(|held| held.dimensions == 0))
}
