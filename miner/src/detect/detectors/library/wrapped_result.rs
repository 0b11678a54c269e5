//! `map` leaves its result inside an `Optional` or a stream, and the next step looks only at the wrapping.

use super::operands::{argument, is_typed, results};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "wrapped-result",
    family: "other-pitfall",
    title: "The result of `map` is never looked at",
    why: "`map` only converts. Use `filter` or `anyMatch` for a test, and `flatMap` for a function that \
          returns an `Optional`.",
    example: [
        "boolean hasTea(List<String> names) {\n    return names.stream().map(name -> \"tea\".equals(name)).findAny().isPresent();\n}",
        "boolean hasTea(List<String> names) {\n    return names.stream().anyMatch(name -> \"tea\".equals(name));\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &["OptionalMapToOptional"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let function = argument(call, 0).filter(|first| call.name() == "map" && first.kind() == Kind::Lambda)?;
    let (next, source) = (call.receiver_of()?, call.child(Role::Object)?);
    let gives =
        |class: &str| results(function).first().is_some_and(|result| is_typed(unit, *result, &[class]));
    let is_optional = || unit.is_a(source, "java.util.Optional");
    let evidence = match next.name() {
        // After a `filter`, the one element that matters has been picked.
        "findAny" | "findFirst" if source.name() == "stream" && gives("boolean") => {
            "gives the answer for one element, and ignores the others"
        }
        "isPresent" | "isEmpty" if is_optional() && gives("boolean") => {
            "is the same whether the test is true or false"
        }
        "isPresent" | "isEmpty" if is_optional() && gives("java.util.Optional") => {
            "is the same whether the inner `Optional` is empty or not"
        }
        "orElse"
            if argument(next, 0)?.kind() == Kind::Null && is_optional() && gives("java.util.Optional") =>
        {
            "returns the inner `Optional`, not its value"
        }
        _ => return None,
    };
    let title = format!("`{}` does not look into what `map` returns", next.name());
    Some(Finding::new(call.child(Role::Name)?, title, format!("Here `{}` {evidence}.", next.name())))
}
