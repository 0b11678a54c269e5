//! The tests that have come out one way by the time a place is reached.

use super::statements::{is_jump, is_query, local_named, preceding};
use crate::java::{Kind, Node, Role, Unit, is_logging};

/// A test that lies more nodes back than this is not followed.
const MAX_DISTANCE: usize = 2_000;

#[derive(Clone, Copy)]
pub(in crate::detect::detectors) struct Guard<'t> {
    pub test: Node<'t>,
    pub holds: bool,
}

fn split<'t>(condition: Option<Node<'t>>, holds: bool, found: &mut Vec<Guard<'t>>) {
    let Some(test) = condition.map(Node::without_parentheses) else { return };
    match (test.operator(), holds) {
        ("!", _) => split(test.child(Role::Value), !holds, found),
        ("&&", true) | ("||", false) => {
            split(test.child(Role::Right), holds, found);
            split(test.child(Role::Left), holds, found);
        }
        _ => found.push(Guard { test, holds }),
    }
}

/// Those of the branches around a place and of the early exits before it, the nearest first.
pub(in crate::detect::detectors) fn guards<'t>(unit: &Unit<'t>, place: Node<'t>) -> Vec<Guard<'t>> {
    let mut found = Vec::new();
    for (inner, outer) in std::iter::once(place).chain(place.ancestors()).zip(place.ancestors()) {
        match (outer.kind(), inner.role()) {
            (Kind::Lambda | Kind::ClassBody, _) => break,
            (Kind::If | Kind::Ternary, Role::Then | Role::Else) => {
                split(outer.child(Role::Condition), inner.role() == Role::Then, &mut found);
            }
            (Kind::Binary, Role::Right) if matches!(outer.operator(), "&&" | "||") => {
                split(outer.child(Role::Left), outer.operator() == "&&", &mut found);
            }
            (Kind::Block | Kind::SwitchGroup, _) => {
                for earlier in preceding(unit, inner).filter(|each| each.kind() == Kind::If) {
                    if earlier.child(Role::Then).and_then(|then| then.statements().pop()).is_some_and(is_jump)
                    {
                        split(earlier.child(Role::Condition), false, &mut found);
                    }
                }
            }
            _ => {}
        }
    }
    found
}

/// Whether a value may have been replaced or changed between its test and a place.
pub(super) fn is_disturbed<'t>(unit: &Unit<'t>, value: Node<'t>, test: Node<'t>, place: Node<'t>) -> bool {
    // What a loop does after the place, it does before the place's next round.
    let repeated = place.ancestors().filter(|outer| outer.kind().is_loop() && !outer.contains(test)).last();
    let between = test.indices().end..repeated.map_or(place.index(), |outer| outer.indices().end);
    let is_local = local_named(unit, value).is_some();
    let is_fixed_once_made = is_local
        && unit.type_of(value).is_some_and(|found| found.dimensions > 0 || found.is("java.lang.String"));
    let is_command = |call: Node<'t>| {
        !is_query(call) && !is_logging(call) && (repeated.is_some() || !call.contains(place))
    };
    between.len() > MAX_DISTANCE
        || between.map(|index| unit.tree.node(index)).any(|node| match node.kind() {
            _ if node.is_written() => {
                node.leaves().last().is_some_and(|name| name.kind() == Kind::Name && value.has_code(name))
            }
            Kind::Call | Kind::New => {
                !is_fixed_once_made && is_command(node) && (!is_local || node.has_code(value))
            }
            _ => false,
        })
}
