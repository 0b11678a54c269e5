//! `new BigDecimal(0.1)`, which keeps the error of the binary fraction.

use super::operands::{argument, is_typed};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "inexact-decimal",
    family: "arithmetic",
    title: "A `BigDecimal` is made from an inexact `double`",
    why: "The constructor keeps every binary digit, so comparisons and rounding go wrong. Give it the \
          number as a string.",
    example: [
        "BigDecimal rate() {\n    return new BigDecimal(0.1);\n}",
        "BigDecimal rate() {\n    return new BigDecimal(\"0.1\");\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.88,
    suppressed_by: &["BigDecimalLiteralDouble", "AvoidDecimalLiteralsInBigDecimalConstructor"],
    looks_at: &[Kind::New],
    find,
};

fn find<'t>(unit: &Unit<'t>, creation: Node<'t>) -> Option<Finding> {
    let literal = argument(creation, 0).filter(|first| first.kind() == Kind::Float)?;
    if creation.arguments().count() > 1 || !is_typed(unit, creation, &["java.math.BigDecimal"]) {
        return None;
    }
    let digits = literal.text().trim_end_matches(['d', 'D']).replace('_', "");
    let fraction = digits.split_once('.')?.1;
    // Halves, quarters and so on are exact.
    if fraction.parse::<u64>().ok()?.is_multiple_of(5u64.checked_pow(fraction.len() as u32)?) {
        return None;
    }
    let title = format!("{} is not {digits}", quote(creation.text()));
    let evidence = format!("Its value begins {:.25}.", digits.parse::<f64>().ok()?);
    Some(Finding::new(literal, title, evidence).with_fix(literal.range(), format!("\"{digits}\"")))
}
