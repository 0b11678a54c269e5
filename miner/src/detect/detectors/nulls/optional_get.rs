//! `Optional.get()` where nothing has tested the optional, or where a test has found it empty.

use super::result_use::{expects, is_assured};
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{Step, bare, has_open_key, is_from_outside};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "optional-get",
    family: "null-result",
    title: "An `Optional` that can be empty is opened with `get`",
    why: "`get` then throws a `NoSuchElementException` that does not say what was missing. Use `orElse`, or `orElseThrow` with a message.",
    example: [
        "String first(List<String> names, String prefix) {\n    return names.stream().filter(name -> name.startsWith(prefix)).findFirst().get();\n}",
        "String first(List<String> names, String prefix) {\n    return names.stream().filter(name -> name.startsWith(prefix)).findFirst().orElse(\"\");\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.74,
    suppressed_by: &["OptionalGetWithoutIsPresent", "OptionalNotPresent"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if call.name() != "get" || call.arguments().next().is_some() {
        return None;
    }
    let (optional, at) = (bare(call.child(Role::Object)?), call.child(Role::Name)?);
    let variable = unit.variable(optional).filter(|variable| !variable.is_field());
    let source = variable.map_or(Some(optional), |variable| variable.initializer());
    let is_optional = match unit.type_of(optional) {
        Some(own) => own.is("java.util.Optional"),
        None => matches!(optional.name(), "findFirst" | "findAny" | "findById"),
    };
    let uses = variable.filter(|_| is_optional).map(|variable| unit.uses(variable)).unwrap_or_default();
    if !is_optional || uses.iter().any(|used| used.is_written()) || expects(call, &["NoSuchElementException"])
    {
        return None;
    }
    let before =
        || call.member().into_iter().flat_map(Node::descendants).take_while(|node| node.index() < at.index());
    let is_question = |node: &Node<'t>| {
        node.kind() == Kind::Call
            && matches!(node.name(), "isPresent" | "isEmpty")
            && node.arguments().next().is_none()
    };
    let is_about_it =
        |test: &Node<'t>| test.child(Role::Object).is_some_and(|own| unit.is_same_slot(own, optional));
    if let Some(test) = before().filter(is_question).filter(is_about_it).last() {
        let is_found = Step::Assume(test, test.name() == "isPresent");
        let is_missing = Step::Assume(test, test.name() != "isPresent");
        let function = unit.function(call).filter(|_| variable.is_some())?;
        // It is known to be empty if every path to here takes the branch for that.
        let without = function.reachable(None, |step| step == is_missing);
        let is_empty =
            without.contains(&is_found) && !without.contains(&Step::Done(call)) && function.completes(call);
        let evidence =
            format!("This runs only when the test on line {} has found it empty.", unit.line(test));
        return is_empty
            .then(|| Finding::new(at, format!("{} is empty here", quote(optional.text())), evidence));
    }
    let source = source.filter(|source| source.kind() == Kind::Call)?;
    // A stream with no filter is mostly known not to be empty, and a getter to have been filled.
    let chain = || std::iter::successors(Some(source), |link| link.child(Role::Object));
    let is_search = match source.name() {
        "findFirst" | "findAny" => chain().any(|link| {
            // A search for something fixed finds it.
            link.name() == "filter"
                && link
                    .arguments()
                    .flat_map(Node::leaves)
                    .any(|name| name.is_expression() && is_from_outside(unit, name))
        }),
        "ofNullable" | "findById" => true,
        _ => has_open_key(unit, source) && unit.summary(source).is_some() && !is_assured(source, at),
    };
    // Whatever was done with it before, or asked about the same things, may be a check.
    let is_asked = |node: Node<'t>| {
        node.kind() == Kind::Call
            && matches!(node.name(), "anyMatch" | "noneMatch" | "existsById" | "isPresent")
    };
    // A comment beside it may say why the value is there.
    let remark = call.source()[call.range().end..].lines().next().and_then(|rest| rest.split_once("//"));
    let is_explained = remark
        .is_some_and(|(_, words)| ["present", "always", "never"].iter().any(|word| words.contains(word)));
    if !is_search
        || is_explained
        || uses.first().is_some_and(|first| *first != optional)
        || before().any(is_asked)
    {
        return None;
    }
    let method = quote(source.name());
    let evidence =
        format!("{method} gives an empty `Optional` when it finds nothing, and nothing here tests for that.");
    Some(Finding::new(at, format!("The result of {method} can be empty"), evidence))
}
