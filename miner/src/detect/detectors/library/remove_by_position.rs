//! `remove` on a list of integers is given an `int` that is meant as an element, and takes it as a
//! position.

use super::operands::argument;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "remove-by-position",
    family: "other-pitfall",
    title: "`remove` takes an element for a position",
    why: "An `int` selects `remove(int index)`, so another element goes, or the call throws. Pass \
          `Integer.valueOf(…)` to remove the value.",
    example: [
        "void drop(List<Integer> ids, int id) {\n    ids.remove(id);\n}",
        "void drop(List<Integer> ids, int id) {\n    ids.remove(Integer.valueOf(id));\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.88,
    suppressed_by: &["ListRemoveAmbiguous"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let value = argument(call, 0).filter(|value| call.name() == "remove" && !value.kind().is_literal())?;
    let list = call.child(Role::Object)?;
    let element = unit.as_supertype(&unit.type_of(list)?, "java.util.List")?.arguments.pop()?;
    if !element.is("java.lang.Integer") || !unit.type_of(value)?.is("int") {
        return None;
    }
    let is_element_use = |other: &Node<'t>| {
        matches!(other.name(), "contains" | "add" | "indexOf")
            && other.child(Role::Object).is_some_and(|object| object.hash() == list.hash())
            && other.arguments().last().is_some_and(|last| last.hash() == value.hash())
    };
    let name = if value.kind() == Kind::Name { value.text() } else { value.name() };
    let evidence = match call.member()?.descendants().find(is_element_use) {
        Some(other) => format!("Line {} uses it as an element.", unit.line(other)),
        None if name == "id" || name.ends_with("Id") => {
            "By its name it is an id, like the elements of the list.".to_owned()
        }
        None => return None,
    };
    let title = format!("`remove` takes {} as a position", quote(value.text()));
    Some(
        Finding::new(value, title, evidence)
            .with_fix(value.range(), format!("Integer.valueOf({})", value.text())),
    )
}
