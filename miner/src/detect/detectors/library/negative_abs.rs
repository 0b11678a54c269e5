//! `Math.abs` of a hash or a random number is trusted not to be negative.

use super::constants::{integer_value, origin};
use super::operands::{argument, is_static_call, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "negative-abs",
    family: "arithmetic",
    title: "`Math.abs` can leave a hash negative",
    why: "The smallest `int` or `long` has no positive counterpart, so `Math.abs` returns it unchanged. \
          `Math.floorMod` is never negative for a positive divisor.",
    example: [
        "int slot(String key, int slots) {\n    return Math.abs(key.hashCode()) % slots;\n}",
        "int slot(String key, int slots) {\n    return Math.floorMod(key.hashCode(), slots);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.75,
    suppressed_by: &["MathAbsoluteNegative", "MathAbsoluteRandom"],
    looks_at: &[Kind::Binary],
    find,
};

fn find<'t>(unit: &Unit<'t>, remainder: Node<'t>) -> Option<Finding> {
    let (left, right) = sides(remainder).filter(|_| remainder.operator() == "%")?;
    let absolute = origin(unit, left);
    let source = origin(
        unit,
        argument(absolute, 0).filter(|_| is_static_call(unit, absolute, "java.lang.Math", &["abs"]))?,
    );
    let is_any_number = match source.name() {
        "hashCode" | "hash" => source.kind() == Kind::Call,
        "nextInt" | "nextLong" => source.arguments().next().is_none(),
        _ => false,
    };
    // The smallest value divides by a power of two exactly.
    if !is_any_number || integer_value(unit, right).is_some_and(|divisor| divisor.count_ones() == 1) {
        return None;
    }
    // The method tests for a negative result itself.
    if remainder.member()?.descendants().any(|test| test.operator() == "<" && test.text().ends_with(" 0")) {
        return None;
    }
    // Or it takes the absolute value once more.
    let result = remainder.parent().map_or("", Node::name);
    if !result.is_empty() && remainder.member()?.text().contains(&format!("abs({result})")) {
        return None;
    }
    let evidence =
        format!("{} can be `MIN_VALUE`, and the remainder then keeps its sign.", quote(source.text()));
    let finding = Finding::new(remainder, format!("{} can be negative", quote(remainder.text())), evidence);
    // Unlike `floorMod`, this keeps every other value in the slot that it has.
    let (inner, divisor) = (argument(absolute, 0)?, remainder.child(Role::Right)?);
    let function = absolute.child(Role::Object).map_or(String::new(), |class| format!("{}.", class.text()));
    let fixed = format!("{function}abs({} % {})", inner.text(), divisor.text());
    Some(if absolute == left { finding.with_fix(remainder.range(), fixed) } else { finding })
}
