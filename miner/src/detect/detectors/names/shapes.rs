//! Shapes of code that several detectors of this folder look for.

use crate::java::{Kind, Node, Role, Unit, Variable};

/// About twenty lines. A copied line stays close to its original.
const NEARBY_NODES: u32 = 500;

/// The nodes of `within` that lie close to `at`.
pub(super) fn nearby<'t>(
    unit: &Unit<'t>,
    at: Node<'t>,
    within: Node<'t>,
) -> impl Iterator<Item = Node<'t>> + use<'t> {
    let (all, tree) = (within.indices(), unit.tree);
    let close =
        at.index().saturating_sub(NEARBY_NODES).max(all.start)..(at.index() + NEARBY_NODES).min(all.end);
    close.map(move |index| tree.node(index))
}

/// The statement of a body that has just one.
pub(super) fn sole_statement(body: Node<'_>) -> Option<Node<'_>> {
    match body.statements()[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// The members in the body of a class or an enum.
pub(super) fn class_members(body: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    body.parts().chain(body.child_of_kind(Kind::EnumMembers).into_iter().flat_map(Node::parts))
}

/// The fields that the body of a class or an enum declares.
pub(super) fn declared_fields<'u, 't>(
    unit: &'u Unit<'t>,
    body: Node<'t>,
) -> impl Iterator<Item = &'u Variable<'t>> {
    let declarators = class_members(body).filter(|member| member.kind() == Kind::Field).flat_map(Node::parts);
    declarators.filter_map(|declarator| unit.variable(declarator.child(Role::Name)?))
}

/// Whether an expression gives the same value when it is evaluated again at once.
pub(super) fn is_repeatable(expression: Node<'_>) -> bool {
    const QUERIES: [&str; 13] = [
        "is",
        "has",
        "get",
        "equals",
        "contains",
        "startsWith",
        "endsWith",
        "size",
        "length",
        "matches",
        "name",
        "charAt",
        "indexOf",
    ];
    // These may move a buffer or a parser on, or change an atomic.
    const ADVANCING: [&str; 11] = [
        "hasNext",
        "getAnd",
        "getNext",
        "getByte",
        "getShort",
        "getChar",
        "getInt",
        "getUint",
        "getLong",
        "getFloat",
        "getDouble",
    ];
    expression.descendants().all(|part| match part.kind() {
        Kind::Assignment | Kind::Update | Kind::New | Kind::NewArray => false,
        Kind::Call => {
            let starts = |prefix: &&str| part.name().starts_with(prefix);
            let advances =
                part.arguments().next().is_none() && (part.name() == "get" || ADVANCING.iter().any(starts));
            QUERIES.iter().any(starts) && !advances && !part.name().starts_with("getAnd")
        }
        _ => true,
    })
}
