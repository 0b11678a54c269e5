//! `if (count == 0) count = 0;`: a branch that gives a variable the value that it was found to have.

use super::statements::{expression_of, is_plain, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "assigns-tested-value",
    family: "constant-condition",
    title: "A branch assigns the value that it has just tested for",
    why: "It changes nothing. The test or the value is probably wrong.",
    example: [
        "int floor(int count) {\n    if (count == 0) {\n        count = 0;\n    }\n    return count;\n}",
        "int floor(int count) {\n    if (count < 0) {\n        count = 0;\n    }\n    return count;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &["ConstantConditions", "DataFlowIssue"],
    looks_at: &[Kind::If],
    find,
};

fn find<'t>(unit: &Unit<'t>, branching: Node<'t>) -> Option<Finding> {
    let test = branching.child(Role::Condition)?.without_parentheses();
    // In a chain, it spells out a case beside the others.
    if test.operator() != "==" || branching.child(Role::Else).is_some() || branching.role() == Role::Else {
        return None;
    }
    let (tested, bound) = sides(test)?;
    let [only] = branching.child(Role::Then)?.statements()[..] else { return None };
    let code = expression_of(only)?;
    let (is_same, value) = match code.name().strip_prefix("set") {
        Some(property) if code.arguments().count() == 1 => {
            let owner = |call: Node<'t>| call.child(Role::Object).map(Node::hash);
            (
                tested.name().strip_prefix("get") == Some(property) && owner(tested) == owner(code),
                code.arguments().next()?,
            )
        }
        _ => (
            code.operator() == "=" && unit.is_same_slot(code.child(Role::Left)?, tested),
            code.child(Role::Right)?,
        ),
    };
    // Negative zero equals zero, and is made positive so.
    let is_floating = || unit.type_of(tested).is_some_and(|found| found.is("double") || found.is("float"));
    (is_same && value.hash() == bound.hash() && is_plain(value) && !is_floating()).then(|| {
        let evidence = format!("It runs only when {} holds already.", quote(test.text()));
        Finding::new(test, format!("{} changes nothing", quote(code.text())), evidence)
    })
}
