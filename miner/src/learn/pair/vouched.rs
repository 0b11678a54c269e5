//! What an edit means when a person gives it as an example. Mining would leave these to the evidence.

use super::narrow::Edit;
use crate::java::flow::bare;
use crate::java::{Kind, Node, Role, null_test};

/// A statement that became another call, or an assignment, says nothing about places that use the
/// result: `s.trim();` → `s = s.trim();`. New arguments for the same method are right there too.
pub(super) fn no_wider<'a, 'b>(edit: Edit<'a, 'b>) -> Edit<'a, 'b> {
    if let Edit::Replace { before, after } = &edit
        && let ([old], [new]) = (&before[..], &after[..])
        && let Some((was, now)) = statement_of(*old).zip(statement_of(*new))
        && (old.kind(), old.callee_name()) != (new.kind(), new.callee_name())
    {
        return Edit::Replace { before: vec![was], after: vec![now] };
    }
    edit
}

fn statement_of(expression: Node<'_>) -> Option<Node<'_>> {
    expression.parent().filter(|parent| parent.kind() == Kind::ExpressionStatement)
}

/// Each added `if (x == null) throw …` or `return …`, with the first statement that it protects. No
/// call has produced a parameter or a field, so the rule is about that use.
pub(super) fn added_checks<'a, 'b>(before: Node<'a>, after: Node<'b>) -> Vec<Edit<'a, 'b>> {
    let edit = |check: Node<'b>| {
        let exit = *check.child(Role::Then)?.statements().last()?;
        let tested = bare(check.child(Role::Condition)?.descendants().find_map(null_test)?.subject);
        let is_simple = |node: &Node<'b>| {
            matches!(node.kind(), Kind::ExpressionStatement | Kind::Local | Kind::Return | Kind::Throw)
        };
        let later = std::iter::successors(check.next_sibling(), |node| node.next_sibling())
            .flat_map(Node::descendants);
        let mut uses = later.filter(is_simple).filter(|statement| statement.has_code(tested));
        let (was, now) =
            uses.find_map(|now| Some((before.descendants().find(|was| was.hash() == now.hash())?, now)))?;
        (matches!(exit.kind(), Kind::Return | Kind::Throw) && check.child(Role::Else).is_none())
            .then(|| Edit::Replace { before: vec![was], after: vec![check, now] })
    };
    after
        .descendants()
        .filter(|node| node.kind() == Kind::If && !before.has_code(*node))
        .filter_map(edit)
        .collect()
}
