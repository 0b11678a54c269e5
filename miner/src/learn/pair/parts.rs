//! Sorts the parts of an edit: what is carried over, what is a variable, and what names a class.

use rustc_hash::FxHashSet;

use super::Filler;
use crate::java::{Kind, Meaning, Node, Role, Unit, is_constant_name};
use crate::model::{SkipReason, is_hole};

/// The hashes of the defect's parts that the patch repeats. A part stays open when something
/// inside it is also used on its own, as `sb` is in `sb.deleteCharAt(sb.length() - 1)`.
pub(super) fn carried(before: &[Node<'_>], after: &[Node<'_>]) -> FxHashSet<u64> {
    fn outermost<'t>(node: Node<'t>, carried: &FxHashSet<u64>, found: &mut Vec<Node<'t>>) {
        match node.is_expression() && (carried.contains(&node.hash()) || node.kind() == Kind::Name) {
            true => found.push(node),
            false => node.children().for_each(|child| outermost(child, carried, found)),
        }
    }
    let in_patch: FxHashSet<u64> = after.iter().flat_map(|root| root.descendants()).map(Node::hash).collect();
    let inner = before.iter().flat_map(|root| root.descendants().skip(1));
    let mut carried: FxHashSet<u64> = (inner.filter(|node| node.parent_kind() != Kind::ExpressionStatement))
        .map(Node::hash)
        .filter(|hash| in_patch.contains(hash))
        .collect();
    let declared = before
        .iter()
        .flat_map(|root| root.leaves())
        .filter(|name| name.role() == Role::Name && name.parent_kind() == Kind::Declarator);
    let mut separate: FxHashSet<u64> = declared.map(Node::hash).collect();
    loop {
        let mut parts = Vec::new();
        before.iter().chain(after).for_each(|&root| outermost(root, &carried, &mut parts));
        let is_class =
            |part: &&Node<'_>| part.kind() == Kind::Name && part.text().starts_with(char::is_uppercase);
        separate.extend(
            parts
                .iter()
                .filter(|part| {
                    !part.kind().is_literal()
                        && part.kind() != Kind::This
                        && !is_class(part)
                        && !is_caught(**part)
                })
                .map(|part| part.hash()),
        );
        let is_entangled = |part: &&Node<'_>| {
            part.descendants().skip(1).any(|inner| inner.is_expression() && separate.contains(&inner.hash()))
        };
        let Some(entangled) = parts.iter().find(is_entangled) else { return carried };
        carried.remove(&entangled.hash());
    }
}

/// A message that quotes the caught exception is still just a message.
pub(super) fn is_caught(name: Node<'_>) -> bool {
    let catches = name.ancestors().filter(|outer| outer.kind() == Kind::Catch);
    let mut parameters = catches.filter_map(|catch| catch.child_of_kind(Kind::CatchParameter));
    parameters.any(|parameter| parameter.name() == name.text())
}

pub(super) fn can_be_carried<'t>(unit: &Unit<'t>, node: Node<'t>) -> bool {
    match node.kind() {
        Kind::TypeArguments => true,
        Kind::Null => false,
        Kind::This => node.role() != Role::Object,
        kind if kind.is_type() => matches!(
            node.parent_kind(),
            Kind::Local | Kind::Cast | Kind::NewArray | Kind::ForEach | Kind::ClassLiteral
        ),
        _ => {
            node.is_expression()
                && unit.class_of_qualifier(node).is_none()
                && !is_package(node)
                && !is_unknown_class(unit, node)
        }
    }
}

/// The type arguments of a `new`.
pub(super) fn is_created_with(node: Node<'_>) -> bool {
    node.kind() == Kind::TypeArguments
        && node.parent().is_some_and(|generic| generic.parent_kind() == Kind::New)
}

/// The start of a qualified name such as `java.util.Map`.
fn is_package(node: Node<'_>) -> bool {
    let longer = std::iter::successors(Some(node), |part| {
        part.parent().filter(|outer| outer.kind() == Kind::FieldAccess)
    });
    node.leaves().all(|leaf| {
        !leaf.text().starts_with(char::is_uppercase) && leaf.kind() != Kind::This && leaf.text() != "("
    }) && longer
        .skip(1)
        .any(|part| part.name().starts_with(char::is_uppercase) && !is_constant_name(part.name()))
}

fn is_unknown_class<'t>(unit: &Unit<'t>, node: Node<'t>) -> bool {
    node.kind() == Kind::Name
        && node.text().starts_with(char::is_uppercase)
        && !is_constant_name(node.text())
        && unit.variable(node).is_none()
}

/// A local variable, a parameter, or a field that is not a constant.
pub(super) fn is_variable<'t>(unit: &Unit<'t>, node: Node<'t>) -> bool {
    match node.kind() {
        Kind::Name if node.is_expression() => {
            !node.text().starts_with(char::is_uppercase) && !is_package(node)
        }
        Kind::Name => unit.variable(node).is_some_and(|variable| variable.name == node),
        Kind::FieldAccess => node.child(Role::Object).is_some_and(|object| object.kind() == Kind::This),
        Kind::This => node.role() != Role::Object,
        _ => false,
    }
}

pub(super) fn filler<'t>(unit: &Unit<'t>, node: Node<'t>) -> Filler {
    match node.kind() {
        kind if kind.is_type() || kind == Kind::TypeArguments => Filler::Syntax,
        _ if is_variable(unit, node) => Filler::Variable,
        _ => Filler::of_value(node),
    }
}

/// The import that a part which stays in the shape would need in another file.
pub(super) fn named_by<'t>(unit: &Unit<'t>, node: Node<'t>) -> Result<Option<String>, SkipReason> {
    let statically = |member: &str| {
        unit.static_import_of(member)
            .map(|owner| Some(format!("static {owner}.{member}")))
            .ok_or(SkipReason::LocalNames)
    };
    let class = || {
        unit.class_named(node.text(), node)
            .map(|class| Some(class.to_string()))
            .ok_or(SkipReason::UnknownClass)
    };
    match node.kind() {
        Kind::Name | Kind::TypeName if is_hole(node.text()) => Err(SkipReason::LocalNames),
        Kind::This | Kind::Super => Err(SkipReason::LocalNames),
        Kind::ClassBody => Err(SkipReason::EditTooLarge),
        Kind::Call if node.child(Role::Object).is_none() => statically(node.name()),
        Kind::Name if node.is_expression() && !is_package(node) => match unit.meaning(node) {
            Meaning::Class(_) => class(),
            Meaning::Unknown if !is_constant_name(node.text()) => Err(SkipReason::UnknownClass),
            _ => statically(node.text()),
        },
        Kind::TypeName => {
            let is_first = node.parent().is_none_or(|outer| {
                outer.kind() != Kind::QualifiedType || outer.range().start == node.range().start
            });
            if is_first && node.text().starts_with(char::is_uppercase) { class() } else { Ok(None) }
        }
        _ => Ok(None),
    }
}
