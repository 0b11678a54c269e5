//! `stream.map(x -> { … return null; }).collect(…)`: the null is meant to skip an element, and becomes
//! one.

use crate::detect::{Detector, Finding, quote};
use crate::java::flow::body_around;
use crate::java::{Kind, Node, Role, Unit, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "null-element",
    family: "null-result",
    title: "A stream collects the nulls that its `map` returns",
    why: "Whoever goes through the result meets a null element. Add `.filter(Objects::nonNull)` after the `map`.",
    example: [
        "List<java.net.URI> parse(List<String> links) {\n    return links.stream().map(link -> {\n        try {\n            return new java.net.URI(link);\n        } catch (java.net.URISyntaxException e) {\n            e.printStackTrace();\n            return null;\n        }\n    }).collect(Collectors.toList());\n}",
        "List<java.net.URI> parse(List<String> links) {\n    return links.stream().map(link -> {\n        try {\n            return new java.net.URI(link);\n        } catch (java.net.URISyntaxException e) {\n            e.printStackTrace();\n            return null;\n        }\n    }).filter(Objects::nonNull).collect(Collectors.toList());\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.78,
    suppressed_by: &[],
    looks_at: &[Kind::Return],
    find,
};

fn find<'t>(unit: &Unit<'t>, exit: Node<'t>) -> Option<Finding> {
    let null = exit.parts().next().filter(|result| result.kind() == Kind::Null)?;
    let lambda = body_around(exit)?.parent().filter(|lambda| lambda.kind() == Kind::Lambda)?;
    let map = lambda.passed_to().filter(|call| call.name() == "map")?;
    let end = map.receiver_of().filter(|next| matches!(next.name(), "collect" | "toList"))?;
    // An `Optional` makes nothing of a null.
    let mut chain = std::iter::successors(Some(map), |link| link.child(Role::Object));
    if !chain.any(|link| matches!(link.name(), "stream" | "parallelStream")) {
        return None;
    }
    // A null for a null element keeps its place on purpose, and the nulls may be removed afterwards.
    let condition = exit.enclosing(&[Kind::If, Kind::Catch, Kind::Lambda])?.child(Role::Condition);
    let tested = condition.and_then(|condition| null_test(condition.without_parentheses()));
    let is_mirror =
        tested.and_then(|test| unit.variable(test.subject)).is_some_and(|own| own.declaration == lambda);
    let mut after = end.member()?.leaves().filter(|word| word.index() >= end.indices().end);
    if is_mirror || after.any(|word| matches!(word.text(), "null" | "nonNull" | "isNull")) {
        return None;
    }
    let evidence = format!(
        "The lambda returns null here, and {} on line {} keeps it with the real results.",
        quote(end.name()),
        unit.line(end.child(Role::Name)?)
    );
    let finding = Finding::new(null, "This null becomes an element of the result".to_owned(), evidence);
    Some(Finding { cause: Some(lambda.range().start), ..finding })
}
