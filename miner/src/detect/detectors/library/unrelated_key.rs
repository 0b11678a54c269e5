//! A collection is searched for a value of a type that it cannot hold.

use super::operands::argument;
use super::unrelated_types::are_unrelated;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unrelated-key",
    family: "equality",
    title: "A collection is searched with a key of another type",
    why: "These methods accept any object, so the call compiles, but it never finds anything.",
    example: [
        "boolean isKnown(Set<Long> ids, int id) {\n    return ids.contains(id);\n}",
        "boolean isKnown(Set<Long> ids, int id) {\n    return ids.contains((long) id);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.93,
    suppressed_by: &["CollectionIncompatibleType", "SuspiciousMethodCalls", "unlikely-arg-type"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    const MAP: &str = "java.util.Map";
    const COLLECTION: &str = "java.util.Collection";
    let containers: &[(&str, usize)] = match call.name() {
        "get" | "getOrDefault" | "containsKey" => &[(MAP, 0)],
        "containsValue" => &[(MAP, 1)],
        "contains" | "indexOf" | "lastIndexOf" => &[(COLLECTION, 0)],
        "remove" => &[(MAP, 0), (COLLECTION, 0)],
        _ => return None,
    };
    let (receiver, key) = (call.child(Role::Object)?, argument(call, 0)?);
    let container = unit.type_of(receiver)?;
    let held = containers.iter().find_map(|(name, position)| {
        unit.as_supertype(&container, name)?.arguments.get(*position).cloned()
    })?;
    let given = unit.type_of(key)?;
    // `Set.of(array)` holds the array's elements.
    if held.dimensions > 0 {
        return None;
    }
    // `List.remove(int)` takes a position, and a subclass may add overloads.
    if !are_unrelated(unit, &held, &given) || !unit.callee(call)?.parameter(0)?.is("java.lang.Object") {
        return None;
    }
    let title = format!(
        "{} never finds {}",
        quote(&format!("{}.{}", receiver.text(), call.name())),
        quote(key.text())
    );
    let evidence =
        format!("The `{}` is searched for a value of type `{}`.", container.to_source(), given.to_source());
    let finding = Finding::new(key, title, evidence);
    // A search that starts to succeed is what was meant, and an `int` widens without loss.
    let widens = held.is("java.lang.Long")
        && given.is("int")
        && matches!(key.kind(), Kind::Name | Kind::Call | Kind::Integer);
    Some(if widens { finding.with_fix(key.range(), format!("(long) {}", key.text())) } else { finding })
}
