//! Reads annotations and their elements.

use crate::java::{Kind, Node, Role, simple_name};

/// The value given for one of these keys. A lone value has the key `value`.
pub(super) fn element<'t>(annotation: Node<'t>, keys: &[&str]) -> Option<Node<'t>> {
    annotation.arguments().find_map(|given| {
        match given.child(Role::Value).filter(|_| given.kind() == Kind::Other) {
            Some(value) => keys.contains(&given.keyword()).then_some(value),
            None => keys.contains(&"value").then_some(given),
        }
    })
}

/// The text between the quotes of a string literal.
pub(super) fn literal(value: Node<'_>) -> Option<&str> {
    (value.kind() == Kind::String).then(|| value.text().trim_matches('"'))
}

/// The string literals of a value, which may be an array.
pub(super) fn literals(value: Node<'_>) -> impl Iterator<Item = (Node<'_>, &str)> {
    value.descendants().filter_map(|each| Some((each, literal(each)?)))
}

/// The declaration that an annotation stands on.
pub(super) fn annotated(annotation: Node<'_>) -> Option<Node<'_>> {
    annotation.parent().filter(|parent| parent.kind() == Kind::Modifiers)?.parent()
}

/// A declaration's first annotation with one of these simple names.
pub(super) fn any_of<'t>(declaration: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    declaration.annotations().find(|each| names.contains(&simple_name(each.name())))
}
