//! `} if (…) {` on one line, where the chain has lost an `else`.

use super::statements::{following, indentation, is_jump};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "missing-else",
    family: "missing-exit",
    title: "An `if` starts on the line where another ends",
    why: "It is tested even after the branch before it has run. An `else` is probably missing.",
    example: [
        "String kind(int size) {\n    String kind;\n    if (size < 5) {\n        kind = \"small\";\n    } if (size < 9) {\n        kind = \"medium\";\n    } else {\n        kind = \"large\";\n    }\n    return kind;\n}",
        "String kind(int size) {\n    String kind;\n    if (size < 5) {\n        kind = \"small\";\n    } else if (size < 9) {\n        kind = \"medium\";\n    } else {\n        kind = \"large\";\n    }\n    return kind;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &["SuspiciousIndentAfterControlStatement"],
    looks_at: &[Kind::If],
    find,
};

fn find<'t>(unit: &Unit<'t>, first: Node<'t>) -> Option<Finding> {
    let second = following(first).next().filter(|next| next.kind() == Kind::If)?;
    let between = &first.source()[first.range().end..second.range().start];
    if between.contains('\n') || !first.text().ends_with('}') || !first.text().contains('\n') {
        return None;
    }
    let links = Vec::from_iter(std::iter::successors(Some(first), |link| link.child(Role::Else)));
    // A chain that has its last `else` is complete, and after a jump an `else` changes nothing.
    let leaves = |link: &Node<'t>| {
        link.child(Role::Then).and_then(|then| then.statements().pop()).is_some_and(is_jump)
    };
    if links.last()?.kind() != Kind::If || links.iter().all(leaves) {
        return None;
    }
    // With no `else` further on, tests that exclude each other come to the same.
    let mut rest =
        std::iter::once(second).chain(following(second).take_while(|next| indentation(*next).is_none()));
    let last = rest.find_map(|each| {
        std::iter::successors(Some(each), |link| link.child(Role::Else)).find(|link| link.kind() != Kind::If)
    })?;
    let evidence = format!(
        "The `else` on line {} can run after the branch on line {} has.",
        unit.line(last),
        unit.line(first)
    );
    let finding =
        Finding::new(second.leaves().next()?, "This `if` has no `else` before it".to_owned(), evidence);
    Some(Finding { cause: Some(last.range().start), ..finding })
}
