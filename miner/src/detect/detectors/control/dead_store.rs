//! A value that is computed and assigned to a local variable, and that no path reads.

use super::statements::{branching_around, following, local_named, mentions};
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{Step, body_around};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "dead-store",
    family: "lost-value",
    title: "An assigned value is never read",
    why: "The work is lost. An `else`, a `return` or a use of the value may be missing.",
    example: [
        "int price(boolean isMember, int base) {\n    int price;\n    if (isMember) {\n        price = base / 2;\n    }\n    price = base + 1;\n    return price;\n}",
        "int price(boolean isMember, int base) {\n    int price;\n    if (isMember) {\n        price = base / 2;\n    } else {\n        price = base + 1;\n    }\n    return price;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.7,
    suppressed_by: &["UnusedAssignment", "UnusedVariable", "unused"],
    looks_at: &[Kind::Assignment],
    find,
};

pub(super) fn find<'t>(unit: &Unit<'t>, store: Node<'t>) -> Option<Finding> {
    let (target, value) = (store.child(Role::Left)?, store.child(Role::Right)?);
    // A constant costs nothing, and mostly resets the variable. `x = x` has a detector of its own.
    let is_computed =
        !value.is_constant() && !matches!(value.kind(), Kind::Unary | Kind::Update | Kind::Assignment);
    if store.parent_kind() != Kind::ExpressionStatement || !is_computed || value.hash() == target.hash() {
        return None;
    }
    // What a record's compact constructor assigns to a component becomes the field.
    let variable = local_named(unit, target).filter(|own| own.declaration.member() == store.member())?;
    // A position is stepped past the last item for the sake of whoever adds another.
    if store.operator() != "=" && !unit.is_a(target, "java.lang.String") {
        return None;
    }
    let is_it = |name: Node<'t>| {
        name.hash() == target.hash() && unit.variable(name).is_some_and(|found| found.name == variable.name)
    };
    let overwrite = |step: Step<'t>| match step {
        Step::Done(other)
            if other.kind() == Kind::Assignment && other.child(Role::Left).is_some_and(is_it) =>
        {
            Some(other)
        }
        _ => None,
    };
    let is_read = |step: Step<'t>| matches!(step, Step::Done(name) if is_it(name));
    let function = unit.function(store).filter(|function| function.completes(store))?;
    let next = function.reachable(Some(Step::Done(store)), |step| is_read(step) || overwrite(step).is_some());
    if next.iter().copied().any(is_read) {
        return None;
    }
    let uses = unit.uses(variable);
    // A lambda reads it at another time.
    if uses.iter().any(|each| body_around(*each) != body_around(store)) {
        return None;
    }
    let is_parameter = variable.declaration.kind() == Kind::Parameter;
    let name = quote(target.text());
    let evidence = match next.into_iter().filter_map(overwrite).find(|other| other.index() > store.index()) {
        Some(other) => {
            let statement = store.parent()?;
            let around = branching_around(statement).filter(|outer| !outer.contains(other));
            // Further off, it is a scratch variable that is used again, or a `break` is missing.
            let is_near =
                following(around.unwrap_or(statement)).take(3).any(|later| Some(later) == other.parent());
            // A variable that takes the result of one command after another is only a habit.
            let is_habit = value.kind() == Kind::Call && (around.is_none() || other.hash() == store.hash());
            if !is_near || is_habit || uses.iter().all(|each| each.is_written()) {
                return None;
            }
            format!("Line {} assigns {name} again before anything reads it.", unit.line(other))
        }
        // A call may be made for its effect, unless it makes a new value from the old one.
        None if value.kind() == Kind::Call && !unit.is_a(target, "java.lang.String") => return None,
        None if is_parameter => format!(
            "Nothing reads {name} after this line, and the caller does not see what is assigned to a parameter."
        ),
        // The last of a row of steps or swaps keeps the variables in order for whoever adds another.
        None if value.kind() == Kind::Name
            || mentions(value, target.text()) && !unit.is_a(target, "java.lang.String") =>
        {
            return None;
        }
        // A variable that nothing ever reads is only clutter.
        None if uses.iter().all(|each| each.is_written()) && store.operator() == "=" => return None,
        None => format!("Nothing reads {name} after this line."),
    };
    let finding = Finding::new(target, format!("The value assigned to {name} is never read"), evidence);
    Some(Finding { cause: Some(variable.name.range().start), ..finding })
}
