//! `count = count++`, which stores the old value back.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "lost-increment",
    family: "lost-value",
    title: "An increment is undone by its assignment",
    why: "The variable keeps its value.",
    example: [
        "int count;\n\nvoid add() {\n    count = count++;\n}",
        "int count;\n\nvoid add() {\n    count++;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.98,
    suppressed_by: &["SelfAssignment", "UnusedAssignment"],
    looks_at: &[Kind::Assignment],
    find,
};

fn find<'t>(_: &Unit<'t>, assignment: Node<'t>) -> Option<Finding> {
    let update = assignment.child(Role::Right).filter(|value| value.kind() == Kind::Update)?;
    let target = assignment.child(Role::Left)?;
    // With the operator in front, the new value is stored.
    if update.children().next()?.hash() != target.hash() || assignment.operator() != "=" {
        return None;
    }
    let title = format!("{} changes nothing", quote(assignment.text()));
    let evidence = format!("{} gives the old value, which is then assigned.", quote(update.text()));
    Some(Finding::new(assignment, title, evidence).with_fix(assignment.range(), update.text().to_owned()))
}
