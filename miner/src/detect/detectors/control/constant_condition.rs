//! A test of a local variable that holds the same literal whenever it is tested.

use super::statements::{following, local_named};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "constant-condition",
    family: "constant-condition",
    title: "A condition always comes out the same",
    why: "One of its outcomes never happens. An assignment may be missing, or the test may be the wrong way round.",
    example: [
        "String first(List<String> names) {\n    String first = null;\n    for (String name : names) {\n        if (first != null) {\n            first = name;\n        }\n    }\n    return first;\n}",
        "String first(List<String> names) {\n    String first = null;\n    for (String name : names) {\n        if (first == null) {\n            first = name;\n        }\n    }\n    return first;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &["ConstantConditions", "ConstantValue"],
    looks_at: &[Kind::If, Kind::Ternary],
    find,
};

/// The simple conditions that `!`, `&&` and `||` join.
fn atoms(condition: Node<'_>) -> Vec<Node<'_>> {
    let condition = condition.without_parentheses();
    match condition.operator() {
        "!" | "&&" | "||" => condition.parts().flat_map(atoms).collect(),
        _ => vec![condition],
    }
}

fn find<'t>(unit: &Unit<'t>, branching: Node<'t>) -> Option<Finding> {
    atoms(branching.child(Role::Condition)?).into_iter().find_map(|atom| fixed(unit, branching, atom))
}

fn fixed<'t>(unit: &Unit<'t>, branching: Node<'t>, atom: Node<'t>) -> Option<Finding> {
    let subject = match null_test(atom) {
        Some(test) => test.subject,
        None => atom.child(Role::Left).unwrap_or(atom),
    };
    let variable = local_named(unit, subject)
        .filter(|variable| !variable.declaration.has_modifier("final") && !subject.is_constant())?;
    let initial = variable.initializer().filter(|value| value.kind().is_literal())?;
    let outcome = unit.outcome(atom)?;
    let uses = unit.uses(variable);
    let mut writes = uses.iter().filter(|each| each.is_written());
    let (name, line) = (quote(subject.text()), unit.line(variable.name));
    let start = format!("{name} is {} from line {line} on", quote(initial.text()));
    let evidence = match writes.clone().next() {
        // A variable that is only there to be tested at once is a switch that people flip by hand.
        None if !following(variable.declaration)
            .take_while(|each| each.index() <= atom.index())
            .any(|each| each.kind().is_loop() || each.kind() == Kind::Try) =>
        {
            return None;
        }
        None => format!("{start}, and nothing assigns it."),
        // The first of a row of like tests is constant, and is written like the others for the look of it.
        Some(first)
            if branching
                .enclosing(&[Kind::While, Kind::For, Kind::ForEach])
                .is_some_and(|repeated| !repeated.contains(variable.name))
                && writes.all(|each| {
                    branching.contains(*each) && unit.value(each.parent().unwrap_or(*each)).is_none()
                }) =>
        {
            format!(
                "{start}, and is only assigned on line {}, which this test keeps from running.",
                unit.line(*first)
            )
        }
        // A reset to the first value is all that ever happens to it.
        Some(first)
            if uses.iter().filter(|each| each.is_written()).all(|each| {
                each.parent().is_some_and(|store| {
                    store.operator() == "="
                        && store.child(Role::Right).map(Node::hash) == Some(initial.hash())
                })
            }) =>
        {
            format!("{start}, and line {} only assigns it the same again.", unit.line(*first))
        }
        Some(_) => return None,
    };
    let finding = Finding::new(atom, format!("{} is always {outcome}", quote(atom.text())), evidence);
    Some(Finding { cause: Some(variable.name.range().start), ..finding })
}
