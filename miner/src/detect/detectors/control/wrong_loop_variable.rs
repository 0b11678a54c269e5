//! A nested `for` that tests or steps the counter of the loop around it in place of its own.

use super::statements::mentions;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "wrong-loop-variable",
    family: "wrong-name",
    title: "An inner loop uses the counter of the outer one",
    why: "The header was probably copied. The loop skips rounds, or does not end.",
    example: [
        "void fill(int[][] grid, int size) {\n    for (int i = 0; i < size; i++) {\n        for (int j = 0; j < size; i++) {\n            grid[i][j] = 1;\n        }\n    }\n}",
        "void fill(int[][] grid, int size) {\n    for (int i = 0; i < size; i++) {\n        for (int j = 0; j < size; j++) {\n            grid[i][j] = 1;\n        }\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Hang,
    confidence: 0.95,
    suppressed_by: &["JumbledIncrementer", "LoopConditionChecker"],
    looks_at: &[Kind::For],
    find,
};

fn counter(repeated: Node<'_>) -> Option<&str> {
    let declaration = repeated.child_of_kind(Kind::Local).filter(|_| repeated.kind() == Kind::For)?;
    // With several variables, the loop is no plain count.
    let is_single = declaration.parts().filter(|part| part.kind() == Kind::Declarator).count() == 1;
    declaration.declared_name().filter(|_| is_single).map(Node::text)
}

pub(super) fn find<'t>(unit: &Unit<'t>, inner: Node<'t>) -> Option<Finding> {
    let (own, condition) = (counter(inner)?, inner.child(Role::Condition)?);
    let steps = inner.parts().filter(|part| part.index() > condition.index() && part.role() != Role::Body);
    let stepped = steps.flat_map(Node::leaves).find(|leaf| leaf.kind() == Kind::Name && leaf.is_written())?;
    let is_changed = inner.leaves().any(|leaf| leaf.text() == own && leaf.is_written());
    let (wrong, verb) = match (mentions(condition, own), is_changed) {
        // An iterator moves on without being assigned.
        (true, false)
            if inner.child_of_kind(Kind::Local)?.child(Role::Type)?.kind() == Kind::Primitive
                && !mentions(condition, stepped.text()) =>
        {
            (stepped, "steps")
        }
        (false, true) => (condition.child(Role::Left)?, "tests"),
        _ => return None,
    };
    let outer = inner.ancestors().find(|outer| counter(*outer) == Some(wrong.text()))?;
    // It may go on with the outer count on purpose.
    if verb == "tests" && inner.leaves().any(|leaf| leaf.text() == wrong.text() && leaf.is_written()) {
        return None;
    }
    let title = format!("The loop over {} {verb} {}", quote(own), quote(wrong.text()));
    let evidence =
        format!("{} is the counter of the loop on line {}.", quote(wrong.text()), unit.line(outer));
    Some(Finding::new(wrong, title, evidence).with_fix(wrong.range(), own.to_owned()))
}
