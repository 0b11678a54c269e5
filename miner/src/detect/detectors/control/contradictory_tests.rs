//! `x == 1 && x == 2`, `x != A || x != B` or `x < 0 && x > 9`: two tests joined by the wrong operator.

use super::statements::{is_plain, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, has_comment, null_test};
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

/// `RED` for `RED.getCode()` or `RED.name()`, and any other value itself.
fn constant_of(value: Node<'_>) -> Node<'_> {
    let is_property =
        matches!(value.name(), "name" | "getName" | "getCode" | "getValue" | "getId" | "getKey")
            && value.kind() == Kind::Call
            && value.arguments().next().is_none();
    value.child(Role::Object).filter(|owner| is_property && owner.is_constant()).unwrap_or(value)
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
        _ if inner.kind() == Kind::Call => [false, true, false],
        _ => return None,
    };
    // Texts that differ may be equal but for their case.
    let (mut subject, mut bound) = sides(inner).filter(|_| inner.name() != "equalsIgnoreCase")?;
    let is_fixed = |node: Node<'_>| constant_of(node).is_constant() || number(node).is_some();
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
    let last_word = |test: &Comparison<'_>| constant_of(test.bound).leaves().last().map(Node::hash);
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
    all.truncate(MAX_OPERANDS);
    let tests = Vec::from_iter(all.iter().copied().filter_map(comparison));
    let is_and = operator == "&&";
    contradiction(joined, &all, &tests, is_and)
        .or_else(|| null_and_equal(&all, &tests, is_and))
        .or_else(|| lost_negation(&tests, is_and))
}

/// Whether the chain goes on only if the subject equals the bound.
fn demands_equality(test: &Comparison<'_>, is_and: bool) -> bool {
    test.holds == [!is_and, is_and, !is_and]
}

/// `x == null && RED.equals(x)`.
fn null_and_equal<'t>(all: &[Node<'t>], tests: &[Comparison<'t>], is_and: bool) -> Option<Finding> {
    all.iter().find_map(|code| {
        let null = null_test(code.without_parentheses())
            .filter(|test| test.is_exact && test.if_null == is_and && is_plain(test.subject))?;
        // Where the null is dereferenced, another detector says so.
        let other = tests.iter().find(|test| {
            test.subject.hash() == null.subject.hash()
                && demands_equality(test, is_and)
                && !test.subject.is_dereferenced()
        })?;
        let subject = quote(null.subject.text());
        let evidence = format!("{subject} cannot be both null and {}.", quote(other.bound.text()));
        Some(Finding::new(*code, format!("The test of {subject} is always {}", !is_and), evidence))
    })
}

/// `x != RED && x == BLUE`, where the second test leaves the first nothing to decide.
fn lost_negation(tests: &[Comparison<'_>], is_and: bool) -> Option<Finding> {
    tests.iter().zip(tests.iter().skip(1)).find_map(|(a, b)| {
        let differ =
            a.bound.kind() == b.bound.kind() && a.bound.hash() != b.bound.hash() && number(a.bound).is_none();
        let is_mixed = demands_equality(a, !is_and) && demands_equality(b, is_and);
        (is_and && is_mixed && differ && a.subject.hash() == b.subject.hash()).then(|| {
            let evidence =
                format!("It holds whenever {} does, which may have lost a negation.", quote(b.code.text()));
            Finding::new(b.code, format!("{} decides nothing", quote(a.code.text())), evidence)
        })
    })
}

fn contradiction<'t>(
    joined: Node<'t>,
    all: &[Node<'t>],
    tests: &[Comparison<'t>],
    is_and: bool,
) -> Option<Finding> {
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
    let finding = Finding::new(
        b.code,
        format!("The test of {} is always {}", quote(a.subject.text()), !is_and),
        evidence,
    );
    // Beside other operands, the other operator would group them anew, or mend only a part.
    let outer = joined.ancestors().find(|outer| outer.without_parentheses().index() != joined.index());
    let is_whole = all.len() == tests.len()
        && all.len() < MAX_OPERANDS
        && joined.parent_kind() != Kind::Binary
        && outer.is_none_or(|outer| outer.operator() != joined.operator());
    let is_list =
        tests.iter().all(|test| test.subject.hash() == a.subject.hash() && demands_equality(test, is_and));
    // In a range that is written in another order, the comparisons may be what is wrong.
    let is_range = tests.len() == 2
        && tests
            .iter()
            .all(|test| test.holds[0] != test.holds[2] && test.subject.index() < test.bound.index())
        && number(a.bound) < number(b.bound);
    // So may they in `x <= 1 && x >= 9`, which has the bounds of a test for being inside.
    let is_turned_round = is_range && is_and && a.holds[1] && b.holds[1];
    if !is_whole || !is_list && !is_range || is_turned_round || has_comment(joined.text()) {
        return Some(finding);
    }
    let (mut text, other) = (all[0].text().to_owned(), if is_and { "||" } else { "&&" });
    for (left, right) in all.iter().zip(&all[1..]) {
        let between = &joined.source()[left.range().end..right.range().start];
        text += &(between.replacen(joined.operator(), other, 1) + right.text());
    }
    Some(finding.with_fix(joined.range(), text))
}
