//! What the detectors of `==` on objects share.

use super::operands::outermost;
use crate::detect::{Finding, quote};
use crate::java::{Kind, Node, Role};

/// The method also compares the two by value, so `==` only saves time or handles two nulls.
pub(super) fn is_shortcut(test: Node<'_>, left: Node<'_>, right: Node<'_>) -> bool {
    let compares = |call: Node<'_>| {
        call.kind() == Kind::Call
            && ["equal", "compare", "regionMatches"].iter().any(|verb| call.name().starts_with(verb))
            && call.has_code(left)
            && call.has_code(right)
    };
    // `a == null || b == null ? a == b : …` asks only whether both are null.
    let is_null_test = |node: Node<'_>| {
        node.kind() == Kind::Null
            && node.parent().is_some_and(|outer| outer.operator() == "==" && outer.has_code(left))
    };
    let follows_null_test = test.enclosing(&[Kind::If, Kind::Ternary]).is_some_and(|choice| {
        choice.child(Role::Then).is_some_and(|then| then.contains(test))
            && choice
                .child(Role::Condition)
                .is_some_and(|condition| condition.descendants().any(is_null_test))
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

pub(super) fn finding(test: Node<'_>, left: Node<'_>, right: Node<'_>, title: String) -> Finding {
    let evidence = format!(
        "This asks whether {} and {} are one object, not whether they are equal.",
        quote(left.text()),
        quote(right.text())
    );
    let not = if test.operator() == "!=" { "!" } else { "" };
    Finding::new(test, title, evidence)
        .with_fix(test.range(), format!("{not}java.util.Objects.equals({}, {})", left.text(), right.text()))
}
