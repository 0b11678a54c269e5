//! An `if` or a `?:` that does the same whichever way its condition goes.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "identical-branches",
    family: "constant-condition",
    title: "Both branches are the same",
    why: "The condition makes no difference. One branch was probably copied and not changed.",
    example: [
        "int fee(boolean isMember, int low, int high) {\n    return isMember ? low : low;\n}",
        "int fee(boolean isMember, int low, int high) {\n    return isMember ? low : high;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[
        "DuplicateBranches",
        "IfStatementWithIdenticalBranches",
        "ConditionalExpressionWithIdenticalBranches",
    ],
    looks_at: &[Kind::If, Kind::Ternary],
    find,
};

fn find<'t>(unit: &Unit<'t>, branching: Node<'t>) -> Option<Finding> {
    let (first, second) = (branching.child(Role::Then)?, branching.child(Role::Else)?);
    // The end of a chain often spells out a case that the default covers too.
    if first.hash() != second.hash() || branching.role() == Role::Else || first.statements().is_empty() {
        return None;
    }
    // Comments that differ show that the author knows, and a pattern gives one name two meanings.
    let condition = branching.child(Role::Condition)?.without_parentheses();
    if !first.text().split_whitespace().eq(second.text().split_whitespace())
        || condition.descendants().any(|part| part.kind() == Kind::InstanceOf && !part.name().is_empty())
    {
        return None;
    }
    let at = second.parts().next().filter(|_| second.kind() == Kind::Block).unwrap_or(second);
    let title = format!("{} makes no difference", quote(condition.text()));
    let evidence = match branching.kind() {
        Kind::If => format!("The `else` has the same code as the branch on line {}.", unit.line(first)),
        _ => format!("Both results are {}.", quote(first.text())),
    };
    Some(Finding::new(at.leaves().next()?, title, evidence))
}
