//! Whether a `try` that a patch adds takes in all the code that needs what it releases.

use crate::detect::quote;
use crate::java::pattern::matcher::Match;
use crate::java::pattern::{Pattern, hole_of};
use crate::java::{Kind, Node, Problem, Role, Unit};
use crate::model::{TemplateShape, is_list_hole};

/// The rule wraps a list of statements, and there are none here.
pub(crate) fn wraps_nothing(pattern: &Pattern, found: &Match<'_>) -> bool {
    let lists = pattern.defect.roots().into_iter().filter_map(hole_of).filter(|hole| is_list_hole(hole));
    pattern.shape() == TemplateShape::Wrap
        && pattern.spans_statements()
        && lists.into_iter().all(|list| found.binding(list).is_none_or(<[_]>::is_empty))
}

/// Nothing after the defect's last list says where it ends, so it matches no statement.
pub(crate) fn has_open_end(pattern: &Pattern) -> bool {
    pattern.defect.roots().last().and_then(|last| hole_of(*last)).is_some_and(is_list_hole)
}

/// `attempt` is a part of the patch, and `old` is all the code that the patch replaces.
pub(super) fn problem<'t>(unit: &Unit<'t>, old: &[Node<'_>], attempt: Node<'t>) -> Option<Problem> {
    let is_new = |node: &Node<'t>| old.iter().all(|kept| kept.hash() != node.hash());
    if attempt.kind() != Kind::Try || !is_new(&attempt) {
        return None;
    }
    // A release that only moves into the `try` happens no sooner than it did.
    let was_closed = |name: &Node<'t>| {
        old.iter().any(|call| {
            call.name() == "close" && call.child(Role::Object).map(Node::hash) == Some(name.hash())
        })
    };
    let resources = attempt.child(Role::Resources).into_iter().flat_map(Node::parts);
    let resources =
        resources.filter(is_new).filter_map(|each| each.child(Role::Name).or(each.parts().next()));
    let steps = attempt.child_of_kind(Kind::Finally).into_iter().flat_map(Node::descendants);
    let releases = steps.filter(|call| call.kind() == Kind::Call && is_new(call));
    let released = releases
        .flat_map(|call| call.child(Role::Object).into_iter().chain(call.arguments()))
        .filter(|subject| unit.variable_of(*subject).is_some());
    let mut held = Vec::from_iter(resources.filter(|name| !was_closed(name)).chain(released));
    let resource = quote(held.first()?.text());

    let mut is_returned = false;
    for node in attempt.child(Role::Body)?.descendants() {
        let (target, value) = match node.kind() {
            Kind::Declarator => (node.child(Role::Name), node.child(Role::Value)),
            Kind::Assignment => (node.child(Role::Left), node.child(Role::Right)),
            Kind::Return => (None, node.parts().next()),
            _ => continue,
        };
        if value.is_some_and(|value| held.iter().any(|each| value.has_code(*each)) && can_hold(unit, value)) {
            is_returned |= target.is_none();
            held.extend(target);
        }
    }
    let mut later = attempt.member()?.descendants().filter(|node| node.index() >= attempt.indices().end);
    let is_used_later =
        later.any(|node| node.is_expression() && held.iter().any(|each| each.hash() == node.hash()));
    let is_kept =
        held.iter().any(|each| each.is_written() && unit.variable(*each).is_none_or(|own| own.is_field()));
    (is_returned || is_used_later || is_kept)
        .then(|| Problem::Unproven(format!("The `try` must last for as long as {resource} is needed.")))
}

/// Text, numbers and arrays have all been read by the time that they exist.
fn can_hold<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    unit.type_of(value).is_none_or(|found| {
        !found.unboxed().is_primitive() && found.dimensions == 0 && !found.is("java.lang.String")
    })
}
