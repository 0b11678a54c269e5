//! `response.header(name).trim()`, where nearly every other caller tests that result for null. No source
//! or annotation is needed, so this covers libraries too.

use super::demand::may_be_demanded;
use super::result_use::{bare_use, is_tested, namesakes};
use crate::detect::{Detector, Finding, Grounds, Subject, quote};
use crate::java::flow::has_open_key;
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "tested-elsewhere",
    family: "null-belief",
    title: "A result lacks the null test that it has at its other callers",
    why: "If it can be null there, it probably can here, and then this throws a `NullPointerException`.",
    example: [
        "interface Headers {\n    String value(String name);\n}\n\nboolean isSent(Headers headers, String name) {\n    return headers.value(name) != null;\n}\n\nboolean isMissing(Headers headers, String name) {\n    return headers.value(name) == null;\n}\n\nint width(Headers headers, String name) {\n    String value = headers.value(name);\n    return value.length();\n}",
        "interface Headers {\n    String value(String name);\n}\n\nboolean isSent(Headers headers, String name) {\n    return headers.value(name) != null;\n}\n\nboolean isMissing(Headers headers, String name) {\n    return headers.value(name) == null;\n}\n\nint width(Headers headers, String name) {\n    String value = headers.value(name);\n    return value == null ? 0 : value.length();\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.7,
    suppressed_by: &["ConstantConditions", "DataFlowIssue", "NullAway"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    // A getter is null in states that most callers can rule out, however many others test it.
    if call.arguments().next().is_none() || !may_be_demanded(call) {
        return None;
    }
    // Asking the whole repository is too slow for every call, so this file must raise the doubt.
    let tested = namesakes(unit, call, |other| other.member() != call.member() && is_tested(unit, other));
    // Each container is its own case, and the JDK says which of its results can be null.
    if tested.is_empty()
        || unit.callee(call).is_some_and(|callee| callee.is_generic || callee.owner.starts_with("java."))
    {
        return None;
    }
    let subject = Subject::of(unit, call)?;
    // What has a body in sight is for `null-result` to judge.
    let is_opaque = unit.null_sources(call).is_empty()
        && unit.summary(call).is_none_or(|summary| !summary.has_body || !summary.forwards.is_empty());
    if !is_opaque
        || !subject.has_fixed_key() && !has_open_key(unit, call)
        || unit.takes_default(call)
        || tested.into_iter().all(|other| Subject::of(unit, other).as_ref() != Some(&subject))
    {
        return None;
    }
    bare_use(unit, call)?.belief(
        unit,
        &format!("Other code expects null from {}.", quote(call.name())),
        Grounds::Hearsay,
    )
}
