//! A field that its getter fills on first use is dereferenced directly, perhaps before that.

use super::result_use::test_of;
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::Value;
use crate::java::{Kind, Node, Role, Unit, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "lazy-field-bypassed",
    family: "unset-field",
    title: "A lazily created field is used without its getter",
    why: "Until something has called the getter, the field is null and this throws a `NullPointerException`.",
    example: [
        "private List<String> orders;\n\npublic List<String> getOrders() {\n    if (orders == null) {\n        orders = new ArrayList<>();\n    }\n    return orders;\n}\n\npublic int count() {\n    return orders.size();\n}",
        "private List<String> orders;\n\npublic List<String> getOrders() {\n    if (orders == null) {\n        orders = new ArrayList<>();\n    }\n    return orders;\n}\n\npublic int count() {\n    return getOrders().size();\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.75,
    suppressed_by: &["ConstantConditions", "DataFlowIssue", "NullAway"],
    looks_at: &[Kind::Name, Kind::FieldAccess],
    find,
};

/// A field with more is the heart of its class, and always there.
const MAX_MENTIONS: usize = 60;

fn find<'t>(unit: &Unit<'t>, value: Node<'t>) -> Option<Finding> {
    if !value.is_dereferenced() {
        return None;
    }
    let field = unit.variable_of(value).filter(|field| {
        field.is_field() && field.initializer().is_none_or(|first| first.kind() == Kind::Null)
    })?;
    // A private method or a callback may run only once the field is there.
    let method = value.member().filter(|member| {
        member.kind() == Kind::Method
            && member.has_modifier("public")
            && member.parent() == field.declaration.parent()
    })?;
    let mentions = Some(unit.field_uses(field)).filter(|all| all.len() <= MAX_MENTIONS)?;
    let getter =
        mentions.iter().filter_map(|mention| mention.member()).find(|member| fills(*member, &mentions))?;
    let is_first = mentions
        .iter()
        .all(|other| !method.contains(*other) || other.index() >= value.index() && test_of(*other).is_none());
    let is_set_at_birth = mentions.iter().any(|other| {
        other.is_written()
            && other.member().is_some_and(|member| member != getter && !member.name().starts_with("set"))
            && other
                .parent()
                .and_then(|store| store.child(Role::Right))
                .is_some_and(|stored| stored.kind() != Kind::Null)
    });
    if !is_first || is_set_at_birth || value.enclosing(&[Kind::Lambda, Kind::Method]) != Some(method) {
        return None;
    }
    // The getter may already have run while the object was set up, as when a window is put together.
    let mut calls = unit
        .tree
        .root()
        .descendants()
        .filter(|call| call.kind() == Kind::Call && call.name() == getter.name());
    let may_run_first = |call: Node<'t>| {
        call.passed_to().is_some()
            || call.member().is_none_or(|caller| {
                caller == method && call.index() < value.index()
                    || caller.kind() != Kind::Method
                    || !caller.has_modifier("public")
                    || starts_with_word(caller.name(), &["init", "start", "setup"])
            })
    };
    if calls.any(may_run_first) || unit.value(value)? != Value::Unknown {
        return None;
    }
    let (name, call) = (quote(field.name.text()), format!("{}()", getter.name()));
    let evidence = format!(
        "{} on line {} creates {name} on first use, and this does not call it.",
        quote(&call),
        unit.line(getter.child(Role::Name)?)
    );
    let finding = Finding::new(value, format!("{name} may not have been created yet"), evidence);
    let is_callable = getter.child_of_kind(Kind::Throws).is_none()
        && (getter.has_modifier("static") || !method.has_modifier("static"))
        && getter.child(Role::Type).map(Node::hash) == field.declaration.child(Role::Type).map(Node::hash);
    Some(if is_callable { finding.with_fix(value.range(), call) } else { finding })
}

/// Whether a public method takes nothing, and tests, assigns and returns the field.
fn fills(member: Node<'_>, mentions: &[Node<'_>]) -> bool {
    let has = |is_wanted: fn(Node<'_>) -> bool| {
        mentions.iter().any(|each| member.contains(*each) && is_wanted(*each))
    };
    member.kind() == Kind::Method
        && member.has_modifier("public")
        && member.parameters().next().is_none()
        && has(|each| each.parent_kind() == Kind::Return)
        && has(|each| each.is_written())
        && has(|each| test_of(each).is_some())
}
