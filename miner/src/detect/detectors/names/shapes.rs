//! Shapes of code that several detectors of this folder look for.

use crate::detect::detectors::by_id;
use crate::java::{Kind, Node, Role, Unit, Variable, null_test};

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

/// The statements, members or arguments before a node, the nearest first.
pub(super) fn earlier<'t>(unit: &Unit<'t>, node: Node<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
    let tree = unit.tree;
    let previous = move |each: &Node<'t>| {
        let (parent, last) = (each.parent()?, tree.node(each.index().checked_sub(1)?));
        let mut path = std::iter::once(last).chain(last.ancestors()).take_while(|outer| *outer != parent);
        path.find(|outer| outer.parent() == Some(parent))
    };
    std::iter::successors(previous(&node), previous).filter(|each| each.kind() != Kind::Token)
}

/// Those after it.
pub(super) fn later(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.next_sibling(), |each| each.next_sibling())
        .filter(|each| each.kind() != Kind::Token)
}

/// The call that a statement consists of.
pub(super) fn call_of(statement: Node<'_>) -> Option<Node<'_>> {
    statement
        .parts()
        .next()
        .filter(|call| statement.kind() == Kind::ExpressionStatement && call.kind() == Kind::Call)
}

/// What a condition such as `x != null` or `!isBlank(x)` tests, and what it comes to for null.
pub(super) fn presence_test(condition: Node<'_>) -> Option<(Node<'_>, bool)> {
    let condition = condition.without_parentheses();
    let is_negated = condition.operator() == "!";
    let inner = if is_negated { condition.child(Role::Value)?.without_parentheses() } else { condition };
    let test = null_test(inner).filter(|_| inner.kind() != Kind::InstanceOf)?;
    Some((test.subject, test.if_null != is_negated))
}

/// Whether one of these detectors has something to say about the code, so that it needs no second comment.
pub(super) fn is_found_by<'t>(unit: &Unit<'t>, code: Node<'t>, ids: &[&str]) -> bool {
    ids.iter().filter_map(|id| by_id(id)).any(|detector| {
        let nodes = code.descendants().chain(code.ancestors());
        nodes
            .filter(|node| detector.looks_at.contains(&node.kind()))
            .filter_map(|node| (detector.find)(unit, node))
            .any(|found| code.range().contains(&found.range.start))
    })
}

/// The nodes of some code in source order, without annotations, and the lambdas and classes that run later.
pub(super) fn run_at_once(code: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut deferred = 0..0;
    code.descendants().filter(move |node| {
        if !deferred.contains(&node.index())
            && matches!(node.kind(), Kind::Lambda | Kind::ClassBody | Kind::Annotation)
        {
            deferred = node.indices();
        }
        !deferred.contains(&node.index())
    })
}

/// Whether Lombok writes a field's `Getter` or `Setter`.
pub(super) fn has_lombok(field: &Variable<'_>, accessor: &str) -> bool {
    let class = field.declaration.enclosing(&[Kind::ClassBody]).and_then(Node::parent);
    let asks = |owner: Node<'_>| owner.annotation("Data").or(owner.annotation(accessor)).is_some();
    class.is_some_and(asks) || asks(field.declaration)
}
