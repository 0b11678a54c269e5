//! A stream, a cursor or deferred work that is returned from the `try` that closes its source.

use super::calls::surroundings;
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{bare, holder, is_closeable};
use crate::java::{Kind, Node, Role, Unit, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "outlives-resource",
    family: "leak",
    title: "A result is used after its resource is closed",
    why: "The `try` closes the resource on the way out, so reading the result fails or gives only a part. Read it inside the block, or leave the closing to the caller.",
    example: [
        "Stream<String> names(Path file) throws IOException {\n    try (Stream<String> lines = Files.lines(file)) {\n        return lines.map(String::trim);\n    }\n}",
        "List<String> names(Path file) throws IOException {\n    try (Stream<String> lines = Files.lines(file)) {\n        return lines.map(String::trim).toList();\n    }\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::Resource],
    find,
};

/// Calls whose result still reads from their receiver.
const LAZY: [&str; 28] = [
    "filter",
    "map",
    "flatMap",
    "mapToObj",
    "sorted",
    "distinct",
    "limit",
    "skip",
    "peek",
    "lines",
    "stream",
    "iterator",
    "entries",
    "execute",
    "executeQuery",
    "getResultSet",
    "createStatement",
    "prepareStatement",
    "getEntity",
    "getContent",
    "getInputStream",
    "getBinaryStream",
    "getChannel",
    "getObjectContent",
    "body",
    "byteStream",
    "charStream",
    "findAll",
];

/// Types whose values are read later. What else those calls give may be complete.
const READ_LATER: [&str; 7] = [
    "java.io.InputStream",
    "java.io.Reader",
    "java.util.stream.BaseStream",
    "java.util.Iterator",
    "java.util.Enumeration",
    "java.sql.ResultSet",
    "java.sql.Statement",
];

/// A value is followed through no more calls and variables than this.
const MAX_VALUES: usize = 64;

fn find<'t>(unit: &Unit<'t>, resource: Node<'t>) -> Option<Finding> {
    let (name, attempt) = (resource.child(Role::Name)?, resource.enclosing(&[Kind::Try])?);
    // Closing these does nothing.
    if ["ByteArray", "StringWriter"].iter().any(|class| resource.text().contains(class)) {
        return None;
    }
    let is_stream = unit.is_a(name, "java.io.InputStream") || unit.is_a(name, "java.io.Reader");
    let mut values = unit.uses(unit.variable(name)?);
    let mut next = 0;
    while let Some(&value) = values.get(next).filter(|_| next < MAX_VALUES) {
        next += 1;
        if let Some(exit) = value.parent().filter(|outer| outer.kind() == Kind::Return) {
            let is_own =
                surroundings(name).last().is_some_and(|body| surroundings(exit).last() == Some(body));
            let held = unit.type_of(value).or_else(|| unit.expected_type(value));
            let is_lazy = held.is_some_and(|held| {
                READ_LATER.iter().any(|class| unit.as_supertype(&held, class).is_some())
                    || is_deferred(&held.name)
            });
            if is_own && is_lazy {
                let evidence = format!(
                    "It reads from `{}`, which the `try` on line {} has closed by the time that the caller gets it.",
                    name.text(),
                    unit.line(attempt)
                );
                // The last place inside the block is where a fix would read it.
                let at = values[..next]
                    .iter()
                    .rfind(|each| attempt.contains(**each))
                    .map_or(value, |each| bare(*each));
                return Some(Finding::new(
                    at,
                    format!("{} outlives its resource", quote(value.text())),
                    evidence,
                ));
            }
        } else if let Some(variable) = holder(unit, value) {
            let places = unit.uses(&variable);
            // A variable that is given something else afterwards may hold a copy by then.
            let later =
                Vec::from_iter(places.into_iter().filter(|place| place.index() >= value.indices().end));
            if value.parent_kind() != Kind::Resource && !later.iter().any(|place| place.is_written()) {
                values.extend(later);
            }
        } else if let Some(call) = value.receiver_of().filter(|call| LAZY.contains(&call.name())) {
            values.push(call);
        } else if let Some(call) = value.passed_to() {
            let wraps = call.kind() == Kind::New
                && is_closeable(unit, call)
                && unit.type_of(call)?.name.starts_with("java.");
            let defers = is_stream && unit.type_of(call).is_some_and(|held| is_deferred(&held.name));
            values.extend((wraps || defers).then_some(call));
        }
    }
    None
}

/// Reactor's publishers do nothing until someone subscribes.
fn is_deferred(class: &str) -> bool {
    matches!(simple_name(class), "Mono" | "Flux")
}
