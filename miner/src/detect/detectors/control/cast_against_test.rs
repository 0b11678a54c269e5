//! `if (shape instanceof Circle) { (Square) shape }`: a cast to another class than the one tested for.

use super::guards::{guards, is_disturbed};
use super::statements::{is_plain, sides};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "cast-against-test",
    family: "wrong-name",
    title: "A cast contradicts its `instanceof`",
    why: "It throws a `ClassCastException`.",
    example: [
        "long amount(Object value) {\n    return value instanceof Integer ? (Long) value : 0;\n}",
        "long amount(Object value) {\n    return value instanceof Integer ? (Integer) value : 0;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.92,
    suppressed_by: &["CastConflictsWithInstanceof", "ConstantConditions"],
    looks_at: &[Kind::Cast],
    find,
};

/// The classes of which a value is one, if this test of it holds.
fn alternatives<'t>(test: Node<'t>, value: Node<'t>) -> Option<Vec<Node<'t>>> {
    let test = test.without_parentheses();
    let (left, right) = sides(test)?;
    match test.kind() {
        Kind::InstanceOf => (left.hash() == value.hash()).then(|| vec![right]),
        _ if test.operator() == "||" => {
            Some([alternatives(left, value)?, alternatives(right, value)?].concat())
        }
        _ => None,
    }
}

fn find<'t>(unit: &Unit<'t>, cast: Node<'t>) -> Option<Finding> {
    let (written, value) = (cast.child(Role::Type)?, cast.child(Role::Value)?.without_parentheses());
    // A comment beside it says that the exception is wanted.
    let rest_of_line = cast.source()[cast.range().end..].lines().next().unwrap_or_default().to_lowercase();
    if written.kind() == Kind::Primitive || !is_plain(value) || rest_of_line.contains("throw") {
        return None;
    }
    // A test that has failed since may have ruled out some of the alternatives.
    let is_test = |part: Node<'t>| part.kind() == Kind::InstanceOf && part.has_code(value);
    let all =
        Vec::from_iter(guards(unit, cast).into_iter().filter(|guard| guard.test.descendants().any(is_test)));
    let nearest = *all.first()?;
    let tested = alternatives(nearest.test, value)?;
    let target = unit.written_type(written).known()?;
    let (test, line) = (quote(nearest.test.text()), unit.line(nearest.test));
    let evidence = if nearest.holds {
        let is_refused = |class: &&Node<'t>| {
            let class = unit.written_type(**class);
            // With one test, the value may well be of both types, unless they are classes.
            let is_exclusive = tested.len() > 1
                || [&class, &target]
                    .iter()
                    .any(|each| each.unboxed().is_primitive() || each.is("java.lang.String"))
                || [&class, &target].iter().all(|each| unit.is_class(each));
            is_exclusive
                && unit.is_assignable(&class, &target) == Some(false)
                && unit.is_assignable(&target, &class) == Some(false)
        };
        let refused = tested.iter().find(is_refused).filter(|_| all.len() == 1 || tested.len() == 1)?;
        let is_named = tested.iter().any(|class| unit.written_type(*class).name == target.name);
        (tested.len() == 1 || is_named).then(|| {
            format!(
                "The test on line {line} lets in {}, which is no {}.",
                quote(refused.text()),
                quote(written.text())
            )
        })?
    } else {
        tested.iter().find(|class| class.hash() == written.hash())?;
        format!("This runs only where {test} on line {line} is false.")
    };
    // A `switch` or a flag in between may tell the alternatives apart.
    let is_narrowed = tested.len() > 1
        && cast
            .ancestors()
            .take_while(|outer| !outer.contains(nearest.test))
            .any(|outer| matches!(outer.kind(), Kind::If | Kind::Ternary | Kind::Switch));
    (!is_narrowed && !is_disturbed(unit, value, nearest.test, cast)).then(|| {
        Finding::new(cast, format!("{} contradicts the test before it", quote(cast.text())), evidence)
    })
}
