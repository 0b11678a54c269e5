//! A collection that cannot be changed is added to, removed from or sorted.

use super::constants::origin;
use super::operands::{argument, is_static_call};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unmodifiable-change",
    family: "other-pitfall",
    title: "An unmodifiable collection is changed",
    why: "The call throws `UnsupportedOperationException`. Copy the elements into a new collection \
          first.",
    example: [
        "List<String> sizes(String extra) {\n    List<String> all = Arrays.asList(\"S\", \"M\");\n    all.add(extra);\n    return all;\n}",
        "List<String> sizes(String extra) {\n    List<String> all = new ArrayList<>(Arrays.asList(\"S\", \"M\"));\n    all.add(extra);\n    return all;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.95,
    suppressed_by: &["ImmutableModification"],
    looks_at: &[Kind::Call],
    find,
};

const RESIZING: [&str; 12] = [
    "add",
    "addAll",
    "remove",
    "removeAll",
    "removeIf",
    "retainAll",
    "clear",
    "put",
    "putAll",
    "putIfAbsent",
    "computeIfAbsent",
    "merge",
];

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let resizes = RESIZING.contains(&call.name());
    let collection = match call.name() {
        _ if is_static_call(unit, call, "java.util.Collections", &["sort", "reverse", "shuffle"]) => {
            argument(call, 0)?
        }
        name if resizes || matches!(name, "set" | "sort") => call.child(Role::Object)?,
        _ => return None,
    };
    let source = origin(unit, collection);
    let name = source.name();
    let is_of = |class: &str| is_static_call(unit, source, class, &[name]);
    let is_frozen = match name {
        // Its elements can be replaced, but its size is that of the array.
        "asList" => resizes && is_of("java.util.Arrays"),
        "of" | "copyOf" => {
            ["java.util.List", "java.util.Set", "java.util.Map"].into_iter().any(is_of)
                || ["List", "Set", "Map"]
                    .iter()
                    .any(|kind| is_of(&format!("com.google.common.collect.Immutable{kind}")))
        }
        "toList" => {
            source.arguments().next().is_none()
                && unit.is_a(source.child(Role::Object)?, "java.util.stream.Stream")
        }
        _ if name.starts_with("unmodifiable") => is_of("java.util.Collections"),
        _ if name.starts_with("singleton") => resizes && is_of("java.util.Collections"),
        // Removing from an empty collection is allowed, since it does nothing.
        _ => {
            name.starts_with("empty")
                && (call.name().starts_with("add") || call.name().starts_with("put"))
                && is_of("java.util.Collections")
        }
    };
    if !is_frozen {
        return None;
    }
    let evidence = format!("It comes from {} on line {}.", quote(source.text()), unit.line(source));
    Some(Finding::new(
        call,
        format!("{} does not allow `{}`", quote(collection.text()), call.name()),
        evidence,
    ))
}
