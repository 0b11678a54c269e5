//! An entry is fetched from one map, and then removed when empty, or stored when missing, in another.

use super::shapes::nearby;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "wrong-map",
    family: "wrong-name",
    title: "An entry is looked up in one map and changed in another",
    why: "The first map is never brought up to date, and the second loses or gains an entry by mistake.",
    example: [
        "Map<String, List<String>> orders;\nMap<String, List<String>> returns;\n\nvoid tidy(String user) {\n    List<String> own = orders.get(user);\n    if (own != null && own.isEmpty()) {\n        returns.remove(user);\n    }\n}",
        "Map<String, List<String>> orders;\nMap<String, List<String>> returns;\n\nvoid tidy(String user) {\n    List<String> own = orders.get(user);\n    if (own != null && own.isEmpty()) {\n        orders.remove(user);\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.75,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, change: Node<'t>) -> Option<Finding> {
    let is_removal = change.name() == "remove";
    if !is_removal && !matches!(change.name(), "put" | "putIfAbsent") {
        return None;
    }
    let (changed, key) = (change.child(Role::Object)?, change.arguments().next()?);
    let condition = change.enclosing(&[Kind::If])?.child(Role::Condition)?;
    let entry = match is_removal {
        true => condition
            .descendants()
            .find(|part| part.name() == "isEmpty" && part.parent_kind() != Kind::Unary)?
            .child(Role::Object)?,
        false => {
            let stored = change.arguments().nth(1)?;
            null_test(condition.without_parentheses())
                .filter(|test| test.if_null && test.subject.hash() == stored.hash())?
                .subject
        }
    };
    let lookup = unit.variable(entry)?.initializer().filter(|value| value.name() == "get")?;
    let origin = lookup.child(Role::Object)?;
    let (from, to) = (unit.variable_of(origin)?, unit.variable_of(changed)?);
    if from.name == to.name
        || !from.is_field()
        || !to.is_field()
        || lookup.arguments().next()?.hash() != key.hash()
    {
        return None;
    }
    // Code that touches either map again is keeping both in step.
    let is_again = |node: Node<'t>| {
        node != origin
            && node != changed
            && node.is_expression()
            && unit.variable_of(node).is_some_and(|each| each.name == from.name || each.name == to.name)
    };
    if nearby(unit, change, change.member()?).any(is_again) || !unit.is_a(changed, "java.util.Map") {
        return None;
    }
    Some(Finding::new(
        change,
        format!("`{}` is called on `{}`, not on `{}`", change.name(), to.name.text(), from.name.text()),
        format!(
            "The condition is about `{}`, which line {} takes from `{}` under the same key.",
            entry.text(),
            unit.line(lookup),
            from.name.text()
        ),
    ))
}
