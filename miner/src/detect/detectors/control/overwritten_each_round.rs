//! A loop that puts each element's result in the same place, so that only the last one counts.

use super::statements::{expression_of, is_jump, local_named, mentions, sides, words_of};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "overwritten-each-round",
    family: "lost-value",
    title: "Each round of a loop overwrites the one before",
    why: "Only the last element counts. The results were probably meant to be combined, or kept apart.",
    example: [
        "int total(List<String> names) {\n    int total = 0;\n    for (String name : names) {\n        total = name.length();\n    }\n    return total;\n}",
        "int total(List<String> names) {\n    int total = 0;\n    for (String name : names) {\n        total += name.length();\n    }\n    return total;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.7,
    suppressed_by: &[],
    looks_at: &[Kind::ForEach],
    find,
};

/// Whether code gives the same in each round: the loop declares, assigns and commands none of its names.
fn is_invariant<'t>(code: Node<'t>, repeated: Node<'t>) -> bool {
    let changes = |other: Node<'t>| {
        other.is_written()
            || other.role() == Role::Name && !matches!(other.parent_kind(), Kind::Call | Kind::FieldAccess)
    };
    let steps = |call: Node<'t>| {
        call.kind() == Kind::Call
            && starts_with_word(
                call.name(),
                &["next", "read", "poll", "increment", "getAnd", "size", "random", "generate", "new"],
            )
    };
    !code.descendants().any(|part| steps(part) || matches!(part.kind(), Kind::New | Kind::Update))
        && !repeated
            .leaves()
            .any(|other| other.kind() == Kind::Name && changes(other) && code.has_code(other))
}

fn overwritten<'t>(unit: &Unit<'t>, repeated: Node<'t>, code: Node<'t>) -> Option<Finding> {
    let (target, value) = match code.name() {
        "put" => (code.child(Role::Object)?, code.arguments().nth(1)?),
        _ => sides(code).filter(|_| code.operator() == "=")?,
    };
    let variable = local_named(unit, target).filter(|variable| !repeated.contains(variable.name))?;
    let uses = unit.uses(variable);
    // The name may say that the last one is wanted.
    if !mentions(value, repeated.name())
        || uses.iter().any(|each| repeated.contains(*each) && *each != target)
        || !uses.iter().any(|each| each.index() > target.index() && !each.is_written())
        || words_of(target.text())
            .iter()
            .any(|word| ["last", "latest", "previous", "prev", "end"].contains(&word.as_str()))
    {
        return None;
    }
    let place = match code.arguments().next() {
        Some(key) => (is_invariant(key, repeated) && unit.is_a(target, "java.util.Map"))
            .then(|| format!("The key {}", quote(key.text())))?,
        // A verdict or a sum starts from a neutral value. Anything else may be taken from a sole element.
        None => {
            let start = variable.initializer()?;
            let is_sum = start.text() == "0"
                && words_of(target.text())
                    .iter()
                    .any(|word| ["total", "sum", "count"].contains(&word.as_str()));
            (start.kind() == Kind::Boolean || is_sum).then(|| quote(target.text()))?
        }
    };
    let evidence =
        format!("{place} is set anew for each {}, and nothing in the loop reads it.", quote(repeated.name()));
    Some(Finding::new(target, format!("Only the last {} counts", quote(repeated.name())), evidence))
}

fn find<'t>(unit: &Unit<'t>, repeated: Node<'t>) -> Option<Finding> {
    let body = repeated.child(Role::Body)?;
    // A loop that skips or leaves is a search.
    if body.descendants().any(|part| is_jump(part) && part.kind() != Kind::Throw) {
        return None;
    }
    body.statements().into_iter().filter_map(expression_of).find_map(|code| overwritten(unit, repeated, code))
}
