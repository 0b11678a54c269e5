//! The `Object[]` that `toArray()` returns is cast to an array of another type.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "array-downcast",
    family: "other-pitfall",
    title: "The result of `toArray()` is cast to a narrower array",
    why: "The cast throws `ClassCastException`, whatever the elements are. Pass `toArray` an array of the \
          wanted type.",
    example: [
        "String[] all(Set<String> names) {\n    return (String[]) names.toArray();\n}",
        "String[] all(Set<String> names) {\n    return names.toArray(new String[0]);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.97,
    suppressed_by: &["ClassCastExceptionWithToArray"],
    looks_at: &[Kind::Cast],
    find,
};

fn find<'t>(unit: &Unit<'t>, cast: Node<'t>) -> Option<Finding> {
    let call = cast.child(Role::Value)?.without_parentheses();
    if call.name() != "toArray" || call.arguments().next().is_some() {
        return None;
    }
    let (source, written) = (call.child(Role::Object)?, cast.child(Role::Type)?);
    // A type variable is unknown, and its cast is erased.
    let element =
        unit.written_type(written).element()?.known().filter(|each| !each.is("java.lang.Object"))?;
    let is_collection = unit.is_a(source, "java.util.Collection");
    if !is_collection && !unit.is_a(source, "java.util.stream.Stream") {
        return None;
    }
    let title = format!("The cast to `{}` always fails", written.text());
    let finding = Finding::new(cast, title, format!("{} returns an `Object[]`.", quote(call.text())));
    // The cast stays, since a raw collection returns `Object[]` even then.
    let can_create = is_collection && element.dimensions == 0 && !written.text().contains('<');
    let fixed = format!("{}.toArray(new {})", source.text(), written.text().replace("[]", "[0]"));
    Some(if can_create && written.text().ends_with("[]") {
        finding.with_fix(call.range(), fixed)
    } else {
        finding
    })
}
