//! `if (a) … else if (a) …`, whose second branch can never run.

use rustc_hash::FxHashMap;

use super::shapes::{is_found_by, is_repeatable, later, sole_statement};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "duplicate-condition",
    family: "wrong-name",
    title: "An `if` repeats an earlier condition",
    why: "The case that it was meant for is not handled.",
    example: [
        "int rate(String zone) {\n    if (zone.equals(\"home\")) {\n        return 1;\n    } else if (zone.equals(\"home\")) {\n        return 5;\n    }\n    return 9;\n}",
        "int rate(String zone) {\n    if (zone.equals(\"home\")) {\n        return 1;\n    } else if (zone.equals(\"abroad\")) {\n        return 5;\n    }\n    return 9;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.9,
    suppressed_by: &["DuplicateCondition"],
    looks_at: &[Kind::If],
    find,
};

fn find<'t>(unit: &Unit<'t>, first: Node<'t>) -> Option<Finding> {
    if first.child(Role::Else).is_none() {
        return repeated_after(unit, first);
    }
    // A chain is read once, from its head.
    if first.role() == Role::Else || first.child(Role::Else)?.kind() != Kind::If {
        return None;
    }
    let mut seen = FxHashMap::default();
    let chain = std::iter::successors(Some(first), |link| {
        link.child(Role::Else).filter(|next| next.kind() == Kind::If)
    });
    for link in chain {
        let condition = link.child(Role::Condition)?.without_parentheses();
        // Such a condition may change what the earlier ones come to.
        if !is_repeatable(condition) {
            seen.clear();
            continue;
        }
        if let Some(&earlier) = seen.get(&condition.hash()) {
            return Some(Finding::new(
                condition,
                format!("The branch for {} can never run", quote(condition.text())),
                format!("Line {} tests the same, and takes every such case.", unit.line(earlier)),
            ));
        }
        let mut alternatives = vec![condition];
        while let Some(each) = alternatives.pop() {
            seen.insert(each.hash(), each);
            if each.operator() == "||" {
                alternatives.extend(each.parts().map(Node::without_parentheses));
            }
        }
    }
    None
}

/// The next `if` has the same test, though this one has left by then, or has only set what that one sets.
fn repeated_after<'t>(unit: &Unit<'t>, first: Node<'t>) -> Option<Finding> {
    /// How many `if`s ahead the test is looked for.
    const MAX_DISTANCE: usize = 10;
    let condition = first.child(Role::Condition).filter(|_| first.parent_kind() == Kind::Block)?;
    let leaves = |choice: Node<'t>| {
        let last = choice.child(Role::Then).and_then(|branch| branch.statements().pop());
        last.is_some_and(|last| matches!(last.kind(), Kind::Return | Kind::Throw | Kind::Jump))
    };
    let mut row = later(first).take(MAX_DISTANCE).take_while(|next| next.kind() == Kind::If);
    let repeats = |next: &Node<'t>| next.child(Role::Condition).map(Node::hash) == Some(condition.hash());
    // A branch that does not leave may change what is tested.
    let second = row
        .find(|next| repeats(next) || !leaves(*next) || next.child(Role::Else).is_some())
        .filter(repeats)?;
    let store = |choice: Node<'t>| {
        let code = sole_statement(choice.child(Role::Then)?)?
            .parts()
            .next()
            .filter(|code| code.operator() == "=")?;
        code.child(Role::Left).filter(|target| {
            !condition.has_code(*target)
                && code.child(Role::Right).is_some_and(|value| !value.has_code(*target))
        })
    };
    let again = second.child(Role::Condition)?.without_parentheses();
    let (title, evidence) = match store(first).zip(store(second)) {
        _ if leaves(first) => {
            (format!("The branch for {} can never run", quote(again.text())), "takes every such case")
        }
        Some((a, b)) if a.hash() == b.hash() => {
            (format!("{} is tested twice", quote(again.text())), "what it assigns is overwritten here")
        }
        _ => return None,
    };
    (is_repeatable(condition) && !is_found_by(unit, again, &["constant-condition"])).then(|| {
        Finding::new(again, title, format!("Line {} tests the same, and {evidence}.", unit.line(first)))
    })
}
