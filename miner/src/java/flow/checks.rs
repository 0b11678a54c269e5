//! Whether a result is tested before the use that needs the test.

use super::{Care, Status, carrier, holder, is_assigned, later_uses};
use crate::java::{Kind, Node, Role, Unit, is_assertion};

pub(super) fn status<'t>(unit: &Unit<'t>, origin: Node<'t>, care: Care) -> Status<'t> {
    let value = carrier(origin);
    if is_check(value, care) {
        return Status::Taken;
    }
    if is_risky_use(unit, value, care) {
        // The same call may have been made before, just to test it.
        let mut earlier = earlier_nodes(origin).filter(|node| node.hash() == origin.hash());
        return match earlier.any(|twin| matches!(status(unit, twin, care), Status::Taken)) {
            true => Status::Taken,
            false => neglected(origin, value, care),
        };
    }
    let Some(variable) = holder(unit, origin) else { return Status::Unneeded };
    if value.parent().is_some_and(|assignment| is_check(carrier(assignment), care)) {
        return Status::Taken;
    }
    for place in later_uses(unit, &variable, origin) {
        if is_assigned(place) {
            break;
        }
        if is_check(carrier(place), care) {
            return Status::Taken;
        }
        if is_risky_use(unit, carrier(place), care) {
            let twin_checked = earlier_nodes(origin)
                .any(|twin| twin.hash() == origin.hash() && is_check(carrier(twin), care));
            return if twin_checked { Status::Taken } else { neglected(origin, place, care) };
        }
    }
    Status::Unneeded
}

fn neglected<'t>(origin: Node<'t>, at: Node<'t>, care: Care) -> Status<'t> {
    let handlers = at.ancestors().filter(|outer| outer.kind() == Kind::Try).flat_map(Node::parts);
    let mut caught =
        handlers.filter_map(|clause| clause.child_of_kind(Kind::CatchParameter)).flat_map(Node::leaves);
    let expected = match care {
        Care::NotNull => "NullPointerException",
        Care::Present => "NoSuchElementException",
        _ => "IndexOutOfBoundsException",
    };
    if caught.any(|name| name.text().ends_with(expected)) {
        return Status::Taken;
    }
    let subjects: Vec<u64> = origin
        .child(Role::Object)
        .into_iter()
        .filter(|object| !names_a_class(*object))
        .map(Node::hash)
        .collect();
    let keys: Vec<u64> = origin
        .arguments()
        .filter(|key| !key.kind().is_literal() || key.kind() == Kind::String)
        .map(Node::hash)
        .collect();
    let mut asked: Vec<&str> = earlier_nodes(at)
        .filter(|call| call.kind() == Kind::Call && *call != origin && call.hash() != origin.hash())
        .filter(|&call| {
            let same_subject = call
                .child(Role::Object)
                .into_iter()
                .chain(call.arguments())
                .any(|part| subjects.contains(&part.hash()));
            let same_key = call.arguments().any(|argument| keys.contains(&argument.hash()));
            let lists_keys = call.name().ends_with("keySet") || call.name().ends_with("Names");
            same_subject && (same_key || lists_keys || is_in_test(call))
                || subjects.is_empty() && same_key && is_in_test(call)
        })
        .map(Node::name)
        .collect();
    asked.sort_unstable();
    asked.dedup();
    Status::Neglected { at, asked }
}

fn names_a_class(object: Node<'_>) -> bool {
    object.kind() == Kind::Name
        && object.text().starts_with(char::is_uppercase)
        && !crate::java::is_constant_name(object.text())
}

/// The nodes of the same member that end before `node` starts.
fn earlier_nodes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all = node.member().into_iter().flat_map(Node::descendants);
    all.take_while(move |other| other.index() < node.index()).filter(move |other| !other.contains(node))
}

/// Whether an expression is looked at in a condition or an assertion before `place`.
pub(crate) fn is_tested_before(expression: Node<'_>, place: Node<'_>) -> bool {
    earlier_nodes(place)
        .any(|node| node.hash() == expression.hash() && node.is_expression() && is_in_test(node))
}

/// Part of a condition, a boolean expression or an assertion.
fn is_in_test(node: Node<'_>) -> bool {
    for inner in std::iter::once(node).chain(node.ancestors()) {
        let is_boolean =
            matches!(inner.operator(), "&&" | "||" | "!" | "==" | "!=" | "<" | ">" | "<=" | ">=");
        if inner.role() == Role::Condition
            || inner.kind() == Kind::Assert
            || is_boolean
            || is_checking_call(inner)
        {
            return true;
        }
        if inner.kind().is_statement() || inner.kind() == Kind::Lambda {
            break;
        }
    }
    false
}

fn is_checking_call(call: Node<'_>) -> bool {
    const VERBS: [&str; 7] = ["require", "check", "verify", "validate", "ensure", "ofNullable", "notNull"];
    call.kind() == Kind::Call
        && (VERBS.iter().any(|verb| call.name().starts_with(verb)) || is_assertion(call))
}

fn is_check(value: Node<'_>, care: Care) -> bool {
    let Some(parent) = value.parent() else { return false };
    if let Some(call) = value.passed_to() {
        // A helper in a condition, such as `isEmpty(value)`, is taken to do its job.
        let tests = ["is", "has", "not", "non"].iter().any(|verb| call.name().starts_with(verb));
        return is_checking_call(call)
            || care != Care::Found && (tests || call.name() == "equals" && is_in_test(call));
    }
    let member = if value.role() == Role::Object { parent.name() } else { "" };
    match care {
        Care::NotNull => parent.kind() == Kind::InstanceOf || matches!(parent.operator(), "==" | "!="),
        Care::LongEnough => matches!(member, "length" | "size" | "isEmpty"),
        Care::Found => matches!(parent.operator(), "==" | "!=" | "<" | ">" | "<=" | ">="),
        Care::Present => matches!(member, "isPresent" | "isEmpty"),
        Care::Closed => false,
    }
}

fn is_risky_use<'t>(unit: &Unit<'t>, value: Node<'t>, care: Care) -> bool {
    let Some(parent) = value.parent() else { return false };
    let called = value.receiver_of().map_or("", Node::name);
    match care {
        Care::NotNull => {
            let unboxed = || {
                value.parent_kind() != Kind::Arguments
                    && unit.expected_type(value).is_some_and(|expected| expected.is_primitive())
                    && unit.type_of(value).is_some_and(|actual| !actual.is_primitive())
            };
            value.role() == Role::Object
                || parent.kind() == Kind::ForEach && value.role() == Role::Value
                || unboxed()
        }
        Care::LongEnough => {
            let position = match called {
                "get" | "charAt" => parent.arguments().next(),
                _ => parent.child(Role::Index).filter(|_| value.role() == Role::Object),
            };
            // `split` gives at least one part for any text but a row of separators.
            let first_is_safe =
                unit.type_of(value).is_some_and(|parts| parts.to_string() == "java.lang.String[]");
            position.is_some_and(|position| {
                position.kind() == Kind::Integer && !(first_is_safe && position.text() == "0")
            })
        }
        Care::Found => {
            value.role() == Role::Index
                || value.passed_to().is_some_and(|call| matches!(call.name(), "substring" | "charAt" | "get"))
        }
        Care::Present => {
            called == "get" && unit.type_of(value).is_some_and(|held| held.name.contains("Optional"))
        }
        Care::Closed => false,
    }
}
