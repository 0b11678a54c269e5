//! A shift or mask that throws away every bit of its operand, or shifts an `int` as if it were a `long`.

use super::constants::integer_value;
use super::operands::{is_typed, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "lost-bits",
    family: "arithmetic",
    title: "A shift or mask loses the bits that it is meant to move",
    why: "Mask a byte before shifting it into place, and widen a value to `long` before shifting it by \
          32 or more.",
    example: [
        "int high(byte[] bytes) {\n    return (bytes[0] << 8) & 0xFF;\n}",
        "int high(byte[] bytes) {\n    return (bytes[0] & 0xFF) << 8;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.95,
    suppressed_by: &["BadShiftAmount", "ShiftOutOfRange"],
    looks_at: &[Kind::Binary],
    find,
};

fn find<'t>(unit: &Unit<'t>, operation: Node<'t>) -> Option<Finding> {
    let (left, right) =
        sides(operation).filter(|_| matches!(operation.operator(), "&" | "<<" | ">>" | ">>>"))?;
    let amount = integer_value(unit, right)?;
    let inner = || integer_value(unit, sides(left)?.1);
    let is_below = |mask: i64, bits: i64| (1..31).contains(&bits) && mask > 0 && mask >> bits == 0;
    let evidence = match (left.operator(), operation.operator()) {
        ("<<", "&") if is_below(amount, inner()?) => {
            format!("The shift clears the low {} bits, and the mask keeps only those.", inner()?)
        }
        ("&", ">>" | ">>>") if inner().is_some_and(|mask| is_below(mask, amount)) => {
            format!("The mask keeps only bits that the shift by {amount} then drops.")
        }
        (_, "<<" | ">>" | ">>>")
            if (32..64).contains(&amount) && is_typed(unit, left, &["byte", "short", "char", "int"]) =>
        {
            let title = format!("An `int` is shifted by {amount} bits");
            let evidence = format!(
                "{} is not a `long`, so Java shifts it by {} instead.",
                quote(left.text()),
                amount % 32
            );
            return Some(Finding::new(operation, title, evidence));
        }
        _ => return None,
    };
    let finding = Finding::new(operation, format!("{} is always zero", quote(operation.text())), evidence);
    // The terms of one statement share the mistake.
    let statement = operation.enclosing_statement();
    Some(Finding { cause: statement.map(|statement| statement.range().start), ..finding })
}
