//! A loop that looks at each element, but leaves in the first round whichever way its test goes.

use super::statements::{following, is_jump, mentions};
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
    // A search that has found its element stops, so the exit belongs in the branch that has.
    let is_search = |each: &Node<'t>| {
        each.kind() == Kind::If
            && (statements.len() == 2 && exit.keyword() == "break" && each.child(Role::Else).is_none()
                || each.child(Role::Then).is_some_and(|then| {
                    then.descendants().any(|part| is_jump(part) && part.kind() != Kind::Throw)
                }))
    };
    // A builder's method returns the builder, so there is no first result to take.
    let is_fluent = exit.parts().next().is_some_and(|call| {
        call.kind() == Kind::Call && call.child(Role::Object).is_none_or(|object| object.kind() == Kind::This)
    }) && following(repeated)
        .next()
        .is_some_and(|next| next.kind() == Kind::Return && next.child_of_kind(Kind::This).is_some());
    // Any other loop with no test in it is a way to take the first element.
    let test = statements
        .iter()
        .copied()
        .find(is_search)
        .and_then(|each| each.child(Role::Condition))
        .or(is_fluent.then_some(exit))?;
    let element =
        repeated.declared_name().or_else(|| repeated.child_of_kind(Kind::Local)?.declared_name())?;
    if !mentions(test, element.text())
        || body.descendants().any(|part| part.kind() == Kind::Jump && part.keyword() == "continue")
    {
        return None;
    }
    let function = unit.function(repeated)?;
    (function.completes(exit) && !function.completes(body)).then(|| {
        let evidence = format!(
            "Every path through the loop on line {} leaves it, whatever `{}` is.",
            unit.line(repeated),
            element.text()
        );
        Finding::new(exit, "The loop ends in its first round".to_owned(), evidence)
    })
}
