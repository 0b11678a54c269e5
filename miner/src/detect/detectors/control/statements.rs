//! How statements stand to each other, and what they name.

use crate::java::{Kind, Node, Role, Unit, Variable, starts_with_word};

/// The expression that a statement consists of.
pub(super) fn expression_of(statement: Node<'_>) -> Option<Node<'_>> {
    (statement.kind() == Kind::ExpressionStatement).then(|| statement.parts().next())?
}

/// The next few statements of the same block. What lies further on is seldom related.
pub(super) fn following(statement: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    const MAX_FOLLOWING: usize = 30;
    let is_in_block = matches!(statement.parent_kind(), Kind::Block | Kind::SwitchGroup);
    std::iter::successors(statement.next_sibling().filter(|_| is_in_block), |each| each.next_sibling())
        .filter(|each| each.kind() != Kind::Token)
        .take(MAX_FOLLOWING)
}

pub(super) fn is_jump(statement: Node<'_>) -> bool {
    matches!(statement.kind(), Kind::Return | Kind::Throw | Kind::Jump)
}

/// The whole `if` chain, or the `try`, that has a statement directly in a branch or a `catch`.
pub(super) fn branching_around(statement: Node<'_>) -> Option<Node<'_>> {
    let branch = statement.parent().filter(|outer| outer.kind() == Kind::Block).unwrap_or(statement);
    let outer = branch.parent()?;
    match outer.kind() {
        Kind::Catch => outer.parent(),
        Kind::If => std::iter::once(outer).chain(outer.ancestors()).find(|each| each.role() != Role::Else),
        _ => None,
    }
}

/// The local variable or parameter that a name refers to.
pub(super) fn local_named<'u, 't>(unit: &'u Unit<'t>, name: Node<'t>) -> Option<&'u Variable<'t>> {
    unit.variable(name).filter(|variable| !variable.is_field())
}

pub(super) fn mentions(code: Node<'_>, name: &str) -> bool {
    code.leaves().any(|leaf| leaf.text() == name)
}

/// The words of `maxRetryCount` or `MAX_RETRY_COUNT`, in lower case.
pub(super) fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut is_after_lower) = (String::new(), false);
    for letter in name.chars() {
        if !letter.is_alphanumeric() || letter.is_uppercase() && is_after_lower {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|each| each.is_alphanumeric()));
        is_after_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// What stands before a node on its line, if that is only white space.
pub(super) fn indentation(node: Node<'_>) -> Option<&str> {
    let before = &node.source()[..node.range().start];
    let text = before.trim_end_matches([' ', '\t']);
    text.ends_with('\n').then(|| &before[text.len()..])
}

/// The last few statements before this one in its block, the nearest first.
pub(super) fn preceding<'t>(unit: &Unit<'t>, statement: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    const MAX_PRECEDING: usize = 30;
    let tree = unit.tree;
    let before = move |later: &Node<'t>| {
        let block = later.parent().filter(|outer| matches!(outer.kind(), Kind::Block | Kind::SwitchGroup));
        let last = tree.node(later.index().checked_sub(1)?);
        std::iter::once(last).chain(last.ancestors()).find(|each| block.is_some() && each.parent() == block)
    };
    std::iter::successors(before(&statement), before)
        .filter(|each| each.kind() != Kind::Token)
        .take(MAX_PRECEDING)
}

/// The operands of a binary operator or an assignment, or the two values that `equals` compares.
pub(super) fn sides(code: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    if code.kind() != Kind::Call {
        return code.child(Role::Left).zip(code.child(Role::Right));
    }
    let mut arguments = code.arguments();
    let first = arguments.next().filter(|_| matches!(code.name(), "equals" | "equalsIgnoreCase"))?;
    Some(match arguments.next() {
        Some(second) => (first, second),
        None => (code.child(Role::Object)?, first),
    })
}

/// Whether a call, by its name, only asks.
pub(super) fn is_query(call: Node<'_>) -> bool {
    const VERBS: [&str; 13] = [
        "get",
        "is",
        "has",
        "size",
        "length",
        "contains",
        "equals",
        "startsWith",
        "endsWith",
        "charAt",
        "indexOf",
        "trim",
        "toString",
    ];
    let name = call.name();
    // A buffer's `get()` moves on.
    starts_with_word(name, &VERBS)
        && !starts_with_word(name, &["getAnd", "getOr", "getNext"])
        && (name != "get" || call.arguments().next().is_some())
}

/// Whether code only reads variables and asks questions, so that it gives the same when run again.
pub(super) fn is_plain(code: Node<'_>) -> bool {
    code.descendants().all(|part| match part.kind() {
        Kind::Call => is_query(part),
        kind => !matches!(kind, Kind::New | Kind::Update | Kind::Assignment),
    })
}
