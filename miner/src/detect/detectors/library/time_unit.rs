//! A time in one unit is used where another unit is expected.

use super::constants::origin;
use super::operands::{argument, is_integral, is_static_call, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "time-unit",
    family: "arithmetic",
    title: "A time is used in the wrong unit",
    why: "Both are plain numbers, so the compiler cannot tell. Convert the value, or correct the unit \
          or the name that is wrong.",
    example: [
        "void pause(long delaySeconds) throws InterruptedException {\n    Thread.sleep(delaySeconds);\n}",
        "void pause(long delaySeconds) throws InterruptedException {\n    Thread.sleep(delaySeconds * 1000);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &["TimeUnitMismatch"],
    looks_at: &[Kind::Call, Kind::New, Kind::Binary, Kind::Return, Kind::Declarator],
    find,
};

/// Each unit, with the words that end the names of its values.
const UNITS: [(&str, &[&str]); 7] = [
    ("nanoseconds", &["nanoseconds", "nanos", "ns"]),
    ("microseconds", &["microseconds", "micros"]),
    ("milliseconds", &["milliseconds", "millis", "mills", "milli", "ms"]),
    ("seconds", &["seconds", "secs", "sec"]),
    ("minutes", &["minutes", "mins"]),
    ("hours", &["hours"]),
    ("days", &["days"]),
];

/// `FIVE_MINUTES` and `millisPerSec` are amounts in some other unit.
const AMOUNTS: [&str; 14] = [
    "per", "one", "two", "three", "four", "five", "six", "seven", "ten", "twelve", "fifteen", "twenty",
    "thirty", "sixty",
];

fn find<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Finding> {
    if node.kind() == Kind::Binary {
        let (left, right) =
            sides(node).filter(|_| matches!(node.operator(), "-" | "+" | "<" | ">" | "<=" | ">="))?;
        let (first, second) = (unit_of(unit, left)?, unit_of(unit, right)?);
        // A sum of the two clocks is a seed.
        if first == second
            || !is_integral(unit, left)
            || !is_integral(unit, right)
            || left.kind() == Kind::Call && right.kind() == Kind::Call && node.operator() == "+"
        {
            return None;
        }
        let evidence =
            format!("{} is in {first}, and {} is in {second}.", quote(left.text()), quote(right.text()));
        return Some(Finding::new(
            node,
            format!("`{}` mixes {first} with {second}", node.operator()),
            evidence,
        ));
    }
    if !node.kind().is_invocation() {
        return misnamed(unit, node);
    }
    let (value, expected) = expectation(unit, node)?;
    let given = unit_of(unit, value).filter(|given| *given != expected)?;
    let evidence = format!(
        "{} is in {given}, but `{}` reads it as {expected}.",
        quote(value.text()),
        node.callee_name()
    );
    Some(Finding::new(value, format!("A time in {given} is passed as {expected}"), evidence))
}

/// A variable is given, or a method returns, a time in another unit than its name says.
fn misnamed<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Finding> {
    let (name, value) = match node.kind() {
        Kind::Return => (node.enclosing(&[Kind::Method, Kind::Lambda])?.name(), node.parts().next()?),
        _ => (node.name(), node.child(Role::Value)?),
    };
    let promised = unit_named(name)?;
    let given = unit_of(unit, value).filter(|given| *given != promised && is_integral(unit, value))?;
    // `LAST_MINUTES = MINUTES.toMillis(10)` names a span of time, and not its unit.
    let is_span = value.arguments().next().is_some_and(|amount| amount.kind() == Kind::Integer)
        && value.child(Role::Object).and_then(|from| unit_named(from.leaves().last()?.text()))
            == Some(promised);
    // A variable may be converted in a second step, and `fromSeconds` names the unit that it takes.
    let declared = node.child(Role::Name).and_then(|own| unit.variable(own));
    if declared.is_some_and(|own| unit.uses(own).into_iter().any(Node::is_written))
        || is_span
        || node.kind() == Kind::Return && !name.starts_with("get") && !name.starts_with("to")
    {
        return None;
    }
    let evidence = format!("{} is in {given}.", quote(value.text()));
    Some(Finding::new(value, format!("`{name}` is not in {promised}"), evidence))
}

/// The argument of a call that is a time, and the unit in which it is read.
fn expectation<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<(Node<'t>, &'static str)> {
    let stated = |node: Node<'t>| unit_named(node.text().strip_prefix("TimeUnit.")?);
    let mut pairs = call.arguments().zip(call.arguments().skip(1));
    if let Some(found) =
        pairs.find_map(|(value, next)| Some((value, stated(next)?)).filter(|_| stated(value).is_none()))
    {
        return Some(found);
    }
    // The organization's own methods name the unit in their parameters.
    let has_time = call.arguments().any(|value| unit_of(unit, value).is_some());
    if let Some(summary) = has_time.then(|| unit.summary(call)).flatten() {
        let mut named = call
            .arguments()
            .zip(&summary.parameters)
            .filter_map(|(value, own)| Some((value, unit_named(&own.name)?)));
        return named.find(|(value, expected)| {
            is_integral(unit, *value) && unit_of(unit, *value).is_some_and(|given| given != *expected)
        });
    }
    let expected = match call.callee_name() {
        "sleep" if is_static_call(unit, call, "java.lang.Thread", &["sleep"]) => "milliseconds",
        "Date" | "Timestamp" if call.arguments().count() == 1 => "milliseconds",
        "ofEpochSecond" => "seconds",
        name if name.starts_with("of")
            && matches!(call.child(Role::Object)?.text(), "Duration" | "Instant") =>
        {
            unit_named(name)?
        }
        "convert" => return None,
        _ => stated(call.child(Role::Object)?)?,
    };
    Some((argument(call, 0)?, expected))
}

fn unit_of<'t>(unit: &Unit<'t>, value: Node<'t>) -> Option<&'static str> {
    let value = value.without_parentheses();
    if let Some((left, right)) = sides(value).filter(|_| value.kind() == Kind::Binary) {
        // Only the clock is sure enough to be followed through arithmetic.
        let is_clock = |node: Node<'t>| node.name() == "currentTimeMillis";
        let is_millis = |node: Node<'t>| {
            is_clock(node) || node.operator() == "-" && sides(node).is_some_and(|(now, _)| is_clock(now))
        };
        return match value.operator() {
            "/" if is_millis(left) && matches!(right.text(), "1000" | "1000L") => Some("seconds"),
            _ => is_millis(value).then_some("milliseconds"),
        };
    }
    let named = |node: Node<'t>| match (node.kind(), node.name()) {
        (Kind::Name, _) => unit_named(node.text()),
        (Kind::Call, "nanoTime") => Some("nanoseconds"),
        (Kind::Call, "getEpochSecond" | "toEpochSecond") => Some("seconds"),
        // `hours(2)` may well convert from the unit that it names.
        (Kind::Call, name) if node.arguments().next().is_none() || name.starts_with("to") => unit_named(name),
        (Kind::FieldAccess, name) => unit_named(name),
        _ => None,
    };
    let source = origin(unit, value);
    // A value that was scaled has the unit of its name no longer, or never had it.
    let is_scaled = |node: Node<'t>| {
        matches!(node.operator(), "*" | "/") && !value.text().to_lowercase().ends_with("millis")
    };
    let is_reassigned = || {
        unit.variable(value).is_some_and(|variable| {
            !variable.is_field() && unit.uses(variable).into_iter().any(Node::is_written)
        })
    };
    let found =
        Some(source).filter(|source| source.kind() == Kind::Call).and_then(named).or_else(|| named(value))?;
    (!is_scaled(source) && !is_reassigned()).then_some(found)
}

fn unit_named(name: &str) -> Option<&'static str> {
    let is_camel = name.contains(char::is_lowercase);
    let start = if is_camel { name.rfind(char::is_uppercase) } else { name.rfind('_').map(|at| at + 1) };
    let (stem, last) = name.split_at(start.unwrap_or(0));
    let (found, _) =
        UNITS.iter().find(|(_, words)| words.iter().any(|word| last.eq_ignore_ascii_case(word)))?;
    let stem = stem.trim_end_matches('_').to_ascii_lowercase();
    // `milliSeconds` ends in the word for another unit.
    if ["mill", "milli", "millis", "micro", "nano"].iter().any(|prefix| stem.ends_with(prefix)) {
        return None;
    }
    let is_amount =
        stem.ends_with(|last: char| last.is_ascii_digit()) || AMOUNTS.iter().any(|word| stem.ends_with(word));
    (!is_amount).then_some(*found)
}
