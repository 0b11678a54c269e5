//! Rules about annotations and declarations, and the parts that those are made of.
//!
//! Modifiers and the elements of an annotation have no order. So such a defect names only those that
//! must be there, and its patch says which to add, change or drop. The others stay as they are.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::hole_of;
use super::parsed::Unsound;
use crate::java::{Fragment, Kind, Node, Role, simple_name};
use crate::model::Rule;

/// One `key = value` of an annotation. A value by itself has the key `value`.
#[derive(Clone, Copy)]
pub(crate) struct Element<'t> {
    pub key: &'t str,
    pub value: Node<'t>,
    pub whole: Node<'t>,
}

pub(super) fn parse(code: &str) -> Option<Fragment> {
    // A parameter needs both a type and a name.
    static ANY_PARAMETERS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(\s[\w$]+\s*)\(\s*(\$\$\w+)\s*\)").expect("it is a regular expression")
    });
    let has_code = |body: Node<'_>| body.parts().any(|part| hole_of(part).is_none());
    Fragment::parse_declaration(&ANY_PARAMETERS.replace(code, "$1($2 $2)"))
        .filter(|found| !found.first().child(Role::Body).is_some_and(has_code))
}

pub(super) fn sides(rule: &Rule) -> Result<(Arc<Fragment>, Option<Arc<Fragment>>), Unsound> {
    let defect = parse(&rule.defect).ok_or(Unsound::NotADeclaration("defect"))?;
    if rule.patch.trim().is_empty() {
        return Ok((Arc::new(defect), None));
    }
    let patch = parse(&rule.patch).ok_or(Unsound::NotADeclaration("patch"))?;
    let rest = |side: &Fragment| {
        let parts =
            side.first().parts().filter(|part| part.kind() != Kind::Modifiers && part.role() != Role::Body);
        Vec::from_iter(parts.filter(|_| side.first().kind() != Kind::Annotation).map(Node::hash))
    };
    if rest(&defect) != rest(&patch) {
        return Err(Unsound::ChangesDeclaration);
    }
    Ok((Arc::new(defect), Some(Arc::new(patch))))
}

/// The annotations and keywords that one side of a rule names.
pub(crate) fn stated(side: &Fragment) -> Vec<Node<'_>> {
    if side.first().kind() == Kind::Annotation { side.roots() } else { modifiers(side.first()) }
}

/// Those of a declaration, or of the one that an annotation stands on.
pub(crate) fn modifiers(node: Node<'_>) -> Vec<Node<'_>> {
    let list =
        if node.kind() == Kind::Annotation { node.parent() } else { node.child_of_kind(Kind::Modifiers) };
    match list.filter(|list| list.kind() == Kind::Modifiers) {
        // An annotation can be repeated, and then the one in question counts.
        Some(list) => list.children().filter(|other| *other == node || !is_same(*other, node)).collect(),
        None => Vec::from_iter((node.kind() == Kind::Annotation).then_some(node)),
    }
}

/// The same keyword, or annotations of one simple name.
pub(crate) fn is_same(a: Node<'_>, b: Node<'_>) -> bool {
    match (a.kind(), b.kind()) {
        (Kind::Annotation, Kind::Annotation) => simple_name(a.name()) == simple_name(b.name()),
        _ => a.hash() == b.hash(),
    }
}

pub(crate) fn elements(annotation: Node<'_>) -> Vec<Element<'_>> {
    let all = annotation.arguments().map(|whole| {
        match whole.child(Role::Value).filter(|_| whole.kind() == Kind::Other) {
            Some(value) => Element { key: whole.keyword(), value, whole },
            None => Element { key: "value", value: whole, whole },
        }
    });
    all.collect()
}

/// A declaration's name, which for a field is that of its first variable.
pub(crate) fn name_of(declaration: Node<'_>) -> Option<Node<'_>> {
    declaration.child_of_kind(Kind::Declarator).unwrap_or(declaration).child(Role::Name)
}
