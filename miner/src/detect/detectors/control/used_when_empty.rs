//! `if (name.isEmpty()) greet(name)`: a branch that works on a value only when there is nothing in it.

use super::guards::{Guard, guards, is_disturbed};
use super::statements::{expression_of, is_plain, words_of};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, null_test, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "used-when-empty",
    family: "constant-condition",
    title: "A value is used only when it is empty",
    why: "The test is probably the wrong way round.",
    example: [
        "void add(List<String> names, String name) {\n    if (name.isEmpty()) {\n        names.add(name);\n    }\n}",
        "void add(List<String> names, String name) {\n    if (!name.isEmpty()) {\n        names.add(name);\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.82,
    suppressed_by: &["RedundantOperationOnEmptyContainer"],
    looks_at: &[Kind::If],
    find,
};

const WALKS: [&str; 5] = ["forEach", "stream", "entrySet", "keySet", "values"];

/// The value that is empty when a guard comes out as it did.
fn empty_value(guard: Guard<'_>) -> Option<Node<'_>> {
    match null_test(guard.test) {
        Some(test) => (guard.test.kind() == Kind::Call && !test.is_exact && test.if_null == guard.holds)
            .then_some(test.subject),
        None => guard
            .test
            .child(Role::Object)
            .filter(|_| guard.holds && matches!(guard.test.name(), "isEmpty" | "isBlank")),
    }
}

fn find<'t>(unit: &Unit<'t>, branching: Node<'t>) -> Option<Finding> {
    let (condition, then) = (branching.child(Role::Condition)?, branching.child(Role::Then)?);
    if !condition.text().contains("Empty") && !condition.text().contains("Blank") {
        return None;
    }
    let own = guards(unit, then).into_iter().filter(|guard| condition.contains(guard.test));
    own.filter_map(|guard| Some((guard.test, empty_value(guard)?))).find_map(|(test, value)| {
        let is_it = |part: &Node<'t>| part.hash() == value.hash() && part.is_expression();
        let place = then.descendants().find(is_it).filter(|_| is_plain(value))?;
        let is_walked = place.parent_kind() == Kind::ForEach
            || place.receiver_of().is_some_and(|call| WALKS.contains(&call.name()));
        // A branch that leaves or has an `else` deals with the empty case, and may well name the value.
        let is_handed_on = || {
            let [only] = then.statements()[..] else { return false };
            let stores = |call: Node<'t>| starts_with_word(call.name(), &["add", "set", "put", "append", "with"]);
            branching.child(Role::Else).is_none()
                && branching.role() != Role::Else
                && place.passed_to().is_some()
                && expression_of(only).is_some_and(stores)
                && !words_of(only.text()).iter().any(|word| COMPLAINTS.contains(&word.as_str()))
                // A helper may be handed a collection to fill.
                && (unit.is_a(value, "java.lang.String") || place.passed_to().is_some_and(|call| stores(call) && call.child(Role::Object).is_some() && call.arguments().count() == 1) || test.name().contains("Blank"))
        };
        (!is_disturbed(unit, value, test, place) && (is_walked || is_handed_on())).then(|| {
            let evidence = format!("Line {} works on it, in the branch that runs when there is nothing in it.", unit.line(place));
            Finding::new(test, format!("{} is used only when it is empty", quote(value.text())), evidence)
        })
    })
}

/// Words that show that the empty value is being reported.
const COMPLAINTS: [&str; 9] =
    ["error", "errors", "empty", "blank", "missing", "invalid", "warning", "required", "failure"];
