//! `resume() { player.pause(); }`: a method forwards to the namesake of the method that it was copied from.

use super::shapes::{class_members, earlier, later};
use super::spelling::all_words;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "wrong-delegate",
    family: "wrong-name",
    title: "A method forwards to the wrong method",
    why: "Two methods do the same, and what this one is named for never happens.",
    example: [
        "interface Till {\n    void openDrawer();\n    void closeDrawer();\n}\n\nTill till;\n\nvoid openDrawer() {\n    till.openDrawer();\n}\n\nvoid closeDrawer() {\n    till.openDrawer();\n}",
        "interface Till {\n    void openDrawer();\n    void closeDrawer();\n}\n\nTill till;\n\nvoid openDrawer() {\n    till.openDrawer();\n}\n\nvoid closeDrawer() {\n    till.closeDrawer();\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::Method],
    find,
};

/// How many members away the method of the other name is looked for.
const MAX_DISTANCE: usize = 40;

fn find<'t>(unit: &Unit<'t>, method: Node<'t>) -> Option<Finding> {
    let (name, call) = (method.name(), forwarded(method)?);
    let (object, body) = (call.child(Role::Object)?, method.child(Role::Body)?);
    // One name may be a special case of the other, and an old name may stand for a new one.
    let (own, called) = (all_words(name), all_words(call.name()));
    if call.name() == name
        || own.len() != called.len()
        || own.iter().zip(&called).filter(|(a, b)| a != b).count() != 1
        || matches!(own[0].as_str(), "get" | "is") && own[1..] == called[1..]
        || method.annotation("Deprecated").is_some()
        || body.leaves().any(|leaf| leaf.text() == name)
    {
        return None;
    }
    // With several commands to the object, the method spells out its own steps.
    let is_step = |other: Node<'t>| {
        other != call
            && other.kind() == Kind::Call
            && other.parent_kind() == Kind::ExpressionStatement
            && other.child(Role::Object).map(Node::hash) == Some(object.hash())
    };
    if body.descendants().any(is_step) {
        return None;
    }
    let forwards_to = |member: Node<'t>, wanted: &str| {
        member.name() == wanted
            && forwarded(member).is_some_and(|own| {
                own.name() == wanted && own.child(Role::Object).map(Node::hash) == Some(object.hash())
            })
    };
    let mut around = earlier(unit, method).take(MAX_DISTANCE).chain(later(method).take(MAX_DISTANCE));
    let sibling = around.find(|member| forwards_to(*member, call.name()))?;
    // An overload of this name may be the one that the other class has.
    if class_members(method.enclosing(&[Kind::ClassBody])?).any(|member| forwards_to(member, name)) {
        return None;
    }
    let is_overriding = object.kind() == Kind::Super && method.annotation("Override").is_some();
    if !is_overriding && !unit.has_member(&unit.type_of(object)?, name)? {
        return None;
    }
    Some(Finding::new(
        call.child(Role::Name)?,
        format!("`{name}` calls `{}`", call.name()),
        format!(
            "{} has a `{name}` too, and the method on line {} already forwards to `{}`.",
            quote(object.text()),
            unit.line(sibling.child(Role::Name)?),
            call.name()
        ),
    ))
}

/// The call with which a method starts, if it hands on just the parameters.
fn forwarded(method: Node<'_>) -> Option<Node<'_>> {
    let first = method.child(Role::Body)?.parts().next()?;
    let call =
        first.parts().next().filter(|_| matches!(first.kind(), Kind::Return | Kind::ExpressionStatement))?;
    let is_plain = call.kind() == Kind::Call
        && call.child(Role::Object)?.kind() != Kind::This
        && call.arguments().map(Node::text).eq(method.parameters().map(Node::name));
    is_plain.then_some(call)
}
