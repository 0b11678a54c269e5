//! `if (a) … else if (a) …`, whose second branch can never run.

use rustc_hash::FxHashMap;

use super::shapes::is_repeatable;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "duplicate-condition",
    family: "wrong-name",
    title: "An `else if` repeats an earlier condition",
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
