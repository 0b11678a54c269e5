//! A new object that is stored in a field which other threads read with no lock, and is only then
//! filled in.

use super::calls::{is_alike, mentions, method_around};
use super::lazy_field::unlocked_test;
use super::locks::may_hold_lock;
use crate::detect::{Detector, Finding};
use crate::java::flow::body_around;
use crate::java::{Kind, Node, Role, Unit, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "published-too-early",
    family: "concurrency",
    title: "An object is published before it is filled in",
    why: "Another thread can read the field in between, and get the object half built. Fill it in through a local variable, and assign the field last.",
    example: [
        "volatile Map<String, Long> prices;\n\nvoid refresh(Map<String, Long> latest) {\n    prices = new HashMap<>();\n    prices.putAll(latest);\n}\n\nMap<String, Long> prices() {\n    return prices;\n}",
        "volatile Map<String, Long> prices;\n\nvoid refresh(Map<String, Long> latest) {\n    prices = new HashMap<>(latest);\n}\n\nMap<String, Long> prices() {\n    return prices;\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Wrong,
    confidence: 0.75,
    suppressed_by: &[],
    looks_at: &[Kind::Assignment],
    find,
};

const FILLING: [&str; 7] = ["set", "put", "add", "init", "initialize", "load", "register"];

fn find<'t>(unit: &Unit<'t>, assignment: Node<'t>) -> Option<Finding> {
    let target = assignment.child(Role::Left)?;
    assignment.child(Role::Right).filter(|value| value.kind() == Kind::New)?;
    let field = unit.variable_of(target).filter(|each| each.is_field())?;
    let method = method_around(assignment)?;
    let test = unlocked_test(assignment);
    // While an object is being started, no other thread has it yet.
    if test.is_none()
        && (!field.declaration.has_modifier("volatile")
            || mentions(method.name(), &["init", "start", "afterproperties"]))
    {
        return None;
    }
    let later = std::iter::successors(assignment.parent()?.next_sibling(), |each| each.next_sibling());
    // Whoever finds the tested field set takes the others to be set too.
    let is_companion = |node: Node<'t>| {
        test.is_some()
            && node.is_written()
            && !is_alike(node, target)
            && unit.variable_of(node).is_some_and(|other| other.is_field() && other.initializer().is_none())
            && unit.type_of(node).is_some_and(|held| !held.is_primitive())
    };
    let filling = later.flat_map(Node::descendants).find(|node| {
        is_companion(*node)
            || node.kind() == Kind::Call
                && node.parent_kind() == Kind::ExpressionStatement
                && starts_with_word(node.name(), &FILLING)
                && node.child(Role::Object).is_some_and(|object| is_alike(object, target))
                && body_around(*node) == body_around(assignment)
    })?;
    let reader = test.or_else(|| {
        let mut uses = unit.field_uses(field).into_iter();
        uses.find(|place| !method.contains(*place) && !place.is_written() && !may_hold_lock(*place))
    })?;
    let evidence = format!(
        "Line {} reads it with no lock, and can do so before {} on line {}.",
        unit.line(reader),
        match filling.kind() {
            Kind::Call => format!("`{}` has run", filling.name()),
            _ => format!("`{}` is assigned", filling.text()),
        },
        unit.line(filling)
    );
    Some(Finding::new(
        target,
        format!("`{}` is published before it is filled in", field.name.text()),
        evidence,
    ))
}
