//! The remainder of a hash, a random number or an ever-growing counter is used as a position.

use super::constants::origin;
use super::operands::{outermost, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "negative-index",
    family: "arithmetic",
    title: "A remainder that can be negative is used as an index",
    why: "`%` keeps the sign of its left operand, so the read throws. `Math.floorMod` is never negative \
          for a positive divisor.",
    example: [
        "String pick(String[] tills, String key) {\n    return tills[key.hashCode() % tills.length];\n}",
        "String pick(String[] tills, String key) {\n    return tills[Math.floorMod(key.hashCode(), tills.length)];\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.78,
    suppressed_by: &[],
    looks_at: &[Kind::Binary],
    find,
};

fn find<'t>(unit: &Unit<'t>, remainder: Node<'t>) -> Option<Finding> {
    let (left, right) = sides(remainder).filter(|_| remainder.operator() == "%")?;
    let source = origin(unit, left);
    let when = match source.name() {
        _ if source.kind() != Kind::Call || source.arguments().next().is_some() => return None,
        "hashCode" | "nextInt" => "about half of the time",
        "getAndIncrement" | "incrementAndGet" if grows_for_ever(unit, source.child(Role::Object)?) => {
            "once it has counted past 2³¹"
        }
        _ => return None,
    };
    let is_index = |value: &Node<'t>| {
        value.role() == Role::Index
            || value.passed_to().is_some_and(|call| {
                call.name() == "get"
                    && call.child(Role::Object).is_some_and(|list| unit.is_a(list, "java.util.List"))
            })
    };
    let value = outermost(remainder);
    let holder = value
        .parent()
        .filter(|parent| parent.kind() == Kind::Declarator)
        .and_then(|parent| unit.variable(parent.child(Role::Name)?));
    // Any earlier use may correct the sign.
    holder.map_or(Some(value), |variable| unit.uses(variable).first().copied()).filter(is_index)?;
    let evidence = format!("{} is negative {when}.", quote(source.text()));
    let finding = Finding::new(remainder, format!("{} can be negative", quote(remainder.text())), evidence);
    Some(finding.with_fix(remainder.range(), format!("Math.floorMod({}, {})", left.text(), right.text())))
}

/// An `AtomicInteger` field that nothing resets or counts down.
fn grows_for_ever<'t>(unit: &Unit<'t>, counter: Node<'t>) -> bool {
    let only_grows = |used: Node<'t>| {
        used.receiver_of()
            .is_some_and(|call| matches!(call.name(), "getAndIncrement" | "incrementAndGet" | "get"))
    };
    unit.is_a(counter, "java.util.concurrent.atomic.AtomicInteger")
        && unit.tree.left_out.is_empty()
        && unit
            .variable_of(counter)
            .is_some_and(|field| field.is_field() && unit.field_uses(field).into_iter().all(only_grows))
}
