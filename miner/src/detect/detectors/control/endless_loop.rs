//! A loop whose condition nothing in it changes, and that has no other way out.

use super::statements::{expression_of, is_jump, is_plain, local_named, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, is_incidental, null_test};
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

/// `while ((cause = error.getCause()) != null)`, which takes the same link in each round.
fn stuck_walk(repeated: Node<'_>, condition: Node<'_>) -> Option<Finding> {
    const LINKS: [&str; 6] =
        ["getCause", "getParent", "getParentFile", "getParentNode", "getSuperclass", "getNextSibling"];
    let tested = null_test(condition).map(|test| test.subject.without_parentheses());
    let step = tested.filter(|store| store.kind() == Kind::Assignment).or_else(|| {
        // Or the body's only assignment to what is tested.
        let tested = tested?;
        let mut writes = repeated
            .child(Role::Body)?
            .leaves()
            .filter(|name| name.hash() == tested.hash() && name.is_written());
        writes.next().filter(|_| writes.next().is_none())?.parent()
    })?;
    let link = step.child(Role::Right).filter(|link| LINKS.contains(&link.name()))?;
    let start = link.child(Role::Object).filter(|start| start.kind() == Kind::Name)?;
    // The body may move the start on, or take a node out of its tree.
    let is_moved = repeated.leaves().any(|name| {
        name.hash() == start.hash() && name != start && name.receiver_of().is_none_or(|call| !is_plain(call))
    }) || link.name() == "getNextSibling" && repeated.text().contains("Child(");
    (!is_moved).then(|| {
        let evidence = format!(
            "The loop does not change {}, so it never gets past the first link.",
            quote(start.text())
        );
        Finding::new(link, format!("{} is the same in each round", quote(link.text())), evidence)
    })
}

/// A `continue` that jumps over the step at the end of a `while`, when nothing has changed yet.
fn skipped_step<'t>(unit: &Unit<'t>, repeated: Node<'t>, condition: Node<'t>) -> Option<Finding> {
    let statements = repeated.child(Role::Body).filter(|_| repeated.kind() == Kind::While)?.statements();
    let step = expression_of(*statements.last()?)?;
    let moved =
        step.parts().next().filter(|moved| moved.is_written() && local_named(unit, *moved).is_some())?;
    if !is_plain(condition) || sides(condition).is_none_or(|(left, _)| left.hash() != moved.hash()) {
        return None;
    }
    let mut idle = statements.iter().take_while(|each| is_plain(**each) || is_incidental(**each));
    let jump = idle.find_map(|each| {
        each.child(Role::Then)?.statements().pop().filter(|last| last.text() == "continue;")
    })?;
    let evidence = format!(
        "Line {} is what moves the loop on, so the next round is the same as this one.",
        unit.line(step)
    );
    Some(Finding::new(jump, format!("This `continue` skips {}", quote(step.text())), evidence))
}

fn find<'t>(unit: &Unit<'t>, repeated: Node<'t>) -> Option<Finding> {
    let condition = repeated.child(Role::Condition)?.without_parentheses();
    if let Some(finding) = stuck_walk(repeated, condition).or_else(|| skipped_step(unit, repeated, condition))
    {
        return Some(finding);
    }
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
