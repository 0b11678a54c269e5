//! Whole numbers are divided, and the result is then treated as if it had a fraction.

use super::constants::integer_value;
use super::operands::{is_integral, is_static_call, is_typed, outermost, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "integer-division",
    family: "arithmetic",
    title: "A division drops the fraction that its use expects",
    why: "Dividing two whole numbers rounds toward zero before the result is converted. Cast one \
          operand to `double` first.",
    example: [
        "double share(int sold, int total) {\n    return sold / total;\n}",
        "double share(int sold, int total) {\n    return (double) sold / total;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.82,
    suppressed_by: &["IntegerDivisionInFloatingPointContext", "NarrowCalculation"],
    looks_at: &[Kind::Binary],
    find,
};

fn find<'t>(unit: &Unit<'t>, division: Node<'t>) -> Option<Finding> {
    let (left, right) = sides(division).filter(|_| division.operator() == "/")?;
    if !is_integral(unit, left) || !is_integral(unit, right) {
        return None;
    }
    let divisor = integer_value(unit, right);
    // Constants that divide exactly lose nothing.
    if integer_value(unit, left).zip(divisor).is_some_and(|(a, b)| a.checked_rem(b) == Some(0)) {
        return None;
    }
    let mut value = outermost(division);
    let mut parent = value.parent()?;
    // `sold / total * 100` is a percentage.
    if parent.operator() == "*" && parent.child(Role::Right)?.text() == "100" && divisor.is_none() {
        value = outermost(parent);
        parent = value.parent()?;
    }
    // `1 - free / total` is a share as well.
    if parent.operator() == "-" && parent.child(Role::Left)?.text() == "1" {
        value = outermost(parent);
        parent = value.parent()?;
    }
    let rounding =
        value.passed_to().filter(|call| is_static_call(unit, *call, "java.lang.Math", &["ceil", "round"]));
    let is_floating = |node| is_typed(unit, node, &["float", "double"]);
    let expects_fraction = match parent.kind() {
        // Halving finds a middle pixel or element, where the fraction is not wanted.
        _ if divisor == Some(2) && left.operator() != "+" && !left.is_constant() => false,
        // `(double) (cents / 10) / 10` rounds to one decimal on purpose.
        Kind::Cast => is_floating(parent) && outermost(parent).parent()?.operator() != "/",
        Kind::Binary => {
            parent.operator() == "*" && is_floating(parent) && (divisor.is_none() || left.is_constant())
        }
        Kind::Declarator | Kind::Assignment | Kind::Return => {
            unit.expected_type(value).is_some_and(|expected| expected.is("double") || expected.is("float"))
        }
        _ => false,
    };
    // `round(height / grid) * grid` cuts down to a multiple, with the rounding or without.
    let multiple = rounding.filter(|call| call.name() == "round").and_then(Node::parent);
    if multiple.is_some_and(|product| {
        product.operator() == "*" && product.parts().any(|factor| factor.hash() == right.hash())
    }) {
        return None;
    }
    let evidence = match rounding {
        Some(call) => {
            format!("Both operands are whole numbers, so `Math.{}` has nothing left to round.", call.name())
        }
        None if expects_fraction => {
            "Both operands are whole numbers, yet the result is used as a floating-point number.".to_owned()
        }
        None => return None,
    };
    let finding = Finding::new(division, format!("{} loses its fraction", quote(division.text())), evidence);
    // `ceil` takes only a `double`, so nothing else changes its type. A box cannot be cast to one.
    let first = division.child(Role::Left)?;
    let can_cast = first.kind() != Kind::Binary && unit.type_of(first)?.is_primitive();
    Some(match rounding {
        Some(call) if call.name() == "ceil" && can_cast => {
            finding.with_fix(first.range(), format!("(double) {}", first.text()))
        }
        _ => finding,
    })
}
