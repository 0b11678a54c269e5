//! A cast or a shift binds to other operands than it seems to, or `^` is taken for a power or a mask.

use super::constants::integer_value;
use super::operands::{is_integral, is_typed, outermost, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "misgrouped-arithmetic",
    family: "arithmetic",
    title: "An operator works on other values than it seems to",
    why: "A cast binds more tightly than `*` and `/`, `+` binds more tightly than a shift, and `^` is \
          exclusive or.",
    example: [
        "int pick(int count) {\n    return (int) Math.random() * count;\n}",
        "int pick(int count) {\n    return (int) (Math.random() * count);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.88,
    suppressed_by: &["OperatorPrecedence", "XorPower"],
    looks_at: &[Kind::Binary],
    find,
};

fn find<'t>(unit: &Unit<'t>, operation: Node<'t>) -> Option<Finding> {
    let (left, right) = (operation.child(Role::Left)?, operation.child(Role::Right)?);
    let report = |title: &str, evidence| Some(Finding::new(operation, title.to_owned(), evidence));
    match operation.operator() {
        "*" | "/" if left.kind() == Kind::Cast && is_integral(unit, left) => {
            let value = left.child(Role::Value)?;
            let is_fraction = matches!(value.name(), "random" | "nextDouble" | "nextFloat")
                && value.arguments().next().is_none();
            // A small divisor is used on durations and sizes, which mostly fit.
            let is_large = || {
                matches!(
                    value.name(),
                    "currentTimeMillis" | "nanoTime" | "getTime" | "toEpochMilli" | "getTimeInMillis"
                ) || integer_value(unit, right).is_some_and(|divisor| divisor >= 1_000_000)
            };
            let effect = match operation.operator() {
                "*" if is_fraction => "is always 0",
                "/" if is_typed(unit, left, &["int"]) && is_typed(unit, value, &["long"]) && is_large() => {
                    "overflows before it is divided"
                }
                _ => return None,
            };
            let finding = report(
                "The cast applies before the arithmetic",
                format!("{} {effect}.", quote(left.text())),
            )?;
            let range = value.range().start..operation.range().end;
            let fixed = format!("({})", &operation.source()[range.clone()]);
            // With another factor outside the cast, or a wider operand, there is more than one repair.
            let is_certain = is_typed(unit, right, &["int"])
                && is_typed(unit, left, &["int", "long"])
                && !matches!(operation.parent()?.operator(), "*" | "/");
            Some(if is_certain { finding.with_fix(range, fixed) } else { finding })
        }
        // `1 << 8 + n` is a power of two, as it seems.
        "<<" if right.operator() == "+" && !left.is_constant() => {
            let (bits, added) = sides(right).filter(|(bits, _)| bits.kind() == Kind::Integer)?;
            integer_value(unit, bits).filter(|count| matches!(count, 8 | 16 | 24 | 32 | 48))?;
            report(
                "The addition is part of the shift",
                format!("{} is added to the distance, not to the shifted value.", quote(added.text())),
            )
        }
        "^" if matches!(left.text(), "2" | "10") && right.text().parse::<u8>().is_ok() => {
            let value = integer_value(unit, left)? ^ integer_value(unit, right)?;
            report("`^` is not a power", format!("{} is {value}.", quote(operation.text())))
        }
        "^" if right.is_constant() && !right.kind().is_literal() && !left.is_constant() => {
            let test = outermost(operation).parent().filter(|test| test.operator() == ">")?;
            sides(test).filter(|(_, zero)| zero.text() == "0")?;
            report(
                "`^` does not test a flag",
                format!("The test holds whenever any other bit of {} is set.", quote(left.text())),
            )
        }
        _ => None,
    }
}
