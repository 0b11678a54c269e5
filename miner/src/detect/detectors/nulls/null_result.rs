//! `find(id).getName()`, where `find` is the organization's own method and can return null.

use super::demand::{Demand, may_be_demanded};
use super::result_use::{bare_use, is_tested, namesakes};
use crate::detect::{Detector, Finding, quote};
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
    confidence: 0.7,
    suppressed_by: &["ConstantConditions", "DataFlowIssue", "NullAway"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if !may_be_demanded(call) {
        return None;
    }
    let mut sources = unit.null_sources(call);
    // A null that mirrors an argument, reflects state or comes from a stub is one that the caller
    // can foresee.
    sources
        .retain(|source| source.exit.is_none_or(|exit| matches!(exit.when, When::Otherwise | When::Failure)));
    let source = sources.iter().min_by_key(|source| source.library_call.is_some())?;
    // With no argument, the null can only reflect the state of the object. `@Nullable` still counts,
    // unless an earlier condition may have asked about that state.
    if call.arguments().next().is_none() && (source.exit.is_some() || follows_a_condition(call)) {
        return None;
    }
    let used = bare_use(unit, call)?;
    let is_same_method =
        |other| unit.summary(other).zip(unit.summary(call)).is_some_and(|(a, b)| a.class == b.class);
    let others = namesakes(unit, call, is_same_method);
    let tested = Vec::from_iter(others.iter().copied().filter(|other| is_tested(unit, *other)));
    // Where the file relies on the result again and again, its authors know something that we do not.
    if others.iter().filter(|other| bare_use(unit, **other).is_some()).count() > tested.len() + 1 {
        return None;
    }
    // A registry that is asked by class mostly has what its callers ask for.
    if tested.is_empty() && call.arguments().any(|argument| argument.kind() == Kind::ClassLiteral) {
        return None;
    }
    // A failure that was met further down is seldom one that this caller's input can cause.
    let is_failure = source.exit.is_some_and(|exit| exit.when == When::Failure);
    let is_fixed = call.arguments().all(|argument| argument.kind().is_literal());
    if is_failure && (is_fixed || source.depth > 0 && tested.is_empty()) {
        return None;
    }
    // Most methods that wrap a map are asked for keys that are there, but a class that parses
    // one of its own settings cannot know that it was given.
    let is_parsed =
        matches!(&used.demand, Demand::Passed { callee, place: None } if callee.contains("parse"));
    let is_own = call.child(Role::Object).is_none_or(|object| object.kind() == Kind::This);
    if source.library_call.is_some() && !(is_parsed && is_own) {
        return None;
    }
    let elsewhere =
        tested.first().map(|other| format!(", and the call on line {} tests for that", unit.line(*other)));
    Some(used.finding(unit, &format!("{}{}.", reason(call, source), elsewhere.unwrap_or_default())))
}

fn follows_a_condition(call: Node<'_>) -> bool {
    let code = call.member().into_iter().flat_map(Node::descendants);
    code.take_while(|node| *node != call).any(|node| node.role() == Role::Condition)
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
