//! `if (done = true)`, which assigns where it was meant to compare.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "assignment-as-condition",
    family: "constant-condition",
    title: "A condition assigns where it should compare",
    why: "The variable is overwritten, and the condition always comes out the same.",
    example: [
        "int cost(boolean isFree) {\n    if (isFree = true) {\n        return 0;\n    }\n    return 5;\n}",
        "int cost(boolean isFree) {\n    if (isFree) {\n        return 0;\n    }\n    return 5;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.97,
    suppressed_by: &["AssignmentInOperand", "AssignmentUsedAsCondition"],
    looks_at: &[Kind::Assignment],
    find,
};

fn find<'t>(_: &Unit<'t>, assignment: Node<'t>) -> Option<Finding> {
    // A computed value is often kept and tested in one go.
    let value = assignment.child(Role::Right).filter(|value| value.kind() == Kind::Boolean)?;
    let whole = std::iter::once(assignment)
        .chain(assignment.ancestors().take_while(|outer| outer.kind() == Kind::Parenthesized))
        .last()?;
    if whole.role() != Role::Condition || assignment.operator() != "=" {
        return None;
    }
    let target = assignment.child(Role::Left)?.text();
    let title = format!("{} is an assignment", quote(assignment.text()));
    let evidence = format!("It has `=` for `==`, so it is always {}.", value.text());
    let test = if value.text() == "true" { target.to_owned() } else { format!("!{target}") };
    Some(Finding::new(assignment, title, evidence).with_fix(assignment.range(), test))
}
