//! What the detectors of `==` on objects share.

use super::operands::outermost;
use crate::detect::{Finding, quote};
use crate::java::{Kind, Node, Role, comments, null_test};

/// The method also compares the two by value, so `==` only saves time or handles two nulls.
pub(super) fn is_shortcut(test: Node<'_>, left: Node<'_>, right: Node<'_>) -> bool {
    let compares = |call: Node<'_>| {
        call.kind() == Kind::Call
            && ["equal", "compare", "regionMatches"].iter().any(|verb| call.name().starts_with(verb))
            && call.has_code(left)
            && call.has_code(right)
    };
    let both_exist = |condition: Node<'_>| {
        let both = condition.without_parentheses();
        let exists = |part: Node<'_>| {
            null_test(part.without_parentheses()).is_some_and(|test| !test.if_null && test.is_exact)
        };
        both.operator() == "&&" && both.parts().all(exists) && both.has_code(left) && both.has_code(right)
    };
    // `a == null || b == null ? a == b : …` asks only whether both are null.
    let tests_null = |choice: Node<'_>| {
        let is_test = |outer: Node<'_>| outer.operator() == "==" && outer.has_code(left);
        let mut parts = choice.child(Role::Condition).into_iter().flat_map(Node::descendants);
        parts.any(|node| node.kind() == Kind::Null && node.parent().is_some_and(is_test))
    };
    let follows_null_test = test.ancestors().any(|branch| {
        let choice = branch.parent().filter(|choice| matches!(choice.kind(), Kind::If | Kind::Ternary));
        choice.is_some_and(|choice| match branch.role() {
            Role::Then => tests_null(choice),
            Role::Else => choice.child(Role::Condition).is_some_and(both_exist),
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
    const HINTS: [&str; 11] = [
        "equals",
        "identity",
        "identical",
        "by reference",
        "reference compar",
        "reference equal",
        "pointer compar",
        "same reference",
        "same instance",
        "same object",
        "on purpose",
    ];
    let Some(statement) = test.enclosing_statement() else { return false };
    let end = statement.child(Role::Condition).unwrap_or(statement).range().end;
    comments(&test.source()[statement.start_with_comments()..end]).any(|comment| {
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
