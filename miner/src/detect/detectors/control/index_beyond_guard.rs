//! `args[1]` under `args.length == 1`: an element that the test of the length does not vouch for.

use super::guards::{Guard, guards, is_disturbed};
use super::statements::{is_plain, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "index-beyond-guard",
    family: "constant-condition",
    title: "An index lies beyond what its guard allows",
    why: "The index or the test is off by one, or the test is the wrong way round.",
    example: [
        "String port(String[] parts) {\n    return parts.length > 0 ? parts[1] : \"80\";\n}",
        "String port(String[] parts) {\n    return parts.length > 1 ? parts[1] : \"80\";\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.88,
    suppressed_by: &["ConstantConditions"],
    looks_at: &[Kind::Index, Kind::Call],
    find,
};

/// What a test says of a length: at least the first, and at most the second.
fn bounds(guard: Guard<'_>, whole: Node<'_>) -> Option<(u32, u32)> {
    let is_about =
        |code: Node<'_>| code.child(Role::Object).is_some_and(|object| object.hash() == whole.hash());
    if guard.test.kind() == Kind::Call {
        let is_emptiness = match null_test(guard.test) {
            Some(test) if guard.test.name().contains("Empty") && test.subject.hash() == whole.hash() => {
                test.if_null
            }
            _ if guard.test.name() == "isEmpty" && is_about(guard.test) => true,
            _ => return None,
        };
        return Some(if is_emptiness == guard.holds { (0, 0) } else { (1, u32::MAX) });
    }
    let (left, right) = sides(guard.test)?;
    let is_reversed = left.kind() == Kind::Integer;
    let (size, limit) = if is_reversed { (right, left) } else { (left, right) };
    let limit = u32::from(limit.text().parse::<u16>().ok().filter(|_| is_size(size) && is_about(size))?);
    let operator = guard.test.operator();
    if matches!(operator, "==" | "!=") {
        return match (operator == "==") == guard.holds {
            true => Some((limit, limit)),
            false => (limit == 0).then_some((1, u32::MAX)),
        };
    }
    let is_above = (operator.starts_with('>') != is_reversed) == guard.holds;
    let step = u32::from(operator.ends_with('=') != guard.holds);
    Some(if is_above { (limit + step, u32::MAX) } else { (0, limit.checked_sub(step)?) })
}

fn is_size(code: Node<'_>) -> bool {
    matches!(code.name(), "length" | "size")
}

fn find<'t>(unit: &Unit<'t>, access: Node<'t>) -> Option<Finding> {
    let index = match access.name() {
        "get" | "charAt" | "remove" => access.arguments().next()?,
        _ => access.child(Role::Index)?,
    };
    let position = index.text().parse::<u32>().ok()?;
    let whole = access.child(Role::Object).filter(|whole| is_plain(*whole))?;
    let all = Vec::from_iter(guards(unit, access).into_iter().filter(|guard| guard.test.has_code(whole)));
    let (nearest, (least, most)) = all.iter().find_map(|guard| Some((guard.test, bounds(*guard, whole)?)))?;
    let is_outside = position >= most;
    // That a list is not empty is often all that is asked before its fixed shape is relied on.
    let is_short_by_one = least == position && nearest.operator().starts_with(['<', '>']) && least > 0;
    // Any other test of it may make up the difference.
    let is_sole = || {
        all.iter().all(|guard| match bounds(*guard, whole) {
            Some((other, _)) => other <= position,
            None => {
                null_test(guard.test).is_some()
                    || guard.test.descendants().any(|part| part.kind() == Kind::Index && part.has_code(whole))
            }
        })
    };
    let is_sequence = || {
        access.kind() == Kind::Index
            || unit.is_a(whole, "java.util.List")
            || unit.is_a(whole, "java.lang.CharSequence")
    };
    if !(is_outside || is_short_by_one && is_sole())
        || !is_sequence()
        || is_disturbed(unit, whole, nearest, access)
    {
        return None;
    }
    let (test, line) = (quote(nearest.text()), unit.line(nearest));
    let (title, evidence) = match (is_outside, most) {
        (true, 0) => ("is always out of range", format!("It is empty here, by {test} on line {line}.")),
        (true, _) => (
            "is always out of range",
            format!("The length is at most {most} here, by {test} on line {line}."),
        ),
        _ => (
            "can be out of range",
            format!("After {test} on line {line}, the length can be {least}, and this needs {}.", least + 1),
        ),
    };
    let finding = Finding::new(access, format!("{} {title}", quote(access.text())), evidence);
    Some(Finding { cause: Some(nearest.range().start), ..finding })
}
