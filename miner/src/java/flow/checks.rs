//! Whether a result is tested before the use that needs the test.

use super::{Status, Step, carrier, has_part, holder};
use crate::java::{Kind, Node, Role, Unit, is_assertion};
use crate::model::Obligation;

/// With more statements than this, a catch-all was not written with one of them in mind.
const SHORT_TRY: usize = 5;

pub(super) fn status<'t>(unit: &Unit<'t>, origin: Node<'t>, obligation: Obligation) -> Status<'t> {
    // The paths are dearer to follow than a name is to read, and cheaper than a type is to find.
    let is_index = || origin.name().to_ascii_lowercase().contains("indexof");
    if origin.kind() != Kind::Call || obligation == Obligation::Found && !is_index() {
        return Status::Unneeded;
    }
    let Some(first) = first_use(unit, origin, obligation).filter(|_| can_need(unit, origin, obligation))
    else {
        return Status::Unneeded;
    };
    let at = match first {
        Use::Risky(at) => at,
        Use::Check => return Status::Taken,
        Use::Unclear => return Status::Unneeded,
    };
    // The same call may have been made before, just to test it.
    let mut twins = earlier_nodes(origin).filter(|node| {
        node.kind() == Kind::Call && node.name() == origin.name() && meaning(*node) == meaning(origin)
    });
    if twins.any(|twin| matches!(first_use(unit, twin, obligation), Some(Use::Check | Use::Unclear))) {
        return Status::Taken;
    }
    neglected(origin, at, obligation)
}

/// The same for code that differs only in saying `this.` before a field.
fn meaning(node: Node<'_>) -> u64 {
    let words = node
        .leaves()
        .filter(|leaf| leaf.text() != "." && (leaf.kind() != Kind::This || leaf.role() != Role::Object));
    words.fold(0, |hash, word| hash.rotate_left(7) ^ word.hash())
}

/// Whether the call gives the kind of value that `obligation` is about.
fn can_need<'t>(unit: &Unit<'t>, origin: Node<'t>, obligation: Obligation) -> bool {
    let result = || unit.type_of(origin);
    match obligation {
        Obligation::Found => true,
        Obligation::Present => result().is_some_and(|held| held.name.contains("Optional")),
        Obligation::LongEnough => result().is_none_or(|value| {
            value.dimensions > 0 || unit.as_supertype(&value, "java.util.List").is_some()
        }),
        Obligation::NotNull if unit.takes_default(origin) => false,
        _ => result().is_none_or(|value| !value.is_primitive()),
    }
}

enum Use<'t> {
    Check,
    /// It goes to a method that may check it. That excuses this caller, and says nothing about others.
    Unclear,
    Risky(Node<'t>),
}

/// The first thing that any path does with a result, of those that matter for `obligation`.
fn first_use<'t>(unit: &Unit<'t>, origin: Node<'t>, obligation: Obligation) -> Option<Use<'t>> {
    let classify = |place: Node<'t>| match carrier(place) {
        value if is_check(value, obligation) => {
            let is_named = |call: Node<'t>| {
                has_part(call.name(), &[b"Null", b"Empty", b"Blank", b"Text", b"Length", b"Present"])
            };
            Some(if value.passed_to().is_none_or(is_named) { Use::Check } else { Use::Unclear })
        }
        value => is_risky_use(unit, value, obligation).then_some(Use::Risky(place)),
    };
    classify(origin).or_else(|| {
        let variable = holder(unit, origin)?;
        let store = carrier(origin).parent()?;
        let uses = unit.uses(&variable);
        let mut checks = uses_of_copies(unit, &uses, origin);
        checks.retain(|place| is_check(carrier(*place), obligation));
        let is_use = |step| matches!(step, Step::Done(node) if node.kind() == Kind::Name && (uses.contains(&node) || checks.contains(&node)));
        let is_overwritten = |step| {
            matches!(step, Step::Done(node) if node.kind() == Kind::Assignment && node.child(Role::Left).is_some_and(|left| uses.contains(&left)))
        };
        let ends = |step| is_overwritten(step) || step == Step::Done(store);
        let steps = unit.function(origin)?.reachable(Some(Step::Done(store)), ends);
        let reached = steps.into_iter().filter(|step| is_use(*step)).filter_map(|step| match step {
            Step::Done(place) => Some(place),
            _ => None,
        });
        // A loop runs the rest of its body, then its start again up to the call, and only then what follows it.
        let repeated = origin.ancestors().find(|outer| outer.kind().is_loop());
        let is_header = origin.ancestors().any(|outer| outer.parent() == repeated && outer.role() != Role::Body);
        let mut places = Vec::from_iter(reached);
        places.sort_by_key(|place| {
            let is_outside = repeated.is_some_and(|repeated| !repeated.contains(*place));
            (is_outside, origin.contains(*place), (place.index() < origin.index()) != is_header, place.index())
        });
        let assignment = Some(store).filter(|store| store.kind() == Kind::Assignment);
        assignment.into_iter().chain(places).find_map(classify)
    })
}

/// The uses of the locals that hold nothing but a copy of a variable, made after `origin` was stored in it.
fn uses_of_copies<'t>(unit: &Unit<'t>, uses: &[Node<'t>], origin: Node<'t>) -> Vec<Node<'t>> {
    let (mut pending, mut found) = (uses.to_vec(), Vec::new());
    while let Some(place) = pending.pop() {
        let Some(copy) = holder(unit, place).filter(|_| place.index() > origin.index()) else { continue };
        let own = unit.uses(&copy);
        let stores =
            own.iter().filter(|each| each.is_written()).count() + usize::from(copy.initializer().is_some());
        // Only later uses are followed, so two variables that are assigned to each other end the search.
        let later =
            Vec::from_iter(own.into_iter().filter(|each| stores == 1 && each.index() > place.index()));
        pending.extend(&later);
        found.extend(later);
    }
    found
}

fn neglected<'t>(origin: Node<'t>, at: Node<'t>, obligation: Obligation) -> Status<'t> {
    if is_caught(at, obligation) {
        return Status::Taken;
    }
    let subjects: Vec<u64> = origin
        .child(Role::Object)
        .into_iter()
        .filter(|object| !names_a_class(*object))
        .map(meaning)
        .collect();
    let keys: Vec<u64> = origin
        .arguments()
        .filter(|key| !key.kind().is_literal() || key.kind() == Kind::String)
        .map(meaning)
        .collect();
    let mut asked: Vec<&str> = earlier_nodes(at)
        .filter(|call| call.kind() == Kind::Call && meaning(*call) != meaning(origin))
        .filter(|&call| {
            let same_subject = call
                .child(Role::Object)
                .into_iter()
                .chain(call.arguments())
                .any(|part| subjects.contains(&meaning(part)));
            let same_key = call.arguments().any(|argument| keys.contains(&meaning(argument)));
            let lists_keys = call.name().ends_with("keySet") || call.name().ends_with("Names");
            same_subject && (same_key || lists_keys || is_in_test(call))
                || subjects.is_empty() && same_key && is_in_test(call)
        })
        .map(Node::name)
        .collect();
    asked.sort_unstable();
    asked.dedup();
    Status::Neglected { at, asked }
}

/// The failure is caught by name, or by a catch-all: around little else, or around parsing, where
/// it is the usual way to refuse malformed text.
fn is_caught(at: Node<'_>, obligation: Obligation) -> bool {
    let failure = match obligation {
        Obligation::NotNull
            if at.passed_to().is_some_and(|call| matches!(call.name(), "parseInt" | "parseLong")) =>
        {
            "NumberFormatException"
        }
        Obligation::NotNull => "NullPointerException",
        Obligation::Present => "NoSuchElementException",
        _ => "IndexOutOfBoundsException",
    };
    at.ancestors().filter(|body| body.role() == Role::Body && body.parent_kind() == Kind::Try).any(|body| {
        let is_meant = obligation != Obligation::NotNull
            || body.descendants().filter(|node| node.kind().is_statement()).count() <= SHORT_TRY;
        let clauses = body.parent().into_iter().flat_map(Node::parts);
        let mut caught =
            clauses.filter_map(|clause| clause.child_of_kind(Kind::CatchParameter)).flat_map(Node::leaves);
        caught.any(|name| {
            name.text().ends_with(failure)
                || is_meant && matches!(name.text(), "Exception" | "RuntimeException" | "Throwable")
        })
    })
}

fn names_a_class(object: Node<'_>) -> bool {
    object.kind() == Kind::Name
        && object.text().starts_with(char::is_uppercase)
        && !crate::java::is_constant_name(object.text())
}

/// The nodes of the same member that end before `node` starts.
fn earlier_nodes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all = node.member().into_iter().flat_map(Node::descendants);
    all.take_while(move |other| other.index() < node.index()).filter(move |other| !other.contains(node))
}

/// Whether an expression is looked at in a condition or an assertion before `place`.
pub(crate) fn is_tested_before(expression: Node<'_>, place: Node<'_>) -> bool {
    earlier_nodes(place)
        .any(|node| node.hash() == expression.hash() && node.is_expression() && is_in_test(node))
}

/// Part of a condition, a boolean expression or an assertion.
pub(super) fn is_in_test(node: Node<'_>) -> bool {
    for inner in std::iter::once(node).chain(node.ancestors()) {
        let is_boolean =
            matches!(inner.operator(), "&&" | "||" | "!" | "==" | "!=" | "<" | ">" | "<=" | ">=");
        if inner.role() == Role::Condition
            || inner.kind() == Kind::Assert
            || is_boolean
            || is_checking_call(inner)
        {
            return true;
        }
        if inner.kind().is_statement() || inner.kind() == Kind::Lambda {
            break;
        }
    }
    false
}

fn is_checking_call(call: Node<'_>) -> bool {
    const VERBS: [&str; 7] = ["require", "check", "verify", "validate", "ensure", "ofNullable", "notNull"];
    call.kind() == Kind::Call
        && (VERBS.iter().any(|verb| call.name().starts_with(verb)) || is_assertion(call))
}

fn is_check(value: Node<'_>, obligation: Obligation) -> bool {
    let Some(parent) = value.parent() else { return false };
    if let Some(call) = value.passed_to() {
        // A helper in a condition, such as `isEmpty(value)`, is taken to do its job.
        let tests = ["is", "has", "not", "non"].iter().any(|verb| call.name().starts_with(verb));
        return is_checking_call(call)
            || obligation != Obligation::Found && (tests || call.name() == "equals" && is_in_test(call));
    }
    let member = if value.role() == Role::Object { parent.name() } else { "" };
    match obligation {
        Obligation::NotNull => parent.kind() == Kind::InstanceOf || matches!(parent.operator(), "==" | "!="),
        Obligation::LongEnough => matches!(member, "length" | "size" | "isEmpty"),
        Obligation::Found => matches!(parent.operator(), "==" | "!=" | "<" | ">" | "<=" | ">="),
        Obligation::Present => matches!(member, "isPresent" | "isEmpty"),
        Obligation::Closed => false,
    }
}

fn is_risky_use<'t>(unit: &Unit<'t>, value: Node<'t>, obligation: Obligation) -> bool {
    let Some(parent) = value.parent() else { return false };
    let called = value.receiver_of().map_or("", Node::name);
    match obligation {
        Obligation::NotNull => {
            let unboxed = || {
                value.parent_kind() != Kind::Arguments
                    && unit.expected_type(value).is_some_and(|expected| expected.is_primitive())
                    && unit.type_of(value).is_some_and(|actual| !actual.is_primitive())
            };
            value.role() == Role::Object
                || parent.kind() == Kind::ForEach && value.role() == Role::Value
                || unboxed()
                || is_refused_if_null(unit, value)
        }
        Obligation::LongEnough => {
            let position = match called {
                "getFirst" | "getLast" => return true,
                "get" => parent.arguments().next(),
                _ => parent.child(Role::Index).filter(|_| value.role() == Role::Object),
            };
            // `split` gives at least one part for any text but a row of separators.
            let first_is_safe =
                unit.type_of(value).is_some_and(|parts| parts.to_string() == "java.lang.String[]");
            position.is_some_and(|position| {
                position.kind() == Kind::Integer && !(first_is_safe && position.text() == "0")
            })
        }
        Obligation::Found => {
            value.role() == Role::Index
                || value.passed_to().is_some_and(|call| {
                    matches!(call.name(), "substring" | "charAt" | "get")
                        && unit.callee(call).is_some_and(|callee| callee.owner.starts_with("java."))
                })
        }
        Obligation::Present => called == "get",
        Obligation::Closed => false,
    }
}

/// The value goes to a part of the JDK that parses, copies or opens what it is given.
fn is_refused_if_null<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    const CONSUMERS: [&str; 12] = [
        "parseInt",
        "parseLong",
        "parseDouble",
        "parse",
        "forName",
        "load",
        "stream",
        "addAll",
        "putAll",
        "sort",
        "startsWith",
        "endsWith",
    ];
    value
        .passed_to()
        .filter(|call| call.kind().is_invocation() && call.arguments().next() == Some(value))
        .is_some_and(|call| {
            let is_wrapper = call.kind() == Kind::New
                && ["Reader", "Stream", "List", "Set", "Map"]
                    .iter()
                    .any(|end| call.callee_name().ends_with(end));
            let spreads =
                call.name() == "asList" && unit.type_of(value).is_some_and(|held| held.dimensions > 0);
            (is_wrapper || spreads || CONSUMERS.contains(&call.name()))
                && unit.callee(call).is_some_and(|callee| callee.owner.starts_with("java."))
        })
}
