//! What the detectors of `==` on objects share.

use super::operands::outermost;
use crate::detect::{Finding, quote};
use crate::java::{Kind, Node, Role, comments};

/// The method also compares the two by value, so `==` only saves time or handles two nulls.
pub(super) fn is_shortcut(test: Node<'_>, left: Node<'_>, right: Node<'_>) -> bool {
    let compares = |call: Node<'_>| {
        call.kind() == Kind::Call
            && ["equal", "compare", "regionMatches"].iter().any(|verb| call.name().starts_with(verb))
            && call.has_code(left)
            && call.has_code(right)
    };
    // `a == null || b == null ? a == b : …` asks only whether both are null.
    let tests_null = |choice: Node<'_>, operator: &str| {
        let is_test = |outer: Node<'_>| outer.operator() == operator && outer.has_code(left);
        let mut parts = choice.child(Role::Condition).into_iter().flat_map(Node::descendants);
        parts.any(|node| node.kind() == Kind::Null && node.parent().is_some_and(is_test))
    };
    let follows_null_test = test.ancestors().any(|branch| {
        let choice = branch.parent().filter(|choice| matches!(choice.kind(), Kind::If | Kind::Ternary));
        choice.is_some_and(|choice| match branch.role() {
            Role::Then => tests_null(choice, "=="),
            Role::Else => {
                tests_null(choice, "!=")
                    && choice.child(Role::Condition).is_some_and(|both| both.has_code(right))
            }
            _ => false,
        })
    });
    // A helper that opens with `if (a == b) return true;` goes on to compare them its own way.
    let opens_method = test.operator() == "=="
        && [left, right].iter().all(|side| side.kind() == Kind::Name && !side.is_constant())
        && outermost(test).parent().is_some_and(|choice| {
            let block = choice.parent().filter(|block| block.parent_kind() == Kind::Method);
            choice.kind() == Kind::If
                && block
                    .is_some_and(|block| block.parts().next() == Some(choice) && block.parts().count() > 2)
        });
    follows_null_test
        || opens_method
        || test.member().is_some_and(|member| member.descendants().any(compares))
}

/// A comment above the statement, or inside it, shows that its author thought about identity.
pub(super) fn is_explained(test: Node<'_>) -> bool {
    const HINTS: [&str; 7] =
        ["equals", "instance", "identi", "reference", "same object", "pointer", "on purpose"];
    let Some(statement) = test.ancestors().find(|outer| outer.kind().is_statement()) else { return false };
    let before =
        statement.parent().into_iter().flat_map(Node::children).take_while(|each| *each != statement);
    let start = before.last().map_or(statement.range().start, |previous| previous.range().end);
    let end = statement.child(Role::Condition).unwrap_or(statement).range().end;
    comments(&test.source()[start..end]).any(|comment| {
        let comment = comment.to_lowercase();
        HINTS.iter().any(|hint| comment.contains(hint))
    })
}

pub(super) fn finding(test: Node<'_>, left: Node<'_>, right: Node<'_>, title: String) -> Finding {
    let evidence = format!(
        "This asks whether {} and {} are one object, not whether they are equal.",
        quote(left.text()),
        quote(right.text())
    );
    Finding::new(test, title, evidence)
}

pub(super) fn by_value(test: Node<'_>, left: Node<'_>, right: Node<'_>) -> String {
    let not = if test.operator() == "!=" { "!" } else { "" };
    format!("{not}java.util.Objects.equals({}, {})", left.text(), right.text())
}
