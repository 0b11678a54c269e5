//! `x == 1 && x == 2`, `x != A || x != B` or `x < 0 && x > 9`: two tests joined by the wrong operator.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "contradictory-tests",
    family: "constant-condition",
    title: "Two tests of one value are joined by the wrong operator",
    why: "`&&` and `||` were probably mixed up.",
    example: [
        "boolean isWorkday(int day) {\n    return day != 6 || day != 7;\n}",
        "boolean isWorkday(int day) {\n    return day != 6 && day != 7;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.95,
    suppressed_by: &["ConstantConditions", "ConstantValue"],
    looks_at: &[Kind::Binary],
    find,
};

const MAX_OPERANDS: usize = 32;

/// `subject operator bound`, where an `equals` counts as `==`.
struct Comparison<'t> {
    code: Node<'t>,
    subject: Node<'t>,
    /// Whether it holds for a subject that is below the bound, equal to it, and above it.
    holds: [bool; 3],
    bound: Node<'t>,
}

fn number(node: Node<'_>) -> Option<f64> {
    let text = node.text().trim_end_matches(['l', 'L']).replace('_', "");
    // A leading zero makes it octal.
    let is_decimal = !text.starts_with('0') || text.len() == 1 || text.starts_with("0.");
    (is_decimal && matches!(node.kind(), Kind::Integer | Kind::Float | Kind::Unary))
        .then(|| text.parse().ok())?
}

fn comparison(code: Node<'_>) -> Option<Comparison<'_>> {
    let inner = code.without_parentheses();
    let mut holds = match inner.operator() {
        "!" => {
            return comparison(inner.child(Role::Value)?).map(|test| Comparison {
                code,
                holds: test.holds.map(|each| !each),
                ..test
            });
        }
        "==" => [false, true, false],
        "!=" => [true, false, true],
        "<" => [true, false, false],
        "<=" => [true, true, false],
        ">" => [false, false, true],
        ">=" => [false, true, true],
        _ if inner.name() == "equals" && inner.arguments().count() == 1 => [false, true, false],
        _ => return None,
    };
    let mut subject = inner.child(Role::Left).or_else(|| inner.child(Role::Object))?;
    let mut bound = inner.child(Role::Right).or_else(|| inner.arguments().next())?;
    let is_fixed = |node: Node<'_>| node.is_constant() || number(node).is_some();
    if is_fixed(subject) {
        (subject, bound) = (bound, subject);
        holds.reverse();
    }
    // `read()` gives another value each time.
    let is_stable = subject.descendants().all(|part| match part.kind() {
        Kind::Call => {
            ["get", "size", "length", "charAt"].iter().any(|start| part.name().starts_with(start))
                && !part.name().starts_with("getAnd")
                && (part.name() != "get" || part.arguments().next().is_some())
        }
        kind => !matches!(kind, Kind::Update | Kind::Assignment),
    });
    (is_stable && is_fixed(bound) && !is_fixed(subject) && bound.kind() != Kind::Null).then_some(Comparison {
        code,
        subject,
        holds,
        bound,
    })
}

/// Whether no value makes both tests come out as `wanted`.
fn exclude(a: &Comparison<'_>, b: &Comparison<'_>, wanted: bool) -> bool {
    let [first, second] = [a, b].map(|test| test.holds.map(|each| each == wanted));
    let apart = |low: [bool; 3], high: [bool; 3]| {
        [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2)]
            .iter()
            .all(|&(at_low, at_high)| !(low[at_low] && high[at_high]))
    };
    let last_word = |test: &Comparison<'_>| test.bound.leaves().last().map(Node::hash);
    match number(a.bound).zip(number(b.bound)) {
        Some((x, y)) if x < y => apart(first, second),
        Some((x, y)) if x > y => apart(second, first),
        Some(_) => false,
        // Two constants of different names are taken to differ, but a name may stand for a literal.
        None => {
            first == [false, true, false]
                && second == first
                && a.bound.kind() == b.bound.kind()
                && last_word(a) != last_word(b)
        }
    }
}

fn operands<'t>(node: Node<'t>, operator: &str, found: &mut Vec<Node<'t>>) {
    match node.operator() == operator {
        true => node.parts().for_each(|part| operands(part, operator, found)),
        false => found.push(node),
    }
}

fn find<'t>(_: &Unit<'t>, joined: Node<'t>) -> Option<Finding> {
    let operator = joined.operator();
    if !matches!(operator, "&&" | "||") || joined.parent()?.operator() == operator {
        return None;
    }
    let mut all = Vec::new();
    operands(joined, operator, &mut all);
    let tests = Vec::from_iter(all.into_iter().take(MAX_OPERANDS).filter_map(comparison));
    let is_and = operator == "&&";
    let (a, b) = tests.iter().enumerate().find_map(|(at, a)| {
        tests[at + 1..]
            .iter()
            .find(|b| a.subject.hash() == b.subject.hash() && exclude(a, b, is_and))
            .map(|b| (a, b))
    })?;
    let (first, second) = (quote(a.code.text()), quote(b.code.text()));
    let evidence = match is_and {
        true => format!("No value meets both {first} and {second}."),
        false => format!("Every value meets {first} or {second}."),
    };
    Some(Finding::new(
        b.code,
        format!("The test of {} is always {}", quote(a.subject.text()), !is_and),
        evidence,
    ))
}
