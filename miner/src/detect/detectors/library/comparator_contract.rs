//! A comparison never says that two values are equal, or takes its sign from a difference that is cut to an
//! `int`.

use super::operands::{is_named, is_typed, results, sides};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "comparator-contract",
    family: "equality",
    title: "A comparator breaks its contract",
    why: "Sorting can throw \"Comparison method violates its general contract\", or give a wrong order. \
          Use `Long.compare`, `Double.compare` or the like.",
    example: [
        "Comparator<Long> order() {\n    return (a, b) -> a > b ? 1 : -1;\n}",
        "Comparator<Long> order() {\n    return (a, b) -> Long.compare(a, b);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.8,
    suppressed_by: &["ComparisonContractViolated", "ComparatorMethodParameterNotUsed", "BadComparable"],
    looks_at: &[Kind::Method, Kind::Lambda],
    find,
};

fn find<'t>(unit: &Unit<'t>, function: Node<'t>) -> Option<Finding> {
    let is_comparison = match function.kind() {
        Kind::Method => {
            matches!((function.name(), function.parameters().count()), ("compare", 2) | ("compareTo", 1))
        }
        _ => {
            function.child(Role::Parameters)?.parts().count() == 2
                && (function.passed_to().is_some_and(|call| matches!(call.name(), "sort" | "sorted"))
                    || unit
                        .expected_type(function)
                        .is_some_and(|expected| expected.is("java.util.Comparator")))
        }
    };
    if !is_comparison {
        return None;
    }
    let all = results(function);
    if let Some(finding) = all.iter().find_map(|result| narrowed_difference(unit, *result)) {
        return Some(finding);
    }
    let has = |sign: &str| all.iter().any(|result| result.text() == sign);
    if !has("1") || !has("-1") || !all.iter().all(|result| matches!(result.text(), "1" | "-1")) {
        return None;
    }
    // A sorted set or map keeps equal elements apart only if they never compare as equal.
    if ["TreeSet", "TreeMap", "SkipList"].iter().any(|class| function.source().contains(class)) {
        return None;
    }
    let test =
        function.descendants().filter(|node| matches!(node.operator(), "<" | ">" | "<=" | ">=")).last()?;
    let evidence =
        "It returns only 1 and -1, so each of two equal values sorts on the same side of the other.";
    Some(Finding::new(test, "The comparison never returns 0".to_owned(), evidence.to_owned()))
}

fn narrowed_difference<'t>(unit: &Unit<'t>, cast: Node<'t>) -> Option<Finding> {
    let difference = cast.child(Role::Value).filter(|_| cast.kind() == Kind::Cast)?.without_parentheses();
    let (left, right) = sides(difference).filter(|_| difference.operator() == "-")?;
    let is_time = is_named(left, &["time", "timestamp", "millis", "nanos"]);
    let (class, evidence) = match &*unit.type_of(difference)?.name {
        "double" | "float" => ("Double", "Values that differ by less than 1 count as equal."),
        // Most other `long` values, such as counts, stay small.
        "long" if is_time => {
            ("Long", "The sign can flip once they differ by 2³¹, which in milliseconds is 25 days.")
        }
        _ => return None,
    };
    let fixed = format!("{class}.compare({}, {})", left.text(), right.text());
    let finding = Finding::new(cast, "The difference is cut to an `int`".to_owned(), evidence.to_owned());
    is_typed(unit, cast, &["int"]).then(|| finding.with_fix(cast.range(), fixed))
}
