//! A product is worked out as an `int`, and widened to `long` only after it has overflowed.

use super::constants::integer_value;
use super::operands::{is_typed, outermost, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "int-overflow",
    family: "arithmetic",
    title: "An `int` product overflows before it becomes a `long`",
    why: "Java picks the width from the operands, not from where the result goes. Make the first \
          operand a `long`.",
    example: [
        "long toMillis(int days) {\n    return days * 24 * 3600 * 1000;\n}",
        "long toMillis(int days) {\n    return days * 24L * 3600 * 1000;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.82,
    suppressed_by: &["IntLongMath", "IntegerMultiplicationImplicitCastToLong", "NarrowCalculation"],
    looks_at: &[Kind::Binary],
    find,
};

/// With a smaller factor, such as seconds to milliseconds, everyday values fit.
const LARGE_FACTOR: i64 = 1_000_000;

fn find<'t>(unit: &Unit<'t>, product: Node<'t>) -> Option<Finding> {
    let whole = outermost(product);
    let parent = whole.parent().filter(|_| product.operator() == "*")?;
    if !is_typed(unit, product, &["int"]) || !is_widened(unit, whole, parent) {
        return None;
    }
    let (mut factor, mut unknown, mut pending) = (1i64, Vec::new(), vec![product]);
    while let Some(part) = pending.pop() {
        match sides(part).filter(|_| part.operator() == "*") {
            Some((left, right)) => pending.extend([right, left]),
            None => match integer_value(unit, part) {
                Some(value) => factor = factor.saturating_mul(value),
                None => unknown.push(part),
            },
        }
    }
    let most = i64::from(i32::MAX);
    // Seconds since 1970 are large, whatever the factor.
    let is_date = factor == 1000
        && whole
            .passed_to()
            .is_some_and(|call| matches!(call.callee_name(), "Date" | "Timestamp" | "ofEpochMilli"));
    let evidence = match unknown[..] {
        [] if factor > most => format!("Its value, {factor}, does not fit in an `int`."),
        // Another file's constant, a remainder and a bounded random number are probably small.
        [only] if only.is_constant() || only.operator() == "%" || only.name() == "nextInt" => return None,
        [only] if factor >= LARGE_FACTOR || is_date => {
            format!("It wraps around once {} is over {}.", quote(only.text()), most / factor)
        }
        [_, _, ..] if parent.kind() == Kind::Cast => {
            "The cast applies only after the multiplication.".to_owned()
        }
        _ => return None,
    };
    let finding =
        Finding::new(product, format!("{} is multiplied as an `int`", quote(product.text())), evidence);
    let first = std::iter::successors(Some(product), |part| part.child(Role::Left)).last()?;
    let fixed = match first.kind() {
        // A hexadecimal `int` may be negative where the `long` is not.
        Kind::Integer if !first.text().starts_with('0') => format!("{}L", first.text()),
        // What is in parentheses may overflow by itself.
        Kind::Name | Kind::FieldAccess | Kind::Call => format!("(long) {}", first.text()),
        _ => return Some(finding),
    };
    Some(finding.with_fix(first.range(), fixed))
}

fn is_widened<'t>(unit: &Unit<'t>, value: Node<'t>, parent: Node<'t>) -> bool {
    match parent.kind() {
        Kind::Cast => is_typed(unit, parent, &["long"]),
        Kind::Binary | Kind::Assignment => sides(parent)
            .is_some_and(|(left, right)| is_typed(unit, left, &["long"]) || is_typed(unit, right, &["long"])),
        _ => unit.expected_type(value).is_some_and(|expected| expected.is("long")),
    }
}
