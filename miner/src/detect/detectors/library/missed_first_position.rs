//! `indexOf(…) > 0` is used to ask whether a list has an element, and misses the first one.

use super::operands::{argument, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "missed-first-position",
    family: "other-pitfall",
    title: "`indexOf(…) > 0` misses the first element",
    why: "`indexOf` gives 0 for the first element and -1 for none. Use `contains`, or `>= 0`.",
    example: [
        "boolean isSold(List<String> names, String name) {\n    return names.indexOf(name) > 0;\n}",
        "boolean isSold(List<String> names, String name) {\n    return names.indexOf(name) >= 0;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::Binary],
    find,
};

const BACKWARD: [&str; 5] = ["Up", "Back", "Prev", "Previous", "Left"];

fn find<'t>(unit: &Unit<'t>, test: Node<'t>) -> Option<Finding> {
    let (search, _) = sides(test)
        .filter(|(left, right)| test.operator() == ">" && left.name() == "indexOf" && right.text() == "0")?;
    // In a string, a separator at the very start is often meant not to count.
    if !unit.is_a(search.child(Role::Object)?, "java.util.List") {
        return None;
    }
    // Code that goes on to use the position, say for the element before it, means what it says.
    if test.member()?.descendants().filter(|node| node.hash() == search.hash()).count() > 1 {
        return None;
    }
    // So does code that asks whether there is a step back.
    let statement = test.enclosing_statement().unwrap_or(test);
    let mut names = statement.leaves().map(Node::text).chain(test.member().map(Node::name));
    let looks_back = |name: &str| {
        name.match_indices(char::is_uppercase).any(|(at, _)| starts_with_word(&name[at..], &BACKWARD))
    };
    if names.any(looks_back) {
        return None;
    }
    let evidence =
        format!("The test is false when {} is the first element.", quote(argument(search, 0)?.text()));
    // No button: `> 0` is right for "has an element before it", and `>=` would break that.
    Some(Finding::new(test, format!("{} misses position 0", quote(test.text())), evidence))
}
