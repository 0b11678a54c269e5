//! A field that can be null, and that other methods test, is dereferenced with no test.

use super::result_use::{is_caught, test_of};
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{Value, bare};
use crate::java::{Kind, Node, Role, Unit, Variable, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unguarded-field",
    family: "null-belief",
    title: "A field lacks the null test that it has elsewhere",
    why: "Where the field is null, this throws a `NullPointerException`. Guard it as the other method does.",
    example: [
        "private final StringBuilder journal;\n\nShop(boolean isAudited) {\n    journal = isAudited ? new StringBuilder() : null;\n}\n\nvoid open() {\n    if (journal != null) {\n        journal.append(\"open\");\n    }\n}\n\nvoid sell() {\n    journal.append(\"sell\");\n}",
        "private final StringBuilder journal;\n\nShop(boolean isAudited) {\n    journal = isAudited ? new StringBuilder() : null;\n}\n\nvoid open() {\n    if (journal != null) {\n        journal.append(\"open\");\n    }\n}\n\nvoid sell() {\n    if (journal != null) {\n        journal.append(\"sell\");\n    }\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.6,
    suppressed_by: &["ConstantConditions", "DataFlowIssue", "NullAway"],
    looks_at: &[Kind::Name, Kind::FieldAccess],
    find,
};

/// These test a field because they may run before it is set, or because a generator wrote them.
const DEFENSIVE: [&str; 12] = [
    "close", "destroy", "stop", "shutdown", "dispose", "release", "clean", "cleanup", "cancel", "equals",
    "hashCode", "toString",
];

/// A field with more is the heart of its class, and always there.
const MAX_MENTIONS: usize = 60;

fn find<'t>(unit: &Unit<'t>, value: Node<'t>) -> Option<Finding> {
    if !value.is_dereferenced() {
        return None;
    }
    let field = unit.variable_of(value).filter(|field| field.is_field() && field.initializer().is_none())?;
    let method = value.member().filter(|member| member.kind() == Kind::Method)?;
    let mentions = Some(unit.field_uses(field)).filter(|all| all.len() <= MAX_MENTIONS)?;
    let is_in = |member: Node<'t>, is_wanted: &dyn Fn(Node<'t>) -> bool| {
        mentions.iter().any(|mention| member.contains(*mention) && is_wanted(*mention))
    };
    // Only the first mention in a method is judged, and one that tests it later is `check-after-use`'s kind.
    if is_in(method, &|other| other.index() < value.index() || other.is_written() || test_of(other).is_some())
    {
        return None;
    }
    let mut tests = mentions.iter().filter_map(|mention| Some((test_of(*mention)?, mention.member()?)));
    let testers = Vec::from_iter(tests.clone().map(|(_, member)| member.name()));
    // A test in a method that assigns the field is its lazy initialization, and a method that
    // answers yes or no is there for callers to ask first.
    let (test, guarded) = tests.find(|(_, member)| {
        member
            .child(Role::Type)
            .is_some_and(|result| member.kind() == Kind::Method && result.text() != "boolean")
            && !starts_with_word(member.name(), &DEFENSIVE)
            && !is_in(*member, &Node::is_written)
    })?;
    let reason = why_null(unit, field, &mentions)?;
    if is_caught(value)
        || may_be_guarded(unit, value, method, &testers)
        || unit.value(value)? != Value::Unknown
    {
        return None;
    }
    // A private method may be called only from behind a test.
    let calls_it = |member: Node<'t>| {
        member.descendants().any(|call| call.kind() == Kind::Call && call.name() == method.name())
    };
    // Or it is handed to a scheduler where the field is set.
    let is_handed_on = || {
        let writers = mentions.iter().filter(|mention| mention.is_written()).filter_map(|each| each.member());
        writers.flat_map(Node::leaves).any(|word| word.text() == method.name())
    };
    if method.has_modifier("private")
        && (calls_it(guarded) && unit.line(test) < unit.line(guarded) + 10 || is_handed_on())
    {
        return None;
    }
    let name = quote(field.name.text());
    let evidence =
        format!("{name} {reason}, and {} tests it on line {}.", quote(guarded.name()), unit.line(test));
    Some(Finding::new(value, format!("{name} can be null here"), evidence))
}

/// What shows that the field can be null for as long as the object is in use.
fn why_null<'t>(unit: &Unit<'t>, field: &Variable<'t>, mentions: &[Node<'t>]) -> Option<String> {
    let writes = mentions.iter().filter(|mention| mention.is_written());
    let mut stored = writes.filter_map(|mention| mention.parent()?.child(Role::Right)).map(bare);
    let is_lasting = |value: Node<'t>| {
        // A hidden constructor with no parameters is for serialization or for subclasses.
        let is_usable = |own: Node<'t>| own.has_modifier("public") || own.parameters().next().is_some();
        value.enclosing(&[Kind::Catch]).is_some()
            || field.declaration.has_modifier("final") && value.member().is_some_and(is_usable)
    };
    let is_null = |value: Node<'t>| {
        value.kind() == Kind::Null
            || value.kind() == Kind::Ternary && value.parts().any(|part| part.kind() == Kind::Null)
    };
    if let Some(null) = stored.clone().find(|value| is_null(*value) && is_lasting(*value)) {
        return Some(format!("is set to null on line {}", unit.line(null)));
    }
    let is_nullable = |value: &Node<'t>| {
        value.kind() == Kind::Call
            && field.declaration.has_modifier("final")
            && !unit.null_sources(*value).is_empty()
    };
    stored.find(is_nullable).map(|call| format!("is set from {}, which can return null", quote(call.name())))
}

/// Whether the method has first asked about its object's state, which may stand for the field's.
fn may_be_guarded<'t>(unit: &Unit<'t>, value: Node<'t>, method: Node<'t>, testers: &[&str]) -> bool {
    let before = || method.descendants().take_while(|node| node.index() < value.index());
    let is_own_call = |node: Node<'t>| {
        node.kind() == Kind::Call && node.child(Role::Object).is_none_or(|own| own.kind() == Kind::This)
    };
    let is_state = |node: Node<'t>| {
        is_own_call(node) && node.arguments().next().is_none()
            || node.is_expression()
                && !node.is_constant()
                && unit.variable_of(node).is_some_and(Variable::is_field)
    };
    let conditions = before().filter(|node| node.role() == Role::Condition && !node.contains(value));
    conditions.flat_map(Node::descendants).any(is_state)
        || before().any(|call| is_own_call(call) && testers.contains(&call.name()))
}
