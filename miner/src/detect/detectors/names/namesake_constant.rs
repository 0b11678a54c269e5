//! `setCode(TIMEOUT)` with the class's own constant, where its other calls pass `Codes.TIMEOUT`.

use rustc_hash::FxHashMap;

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "namesake-constant",
    family: "wrong-name",
    title: "A private constant is used in place of its namesake",
    why: "The two belong to different sets of codes, and need not have the same value.",
    example: [
        "private static final int MAX_PRIORITY = 3;\n\nvoid hurry(Thread worker) {\n    worker.setPriority(Thread.MAX_PRIORITY);\n}\n\nvoid rush(Thread worker) {\n    worker.setPriority(MAX_PRIORITY);\n}",
        "private static final int MAX_PRIORITY = 3;\n\nvoid hurry(Thread worker) {\n    worker.setPriority(Thread.MAX_PRIORITY);\n}\n\nvoid rush(Thread worker) {\n    worker.setPriority(Thread.MAX_PRIORITY);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.7,
    suppressed_by: &[],
    looks_at: &[Kind::Field],
    find,
};

fn find<'t>(unit: &Unit<'t>, declaration: Node<'t>) -> Option<Finding> {
    let name = declaration
        .declared_name()
        .filter(|name| name.is_constant() && declaration.has_modifier("private"))?;
    let constant = unit.variable(name)?;
    // A string is mostly the same text in both places, and an alias is the same value.
    let value = constant.initializer().filter(|value| value.kind() == Kind::Integer)?;
    let own_class = declaration.enclosing(&[Kind::Class])?.name();
    let (bare, qualified): (Vec<_>, Vec<_>) =
        unit.field_uses(constant).into_iter().partition(|each| each.kind() == Kind::Name);
    let place = |argument: Node<'t>| {
        let call = argument.passed_to()?;
        Some((call.callee_name(), call.arguments().position(|each| each == argument)?))
    };
    let foreign = qualified.into_iter().filter(|each| {
        each.child(Role::Object).is_some_and(|owner| ![own_class, "this"].contains(&owner.text()))
    });
    let places = FxHashMap::from_iter(foreign.filter_map(|each| Some((place(each)?, each))));
    let (used, other) = bare.into_iter().find_map(|each| Some((each, *places.get(&place(each)?)?)))?;
    Some(Finding::new(
        used,
        format!("`{}` is this class's own constant, not {}", name.text(), quote(other.text())),
        format!(
            "It is {}, from line {}. Line {} passes the other one to the same method.",
            value.text(),
            unit.line(name),
            unit.line(other)
        ),
    ))
}
