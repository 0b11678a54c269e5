//! An object that is created before a loop, and is changed and added to a collection in each round.

use super::statements::{expression_of, following, is_jump, local_named, preceding};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "same-object-added",
    family: "lost-value",
    title: "A loop adds the same object again and again",
    why: "Every entry ends up with the values of the last round. Create the object inside the loop.",
    example: [
        "void stamp(List<Date> dates, long[] times) {\n    Date date = new Date();\n    for (long time : times) {\n        date.setTime(time);\n        dates.add(date);\n    }\n}",
        "void stamp(List<Date> dates, long[] times) {\n    for (long time : times) {\n        Date date = new Date();\n        date.setTime(time);\n        dates.add(date);\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.92,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, add: Node<'t>) -> Option<Finding> {
    let added = matches!(add.name(), "add" | "put" | "offer" | "push").then(|| add.arguments().last())??;
    let repeated = add
        .ancestors()
        .take_while(|outer| outer.kind() != Kind::Lambda)
        .find(|outer| outer.kind().is_loop())?;
    let variable = local_named(unit, added).filter(|variable| !repeated.contains(variable.name))?;
    variable.initializer().filter(|made| made.kind() == Kind::New)?;
    let (statement, all) = (add.parent()?, add.child(Role::Object)?);
    // It is changed whenever it is added.
    let change = preceding(unit, statement).filter_map(expression_of).find(|call| {
        call.child(Role::Object).is_some_and(|object| object.hash() == added.hash())
            && starts_with_word(call.name(), &["set", "put", "clear"])
    })?;
    let is_kept = unit.variable_of(all).is_some_and(|owner| !repeated.contains(owner.name))
        && (unit.is_a(all, "java.util.List") || unit.is_a(all, "java.util.Queue")
            // Under one key, it is only stored again.
            || unit.is_a(all, "java.util.Map") && add.arguments().next().and_then(|key| unit.variable(key.leaves().next()?)).is_some_and(|key| repeated.contains(key.name)));
    if !is_kept
        || following(statement).any(is_jump)
        || unit.uses(variable).iter().any(|each| each.is_written())
    {
        return None;
    }
    let evidence = format!(
        "It is created once, on line {}, and line {} changes it in each round.",
        unit.line(variable.name),
        unit.line(change)
    );
    Some(Finding::new(add, format!("Each round adds the same {}", quote(added.text())), evidence))
}
