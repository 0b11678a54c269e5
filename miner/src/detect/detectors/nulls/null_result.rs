//! `find(id).getName()`, where `find` is the organization's own method and can return null.

use super::demand::{Demand, may_be_demanded};
use super::result_use::{bare_use, is_tested, places};
use crate::detect::{Detector, Finding, Grounds, quote};
use crate::java::flow::{carrier, has_open_key, is_null_ruled_out, is_search};
use crate::java::summary::{NullSource, When};
use crate::java::{Kind, Node, Role, Unit, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "null-result",
    family: "null-result",
    title: "A result that can be null is used without a test",
    why: "When it is null, this fails with an exception that does not say what was missing. Handle that case first.",
    example: [
        "String find(List<String> names, String prefix) {\n    for (String name : names) {\n        if (name.startsWith(prefix)) {\n            return name;\n        }\n    }\n    return null;\n}\n\nint width(List<String> names) {\n    String name = find(names, \"a\");\n    return name.length();\n}",
        "String find(List<String> names, String prefix) {\n    for (String name : names) {\n        if (name.startsWith(prefix)) {\n            return name;\n        }\n    }\n    return null;\n}\n\nint width(List<String> names) {\n    String name = find(names, \"a\");\n    return name == null ? 0 : name.length();\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.75,
    suppressed_by: &["ConstantConditions", "DataFlowIssue", "NullAway"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if !may_be_demanded(call) || !may_be_raised(unit, call) {
        return None;
    }
    let sources = unit.null_sources(call);
    let judged = sources.iter().filter_map(|source| Some((grounds(unit, call, source)?, source)));
    let (grounds, source) = judged.min_by_key(|(grounds, _)| *grounds != Grounds::Plain)?;
    let used = bare_use(unit, call).filter(|_| !is_null_ruled_out(unit, call))?;
    // A class that parses one of its own settings cannot know that it was given.
    let is_parsed =
        matches!(&used.demand, Demand::Passed { callee, place: None } if callee.contains("parse"));
    let is_own = call.child(Role::Object).is_none_or(|object| object.kind() == Kind::This);
    // A test that comes too late shows that the author expects the null.
    let is_expected = is_tested(unit, call) || is_parsed && is_own && source.library_call.is_some();
    // Without a key that can be wrong, the null reflects a state, and callers mostly know the state.
    let is_searched = is_search(call)
        && grounds == Grounds::Plain
        && call.arguments().all(|key| key.kind() != Kind::ClassLiteral);
    if !is_expected && !is_searched && !has_open_key(unit, call) {
        return None;
    }
    used.belief(
        unit,
        &format!("{}.", reason(call, source)),
        if is_expected { Grounds::Plain } else { grounds },
    )
}

/// Whether [`find`] could speak, whatever the callee returns. Most calls are spared reading its file.
fn may_be_raised<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    let is_own = call.child(Role::Object).is_none_or(|object| object.kind() == Kind::This);
    let is_parsed =
        |place: Node<'t>| carrier(place).passed_to().is_some_and(|to| to.callee_name().contains("parse"));
    is_search(call)
        || is_own && places(unit, call).into_iter().any(is_parsed)
        || is_tested(unit, call)
        || has_open_key(unit, call)
}

/// How far one way of returning null says that this call needs a test. `None` if it says nothing.
fn grounds<'t>(unit: &Unit<'t>, call: Node<'t>, source: &NullSource) -> Option<Grounds> {
    let is_plain = match source.exit.map(|exit| exit.when) {
        // An annotation can be out of date. A body that agrees with it is a source of its own.
        None => !source.method.has_body && call.arguments().next().is_some(),
        // A stub is there to be overridden, and a null for a null is the caller's own doing.
        Some(When::Always | When::Argument(_)) => return None,
        // Most failures cannot happen for what a caller passes.
        Some(When::State | When::Failure) => false,
        // Most methods that wrap a map are asked for keys that are there.
        Some(When::Otherwise) if source.library_call.is_some() => is_search(call) && has_open_key(unit, call),
        Some(When::Otherwise) => true,
    };
    Some(if is_plain { Grounds::Plain } else { Grounds::Possible })
}

fn reason(call: Node<'_>, source: &NullSource) -> String {
    let subject = match source.depth {
        0 => quote(call.name()),
        _ => format!("{} hands on the result of {}, which", quote(call.name()), quote(&source.method.name)),
    };
    let Some(exit) = source.exit else { return format!("{subject} is declared `@Nullable`") };
    let place = source.method.place(exit.line);
    match &source.library_call {
        Some((class, method)) => {
            format!(
                "{subject} returns what `{}.{method}` gives at `{place}`, null included",
                simple_name(class)
            )
        }
        None if exit.when == When::Failure => format!("{subject} returns null after a failure, at `{place}`"),

        None => format!("{subject} returns null at `{place}`"),
    }
}
