//! `ship(to, from)` for `ship(String from, String to)`: each of two arguments is named like the other's
//! parameter.

use super::shapes::{class_members, nearby};
use super::spelling::{accessed_name, property_words};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Type, Unit};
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
    looks_at: &[Kind::Call, Kind::New, Kind::ConstructorCall],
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
    let telling =
        arguments.iter().filter(|each| accessed_name(**each).is_some() || each.kind() == Kind::Null);
    if arguments.len() > MAX_ARGUMENTS || telling.count() < 2 {
        return None;
    }
    // An answer goes back the way that its request came.
    let purpose = call.parent().filter(|parent| parent.kind() == Kind::Declarator).unwrap_or(call).name();
    if property_words(purpose).iter().any(|word| matches!(word.as_str(), "response" | "reply")) {
        return None;
    }
    let (types, parameters) = match call.kind() {
        Kind::ConstructorCall => own_constructor(unit, call)?,
        _ => signature(unit, call)?,
    };
    if parameters.len() != arguments.len() || types.len() != arguments.len() {
        return None;
    }
    // Only parameters of one type can be mixed up unnoticed.
    let pairs = (0..arguments.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
    let mut pairs = pairs.filter(|&(i, j)| types[i] == types[j]);
    let given =
        Vec::from_iter(arguments.iter().map(|each| property_words(accessed_name(*each).unwrap_or_default())));
    let wanted = Vec::from_iter(parameters.iter().map(|name| property_words(name)));
    let fit = |argument: usize, parameter: usize| likeness(&given[argument], &wanted[parameter]);
    let is_exact = |argument: usize, parameter: usize| arguments[argument].text() == parameters[parameter];
    // A null stands where the variable of the very name belongs.
    let displaces = |value: usize, null: usize| {
        arguments[null].kind() == Kind::Null
            && is_exact(value, null)
            // Anything can be a value.
 && parameters[value] != "value"
            && fit(value, null) > 0
            && value.abs_diff(null) == 1
            && !wanted[value].iter().any(|word| given[value].contains(word))
    };
    let (i, j) = pairs.find(|&(i, j)| {
        (fit(i, j) > 0 && fit(j, i) > 0 || displaces(i, j) || displaces(j, i))
            && fit(i, i) == 0
            && fit(j, j) == 0
    })?;
    // The gap between two things runs from the end of the last one.
    let has = |at: usize, words: &[&str]| given[at].iter().any(|word| words.contains(&word.as_str()));
    let is_neighbour =
        |at: usize| has(at, &["last", "previous", "prev", "next"]) && has(at, &["start", "end"]);
    if is_neighbour(i) || is_neighbour(j) || is_deliberate(unit, call) {
        return None;
    }
    let (first, second) = (quote(arguments[i].text()), quote(arguments[j].text()));
    let callee = if call.kind() == Kind::ConstructorCall { "this" } else { call.callee_name() };
    let finding = Finding::new(
        arguments[i],
        format!("Two arguments of `{callee}` seem to be swapped"),
        format!("{first} is passed as `{}`, and {second} as `{}`.", parameters[i], parameters[j]),
    );
    // A method may be asked its question the other way round.
    let is_certain = call.kind() != Kind::Call
        && is_exact(i, j)
        && is_exact(j, i)
        && unit.type_of(arguments[i]) == unit.type_of(arguments[j]);
    Some(if is_certain { with_swap(finding, arguments[i], arguments[j]) } else { finding })
}

/// Offers to exchange two arguments, of which `first` comes first.
pub(super) fn with_swap(finding: Finding, first: Node<'_>, second: Node<'_>) -> Finding {
    let between = &first.source()[first.range().end..second.range().start];
    finding.with_fix(
        first.range().start..second.range().end,
        format!("{}{between}{}", second.text(), first.text()),
    )
}

/// The types and names of the parameters of what a call runs, if two of them have one type.
fn signature<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<(Vec<Type>, Vec<String>)> {
    let callee = unit.callee(call)?;
    let types = callee.parameters;
    (1..types.len()).find(|&at| types[..at].contains(&types[at]))?;
    let names = match JDK.iter().find(|(owner, name, _)| callee.owner == *owner && call.name() == *name) {
        Some((_, _, names)) => names.iter().map(|name| (*name).to_owned()).collect(),
        None => unit.summary(call)?.parameters.iter().map(|each| each.name.to_string()).collect(),
    };
    Some((types, names))
}

/// The same for `this(…)`, where one constructor or the record's header has that many parameters.
fn own_constructor<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<(Vec<Type>, Vec<String>)> {
    let body = call.child_of_kind(Kind::This)?.enclosing(&[Kind::ClassBody])?;
    let constructors =
        class_members(body).filter(|member| member.kind() == Kind::Constructor && !member.contains(call));
    let fitting = constructors
        .chain(body.parent())
        .filter(|each| each.parameters().count() == call.arguments().count());
    let [constructor] = Vec::from_iter(fitting)[..] else { return None };
    let typed = |parameter: Node<'t>| {
        Some((unit.written_type(parameter.child(Role::Type)?), parameter.name().to_owned()))
    };
    constructor.parameters().map(typed).collect()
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
    let is_recursive = call.kind() == Kind::Call
        && member.name() == call.name()
        && call.child(Role::Object).is_none()
        && member.parameters().count() == call.arguments().count();
    // An override that hands its parameters on in their own order has only named them badly.
    let is_handed_on = member.annotation("Override").is_some()
        && member.name() == call.name()
        && call.arguments().map(Node::text).eq(member.parameters().map(Node::name));
    // The order of the arguments of a comparison or a relation is its direction.
    is_recursive
        || is_handed_on
        || call.name().to_ascii_lowercase().contains("compar")
        || call.name().starts_with("is") && call.name().ends_with("Of")
        || reverses(member.name())
        || nearby(unit, call, member)
            .any(|other| is_other_way(other) || other.kind() == Kind::Name && reverses(other.text()))
}
