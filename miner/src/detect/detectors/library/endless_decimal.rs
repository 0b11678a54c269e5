//! A `BigDecimal` is divided with no scale or rounding, which throws if the quotient does not end.

use super::constants::{integer_value, origin};
use super::operands::{argument, is_typed};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "endless-decimal",
    family: "arithmetic",
    title: "A `BigDecimal` is divided without rounding",
    why: "A quotient such as 1/3 throws `ArithmeticException`. Give `divide` a scale and a \
          `RoundingMode`.",
    example: [
        "BigDecimal share(BigDecimal total, int count) {\n    return total.divide(BigDecimal.valueOf(count));\n}",
        "BigDecimal share(BigDecimal total, int count) {\n    return total.divide(BigDecimal.valueOf(count), 2, RoundingMode.HALF_UP);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.8,
    suppressed_by: &["BigDecimalMethodWithoutRoundingCalled"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let divisor = argument(call, 0).filter(|_| call.name() == "divide" && call.arguments().count() == 1)?;
    if !is_typed(unit, call.child(Role::Object)?, &["java.math.BigDecimal"]) {
        return None;
    }
    let source = origin(unit, divisor);
    let number = argument(source, 0)
        .filter(|_| matches!(source.callee_name(), "valueOf" | "BigDecimal"))
        .unwrap_or(source);
    let can_repeat =
        match integer_value(unit, number).or_else(|| number.text().trim_matches('"').parse().ok()) {
            // Twos and fives divide a power of ten.
            Some(value) => value > 0 && 10i128.pow(38) % i128::from(value) != 0 && value.count_ones() > 1,
            // A constant or a factor that is out of sight is mostly a power of ten.
            None => {
                let text = origin(unit, number).text().to_ascii_lowercase();
                !divisor.is_constant()
                    && !number.is_constant()
                    && !["pow", "ten", "hundred", "factor", "unit", "scale", "multiplier"]
                        .iter()
                        .any(|word| text.contains(word))
            }
        };
    let evidence = format!("Dividing by {} need not give a decimal that ends.", quote(divisor.text()));
    can_repeat.then(|| Finding::new(divisor, "`divide` has no rounding mode".to_owned(), evidence))
}
