//! A loop that looks at each element, but leaves in the first round whichever way its test goes.

use super::statements::{is_jump, mentions};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "single-round-loop",
    family: "missing-exit",
    title: "A loop never reaches its second round",
    why: "Only the first element is looked at. One of the exits probably belongs after the loop.",
    example: [
        "boolean hasBlank(List<String> names) {\n    for (String name : names) {\n        if (name.isEmpty()) {\n            return true;\n        }\n        return false;\n    }\n    return false;\n}",
        "boolean hasBlank(List<String> names) {\n    for (String name : names) {\n        if (name.isEmpty()) {\n            return true;\n        }\n    }\n    return false;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &["LoopStatementThatDoesntLoop", "AvoidBranchingStatementAsLastInLoop"],
    looks_at: &[Kind::For, Kind::ForEach],
    find,
};

fn find<'t>(unit: &Unit<'t>, repeated: Node<'t>) -> Option<Finding> {
    let body = repeated.child(Role::Body)?;
    let statements = body.statements();
    let last = *statements.last()?;
    let exit = last
        .child(Role::Else)
        .map_or(Some(last), |other| other.statements().pop())
        .filter(|exit| is_jump(*exit) && exit.kind() != Kind::Throw)?;
    // A loop with no test in it is a way to take the first element.
    let test = statements.iter().find(|each| {
        each.kind() == Kind::If
            && each
                .child(Role::Then)
                .is_some_and(|then| then.descendants().any(|part| part.kind() == Kind::Return))
    })?;
    let element =
        repeated.declared_name().or_else(|| repeated.child_of_kind(Kind::Local)?.declared_name())?;
    if !mentions(test.child(Role::Condition)?, element.text())
        || body.descendants().any(|part| part.kind() == Kind::Jump && part.keyword() == "continue")
    {
        return None;
    }
    let function = unit.function(repeated)?;
    (function.completes(exit) && !function.completes(body)).then(|| {
        let evidence = format!(
            "Every path through the loop on line {} leaves it, whether or not the test on line {} holds.",
            unit.line(repeated),
            unit.line(*test)
        );
        Finding::new(exit, "The loop ends in its first round".to_owned(), evidence)
    })
}
