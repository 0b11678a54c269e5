//! `ship(to, from)` for `ship(String from, String to)`: each of two arguments is named like the other's
//! parameter.

use super::shapes::nearby;
use super::spelling::{accessed_name, property_words};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "swapped-arguments",
    family: "wrong-name",
    title: "Two arguments seem to be swapped",
    why: "Both have the same type, so the compiler cannot tell.",
    example: [
        "void ship(String sender, String recipient) {\n    System.out.println(sender + recipient);\n}\n\nvoid order(String sender, String recipient) {\n    ship(recipient, sender);\n}",
        "void ship(String sender, String recipient) {\n    System.out.println(sender + recipient);\n}\n\nvoid order(String sender, String recipient) {\n    ship(sender, recipient);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &["ArgumentSelectionDefectChecker"],
    looks_at: &[Kind::Call, Kind::New],
    find,
};

/// The JDK's table has no parameter names, so these are the ones that callers use.
const JDK: [(&str, &str, &[&str]); 8] = [
    ("java.lang.String", "substring", &["start", "end"]),
    ("java.util.List", "subList", &["from", "to"]),
    ("java.util.regex.Pattern", "matches", &["regex", "input"]),
    ("java.util.Properties", "setProperty", &["key", "value"]),
    ("java.lang.System", "setProperty", &["key", "value"]),
    ("java.sql.DriverManager", "getConnection", &["url", "user", "password"]),
    ("java.time.LocalDate", "of", &["year", "month", "day"]),
    ("java.time.Duration", "between", &["start", "end"]),
];

/// Code that is about turning things round swaps on purpose.
const REVERSING: [&str; 11] = [
    "revers", "swap", "flip", "inver", "rotat", "transpos", "mirror", "opposite", "undo", "revert",
    "rollback",
];

/// These tell two values apart, and say nothing of what they are for.
const GENERIC: [&str; 8] = ["left", "right", "first", "second", "lhs", "rhs", "other", "that"];

const MAX_ARGUMENTS: usize = 30;

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let arguments = Vec::from_iter(call.arguments());
    if arguments.len() > MAX_ARGUMENTS || arguments.iter().filter_map(|each| accessed_name(*each)).count() < 2
    {
        return None;
    }
    // An answer goes back the way that its request came.
    let purpose = call.parent().filter(|parent| parent.kind() == Kind::Declarator).unwrap_or(call).name();
    if property_words(purpose).iter().any(|word| matches!(word.as_str(), "response" | "reply")) {
        return None;
    }
    let callee = unit.callee(call)?;
    // Only parameters of one type can be mixed up unnoticed.
    let pairs = (0..arguments.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
    let mut pairs = pairs
        .filter(|&(i, j)| callee.parameters.get(j).is_some_and(|own| *own == callee.parameters[i]))
        .peekable();
    pairs.peek()?;
    let parameters: Vec<String> =
        match JDK.iter().find(|(owner, name, _)| callee.owner == *owner && call.name() == *name) {
            Some((_, _, names)) => names.iter().map(|name| (*name).to_owned()).collect(),
            None => unit.summary(call)?.parameters.iter().map(|each| each.name.to_string()).collect(),
        };
    if parameters.len() != arguments.len() {
        return None;
    }
    let given =
        Vec::from_iter(arguments.iter().map(|each| property_words(accessed_name(*each).unwrap_or_default())));
    let wanted = Vec::from_iter(parameters.iter().map(|name| property_words(name)));
    let fit = |argument: usize, parameter: usize| likeness(&given[argument], &wanted[parameter]);
    let (i, j) = pairs.find(|&(i, j)| fit(i, j) > 0 && fit(j, i) > 0 && fit(i, i) == 0 && fit(j, j) == 0)?;
    if is_deliberate(unit, call) {
        return None;
    }
    let (first, second) = (quote(arguments[i].text()), quote(arguments[j].text()));
    Some(Finding::new(
        arguments[i],
        format!("Two arguments of `{}` seem to be swapped", call.callee_name()),
        format!("{first} is passed as `{}`, and {second} as `{}`.", parameters[i], parameters[j]),
    ))
}

/// How many words two names share, if one starts or ends with the other.
fn likeness(a: &[String], b: &[String]) -> usize {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let is_vague = matches!(short, [only] if only.len() < 2 || GENERIC.contains(&only.as_str()) || only.ends_with(char::is_numeric));
    if !is_vague && (long.ends_with(short) || long.starts_with(short)) { short.len() } else { 0 }
}

fn is_deliberate<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    let Some(member) = call.member() else { return true };
    let reverses = |name: &str| {
        let name = name.to_ascii_lowercase();
        REVERSING.iter().any(|word| name.contains(word))
    };
    let sorted_arguments = |call: Node<'t>| {
        let mut hashes = Vec::from_iter(call.arguments().map(Node::hash));
        hashes.sort_unstable();
        hashes
    };
    // A method that calls itself, or makes the call both ways round, is handling a symmetry.
    let is_other_way = |other: Node<'t>| {
        other.kind() == call.kind()
            && other.callee_name() == call.callee_name()
            && other.hash() != call.hash()
            && sorted_arguments(other) == sorted_arguments(call)
    };
    let is_recursive = member.name() == call.name()
        && call.child(Role::Object).is_none()
        && member.parameters().count() == call.arguments().count();
    // The order of a comparison's arguments is its direction.
    is_recursive
        || call.name().to_ascii_lowercase().contains("compar")
        || reverses(member.name())
        || nearby(unit, call, member)
            .any(|other| is_other_way(other) || other.kind() == Kind::Name && reverses(other.text()))
}
