//! `a == a`, `a.equals(a)` or `x && x`, where one side was meant to be something else.

use super::shapes::is_repeatable;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "identical-operands",
    family: "wrong-name",
    title: "Both operands are the same",
    why: "One of them was probably meant to be another value, which now goes unchecked.",
    example: [
        "boolean isSameSize(List<String> mine, List<String> theirs) {\n    return mine.size() == mine.size();\n}",
        "boolean isSameSize(List<String> mine, List<String> theirs) {\n    return mine.size() == theirs.size();\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.9,
    suppressed_by: &["IdentityBinaryExpression", "SelfEquals", "SelfComparison"],
    looks_at: &[Kind::Binary, Kind::Call],
    find,
};

const COMPARING: [&str; 8] =
    ["equals", "equalsIgnoreCase", "compareTo", "compareToIgnoreCase", "compare", "deepEquals", "max", "min"];

/// How far back in a chain of `&&` or `||` an operand is looked for.
const MAX_OPERANDS: usize = 30;

fn find<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Finding> {
    let (repeated, operation) = match node.kind() {
        Kind::Call => (repeated_argument(node)?, node.name()),
        _ => (repeated_operand(unit, node)?, node.operator()),
    };
    // Constants are spelled out for the reader, as in `1024 / 1024`.
    let is_constant = repeated.leaves().all(|leaf| leaf.kind() != Kind::Name) || repeated.is_constant();
    if is_constant || !is_repeatable(repeated) {
        return None;
    }
    let evidence = match operation {
        "&&" | "||" | "&" | "|" | "max" | "min" => "The second one adds nothing.",
        _ => "The result is the same whatever the value is.",
    };
    Some(Finding::new(
        repeated,
        format!("{} stands on both sides of `{operation}`", quote(repeated.text())),
        evidence.to_owned(),
    ))
}

fn repeated_argument(call: Node<'_>) -> Option<Node<'_>> {
    if !COMPARING.contains(&call.name()) {
        return None;
    }
    let (left, right) = match Vec::from_iter(call.arguments())[..] {
        [only] => (call.child(Role::Object)?, only),
        [left, right] => (left, right),
        _ => return None,
    };
    (left.hash() == right.hash()).then_some(right)
}

fn repeated_operand<'t>(unit: &Unit<'t>, binary: Node<'t>) -> Option<Node<'t>> {
    let (left, right) = (binary.child(Role::Left)?, binary.child(Role::Right)?);
    let is_same = |other: Node<'t>| other.without_parentheses().hash() == right.without_parentheses().hash();
    let is_repeated = match binary.operator() {
        operator @ ("&&" | "||" | "&" | "|") => {
            let chain = std::iter::successors(Some(left), |link| {
                link.child(Role::Left).filter(|_| link.operator() == operator)
            });
            let operands = chain.filter_map(|link| {
                if link.operator() == operator { link.child(Role::Right) } else { Some(link) }
            });
            // A call in between may change the answer.
            operands.take(MAX_OPERANDS).take_while(|each| is_repeatable(*each)).any(is_same)
        }
        // For a floating-point number this is the test for NaN.
        "==" | "!=" => {
            is_same(left)
                && unit.type_of(left).is_some_and(|own| !matches!(&*own.unboxed().name, "double" | "float"))
        }
        "<" | "<=" | ">" | ">=" | "-" | "/" | "%" | "^" => is_same(left),
        _ => false,
    };
    is_repeated.then_some(right)
}
