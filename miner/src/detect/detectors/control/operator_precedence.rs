//! `data[0] & 0xFF << 8`, or `isOpen && day == 6 || day == 7`: operators that bind otherwise than they read.

use super::statements::{mentions, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "operator-precedence",
    family: "other-pitfall",
    title: "An expression is grouped otherwise than it reads",
    why: "Parentheses are probably missing.",
    example: [
        "int high(byte[] data) {\n    return data[0] & 0xFF << 8;\n}",
        "int high(byte[] data) {\n    return (data[0] & 0xFF) << 8;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.82,
    suppressed_by: &["OperatorPrecedence"],
    looks_at: &[Kind::Binary],
    find,
};

/// What a test compares with a constant.
fn subject(test: Node<'_>) -> Option<u64> {
    let (left, right) = sides(test).filter(|_| test.kind() != Kind::Binary || test.operator() == "==")?;
    match (left.is_constant(), right.is_constant() || test.kind() == Kind::InstanceOf) {
        _ if right.kind() == Kind::Null => None,
        (false, true) => Some(left.hash()),
        (true, false) => Some(right.hash()),
        _ => None,
    }
}

fn is_deadline(test: Node<'_>) -> bool {
    mentions(test, "currentTimeMillis") || mentions(test, "nanoTime")
}

fn find<'t>(_: &Unit<'t>, outer: Node<'t>) -> Option<Finding> {
    let (left, right) = sides(outer)?;
    let is_byte_mask = |code: Node<'t>| code.text().eq_ignore_ascii_case("0xff");
    let (inner, effect) = match (outer.operator(), left.operator(), right.operator()) {
        ("&", _, "+") if is_byte_mask(right.leaves().next()?) => (right, "the sum is the mask"),
        // Of an array's element only the low byte is wanted, where a whole word may be masked higher up.
        ("&", _, "<<") if left.kind() == Kind::Index && is_byte_mask(right.child(Role::Left)?) => {
            (right, "the mask is shifted, and not the value")
        }
        ("==" | "!=", "+", _) if right.kind() == Kind::Null => {
            (left, "the whole text is compared with null, which it never is")
        }
        ("||", "&&", _) => {
            let (guard, first) = sides(left)?;
            let tested = subject(first).filter(|tested| Some(*tested) == subject(right))?;
            // A null test that is joined wrongly has a detector of its own. A new line shows the grouping.
            let is_laid_out = !left.text().contains('\n') && outer.text().contains('\n');
            if is_laid_out || guard.descendants().any(|part| part.hash() == tested) {
                return None;
            }
            (left, "its first test does not apply to the alternative after the `||`")
        }
        ("||", _, "&&")
            if outer.parent()?.parent_kind() == Kind::While
                && is_deadline(right.child(Role::Right)?)
                && !is_deadline(left) =>
        {
            (right, "the deadline does not end the loop while the test before the `||` holds")
        }
        _ => return None,
    };
    let title = format!("`{}` binds more tightly than `{}`", inner.operator(), outer.operator());
    let evidence = format!("{} is one operand, so {effect}.", quote(inner.text()));
    Some(Finding::new(outer.child(Role::Operator)?, title, evidence))
}
