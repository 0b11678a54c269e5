//! A loop whose condition nothing in it changes, and that has no other way out.

use super::statements::{is_jump, local_named};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "endless-loop",
    family: "constant-condition",
    title: "Nothing in a loop changes its condition",
    why: "Once the loop is entered, only an exception ends it.",
    example: [
        "void repeat(Runnable work, int times) {\n    int done = 0;\n    while (done < times) {\n        work.run();\n    }\n}",
        "void repeat(Runnable work, int times) {\n    int done = 0;\n    while (done < times) {\n        work.run();\n        done++;\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Hang,
    confidence: 0.93,
    suppressed_by: &["LoopConditionChecker", "InfiniteLoopStatement"],
    looks_at: &[Kind::While, Kind::For],
    find,
};

/// Whether a call in the condition gives the same answer in each round, if its variables stay.
fn is_steady<'t>(unit: &Unit<'t>, call: Node<'t>, repeated: Node<'t>) -> bool {
    let Some(object) = call.child(Role::Object) else { return false };
    let others = || repeated.leaves().filter(|leaf| leaf.hash() == object.hash() && !call.contains(*leaf));
    match call.name() {
        // An iterator of the project's own may move on in `hasNext`.
        "hasNext" => {
            let made = local_named(unit, object).and_then(|variable| variable.initializer());
            others().next().is_none()
                && unit.is_a(object, "java.util.Iterator")
                && made.is_none_or(|made| made.kind() != Kind::New)
        }
        // Another thread may fill a list that the loop waits for, but not one that it indexes.
        "size" => {
            others().next().is_some()
                && others().all(|leaf| leaf.receiver_of().is_some_and(|other| other.name() == "get"))
        }
        name => unit.is_a(object, "java.lang.String") || name == "equals" && object.is_constant(),
    }
}

fn find<'t>(unit: &Unit<'t>, repeated: Node<'t>) -> Option<Finding> {
    let condition = repeated.child(Role::Condition)?.without_parentheses();
    // `do … while (repeats)` is a way to run once or for ever.
    if repeated.keyword() == "do" && condition.kind() == Kind::Name {
        return None;
    }
    let rounds = || {
        repeated.descendants().filter(|part| repeated.keyword() == "do" || part.index() >= condition.index())
    };
    let mut names = Vec::new();
    for part in condition.descendants() {
        match part.kind() {
            Kind::Name if !part.is_expression() || part.is_constant() => {}
            Kind::Name if part.parent().is_some_and(Node::is_constant) => {}
            Kind::Name => {
                local_named(unit, part)?;
                if rounds().any(|other| other.hash() == part.hash() && other.is_written()) {
                    return None;
                }
                names.push(quote(part.text()));
            }
            Kind::FieldAccess if part.name() != "length" && !part.is_constant() => return None,
            Kind::Index | Kind::New | Kind::This => return None,
            _ => {}
        }
    }
    let is_exit =
        |part: Node<'t>| is_jump(part) && (part.keyword() != "continue" || part.parts().next().is_some());
    let mut calls = condition.descendants().filter(|part| part.kind() == Kind::Call);
    if names.is_empty()
        || rounds().any(is_exit)
        || !calls.all(|call| is_steady(unit, call, repeated))
        || super::wrong_loop_variable::find(unit, repeated).is_some()
    {
        return None;
    }
    names.dedup();
    let evidence =
        format!("The loop does not change {}, and has no `break` or `return`.", names.join(" or "));
    Some(Finding::new(condition, format!("{} never changes in the loop", quote(condition.text())), evidence))
}
