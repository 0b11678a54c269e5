//! `for (int i = last; i >= 0; i++)`: a counter that moves away from its bound.

use super::statements::{is_jump, mentions};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "wrong-loop-direction",
    family: "constant-condition",
    title: "A loop counts away from its bound",
    why: "It does not run at all, or runs until the counter overflows or an index is out of range.",
    example: [
        "void clear(int[] cells) {\n    for (int i = cells.length - 1; i >= 0; i++) {\n        cells[i] = 0;\n    }\n}",
        "void clear(int[] cells) {\n    for (int i = cells.length - 1; i >= 0; i--) {\n        cells[i] = 0;\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.92,
    suppressed_by: &[],
    looks_at: &[Kind::For],
    find,
};

fn find<'t>(_: &Unit<'t>, repeated: Node<'t>) -> Option<Finding> {
    let condition = repeated.child(Role::Condition)?;
    let step =
        repeated.parts().find(|part| part.index() > condition.index() && part.kind() == Kind::Update)?;
    let counter = condition
        .child(Role::Left)
        .filter(|left| Some(left.hash()) == step.parts().next().map(Node::hash))?;
    let (is_away, direction) = match mentions(step, "++") {
        true => (condition.operator().starts_with('>'), "up"),
        false => (condition.operator().starts_with('<'), "down"),
    };
    let body = repeated.child(Role::Body)?;
    // The body may move the counter too. One that counts up from a literal may be meant to overflow.
    let start = repeated.child_of_kind(Kind::Local)?.child_of_kind(Kind::Declarator)?.child(Role::Value)?;
    let is_until_overflow = start.kind() == Kind::Integer
        && condition.child(Role::Right)?.text() == "0"
        && body.descendants().any(is_jump);
    if !is_away
        || is_until_overflow
        || body.leaves().any(|leaf| leaf.hash() == counter.hash() && leaf.is_written())
    {
        return None;
    }
    let evidence = format!(
        "The loop runs while {}, and {} counts {direction}.",
        quote(condition.text()),
        quote(step.text())
    );
    let finding =
        Finding::new(step, format!("{} moves away from its bound", quote(counter.text())), evidence);
    // Where the start and the test agree on a direction, it is the step that is wrong.
    Some(match (direction, start.text(), condition.child(Role::Right)?.text()) {
        ("up", _, "0") if !start.is_constant() => {
            finding.with_fix(step.range(), step.text().replace("++", "--"))
        }
        ("down", "0", bound) if !bound.starts_with('-') => {
            finding.with_fix(step.range(), step.text().replace("--", "++"))
        }
        _ => finding,
    })
}
