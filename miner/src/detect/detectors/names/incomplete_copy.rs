//! A constructor or a copying method takes over nearly all the fields of an object, and leaves one out.

use rustc_hash::FxHashSet;

use super::shapes::{declared_fields, has_lombok};
use super::spelling::{accessed_name, key_of, property_words};
use crate::detect::repair::end_with_comment;
use crate::detect::{Detector, Finding, quote};
use crate::java::pattern::rewrite::layout::indentation;
use crate::java::{Kind, Node, Role, Type, Unit, Variable};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "incomplete-copy",
    family: "missed-field",
    title: "A copy leaves out a field",
    why: "The copy silently has the default in its place. This happens when a field is added later.",
    example: [
        "String name;\nString street;\nString town;\nString country;\n\nShop(Shop other) {\n    name = other.name;\n    street = other.street;\n    town = other.town;\n}",
        "String name;\nString street;\nString town;\nString country;\n\nShop(Shop other) {\n    name = other.name;\n    street = other.street;\n    town = other.town;\n    country = other.country;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.7,
    suppressed_by: &[],
    looks_at: &[Kind::Constructor, Kind::Method],
    find,
};

/// With fewer copied fields for each missing one, the code picks what it needs.
const COPIED_PER_MISSING: usize = 3;

/// A copy has its own identity, age and working state.
const OWN_STATE: [&str; 14] = [
    "create",
    "created",
    "update",
    "updated",
    "modified",
    "cache",
    "cached",
    "hash",
    "lock",
    "listeners",
    "sender",
    "client",
    "executor",
    "logger",
];

fn find<'t>(unit: &Unit<'t>, member: Node<'t>) -> Option<Finding> {
    let is_constructor = member.kind() == Kind::Constructor;
    if !is_constructor
        && member.name() != "newInstance"
        && !property_words(member.name())
            .iter()
            .any(|word| matches!(word.as_str(), "copy" | "clone" | "duplicate"))
    {
        return None;
    }
    // Its name or a comment says that it leaves things out.
    let text = member.text().to_lowercase();
    if member.name().contains("Without") || ["not cop", "n't cop"].iter().any(|words| text.contains(words)) {
        return None;
    }
    let (body, class) = (member.child(Role::Body)?, member.enclosing(&[Kind::ClassBody])?);
    let copies = Vec::from_iter(body.descendants().filter_map(copied_value));
    let origin = |value: Node<'t>| value.child(Role::Object).filter(|object| object.kind() != Kind::This);
    let source = origin(*copies.get(copies.len() / 2)?);
    let copied =
        copies.iter().filter(|value| origin(**value).map(Node::hash) == source.map(Node::hash)).count();
    if copied < COPIED_PER_MISSING || is_constructor && source.is_none() || copies_elsewhere(body, source) {
        return None;
    }
    let own = unit.enclosing_types(member).into_iter().next()?;
    let from = source.map_or(Some(own.clone()), |source| unit.type_of(source))?;
    // A method may copy objects of any class, and only this one's fields are in view.
    if !is_constructor && (from.name != own.name || member.child(Role::Type)?.text() == "void") {
        return None;
    }
    let named = FxHashSet::from_iter(
        member.leaves().filter(|leaf| leaf.kind() == Kind::Name).map(|leaf| key_of(leaf.text())),
    );
    let is_offered = |name: &str| from.name == own.name || has_getter(unit, &from, name);
    // A superclass that is given the original copies its own properties, though this class declares them again.
    let parent = body
        .child_of_kind(Kind::ConstructorCall)
        .filter(|call| call.arguments().any(|each| Some(each.hash()) == source.map(Node::hash)));
    let parent = parent.and_then(|call| unit.type_of(call.child_of_kind(Kind::Super)?));
    let is_inherited = |name: &str| parent.as_ref().is_some_and(|parent| has_getter(unit, parent, name));
    let missing = Vec::from_iter(declared_fields(unit, class).filter(|field| {
        let name = field.name.text();
        is_data(field)
            && !is_derived(unit, field)
            && !named.contains(&key_of(name))
            && is_offered(name)
            && !is_inherited(name)
    }));
    if missing.is_empty() || missing.len() * COPIED_PER_MISSING > copied {
        return None;
    }
    let names = Vec::from_iter(missing.iter().map(|field| quote(field.name.text())));
    let finding = Finding::new(
        member.child(Role::Name)?,
        format!("The copy leaves out {}", names[0]),
        format!(
            "It takes {copied} fields from {}, but not {}.",
            quote(source.map_or("this", Node::text)),
            names.join(" or ")
        ),
    );
    let is_certain =
        is_constructor && from.name == own.name && missing.iter().all(|field| is_setting(unit, field));
    Some(match source.filter(|_| is_certain).and_then(|source| completed(&copies, source, &missing)) {
        // The comment goes where the lines are added.
        Some((last, text)) => Finding { range: last.range(), ..finding }
            .with_fix(last.range().start..end_with_comment(last), text),
        None => finding,
    })
}

fn has_getter(unit: &Unit<'_>, class: &Type, field: &str) -> bool {
    let (first, rest) = field.split_at(field.ceil_char_boundary(1));
    let has = |prefix: &&str| unit.has_member(class, &format!("{prefix}{}{rest}", first.to_uppercase()));
    ["get", "is"].iter().any(|prefix| has(prefix) == Some(true))
}

/// Whether a field is a value that callers set, and that two objects can share.
fn is_setting<'t>(unit: &Unit<'t>, field: &Variable<'t>) -> bool {
    let is_value = unit.variable_type(field).is_some_and(|held| {
        held.unboxed().is_primitive()
            || held.is("java.lang.String")
            || held.dimensions == 0
                && (held.name.starts_with("java.time.")
                    || unit.as_supertype(&held, "java.lang.Enum").is_some())
    });
    let Some(class) = field.declaration.parent() else { return false };
    let is_setter = |member: Node<'t>| {
        member.name().starts_with("set") && key_of(member.name()) == key_of(field.name.text())
    };
    is_value && (class.parts().any(is_setter) || has_lombok(field, "Setter"))
}

/// The last plain statement that copies a field, and the same with the missing ones after it.
fn completed<'t>(
    copies: &[Node<'t>],
    source: Node<'t>,
    missing: &[&Variable<'t>],
) -> Option<(Node<'t>, String)> {
    let mut statements = copies.iter().filter_map(|value| value.enclosing(&[Kind::ExpressionStatement]));
    let last =
        statements.rfind(|each| each.parent().is_some_and(|body| body.parent_kind() == Kind::Constructor))?;
    let margin = indentation(last.source(), last.range().start);
    let target = if last.text().starts_with("this.") { "this." } else { "" };
    let lines = missing.iter().map(|field| {
        let name = field.name.text();
        format!("\n{margin}{target}{name} = {}.{name};", source.text())
    });
    let kept = &last.source()[last.range().start..end_with_comment(last)];
    (source.kind() == Kind::Name).then(|| (last, kept.to_owned() + &lines.collect::<String>()))
}

/// The value in `a = x.a` or `setA(x.getA())`.
fn copied_value(node: Node<'_>) -> Option<Node<'_>> {
    let (target, value) = match node.kind() {
        Kind::Assignment => (accessed_name(node.child(Role::Left)?)?, node.child(Role::Right)?),
        Kind::Call if node.name().starts_with("set") => (node.name(), node.arguments().next()?),
        _ => return None,
    };
    (key_of(accessed_name(value)?) == key_of(target)).then_some(value)
}

/// `super.clone()` copies every field, and so may a method that is given the whole object.
fn copies_elsewhere(body: Node<'_>, source: Option<Node<'_>>) -> bool {
    body.descendants().any(|node| match node.kind() {
        Kind::Super => node.receiver_of().is_some(),
        Kind::This if node.parent_kind() == Kind::ConstructorCall => true,
        _ => {
            source.map_or(node.kind() == Kind::This, |source| source.hash() == node.hash())
                && node.passed_to().is_some_and(|call| call.kind().is_invocation())
        }
    })
}

/// A field that other methods than its setter assign is computed from the rest, or is working state.
fn is_derived<'t>(unit: &Unit<'t>, field: &Variable<'t>) -> bool {
    let mut writers = unit
        .field_uses(field)
        .into_iter()
        .filter(|each| each.is_written() && unit.variable_of(*each).is_some())
        .filter_map(Node::member);
    writers.any(|writer| writer.kind() == Kind::Method && key_of(writer.name()) != key_of(field.name.text()))
}

fn is_data(field: &Variable<'_>) -> bool {
    let name = field.name.text();
    // A table that each object starts with is a cache, which it fills for itself.
    let is_table = field.initializer().is_some_and(|made| {
        made.kind() == Kind::NewArray
            || made.text().starts_with('{')
            || made.callee_name().starts_with("Concurrent")
    });
    name != "id"
        && !is_table
        && !["static", "final", "transient", "volatile"]
            .iter()
            .any(|word| field.declaration.has_modifier(word))
        && !property_words(name).iter().any(|word| OWN_STATE.contains(&word.as_str()))
}
