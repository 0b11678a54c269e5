//! Finds calls whose result a commit began to check or close.
//!
//! Comparing what the flow analysis says before and after covers every way of writing the check:
//! an early exit, an `if` around the use, a ternary, `&&`, or try-with-resources.

use rustc_hash::FxHashSet;

use crate::detect::gives_nothing;
use crate::java::flow::{self, Status};
use crate::java::{Kind, Node, Role, Unit, null_test};
use crate::model::{Obligation, WhenNull};

/// Following every call through a method is quadratic. This is about a thousand lines.
const MAX_NODES: usize = 12_000;

pub(super) struct Guard<'a> {
    pub origin: Node<'a>,
    pub obligation: Obligation,
    pub asked: Vec<&'a str>,
    pub when_null: Option<WhenNull>,
}

pub(super) fn guards<'a, 'b>(before: (&Unit<'a>, Node<'a>), after: (&Unit<'b>, Node<'b>)) -> Vec<Guard<'a>> {
    let mut found = Vec::new();
    if before.1.indices().len() > MAX_NODES {
        return found;
    }
    let (old_calls, new_calls) = (calls(before.1), calls(after.1));
    let hinted = Obligation::ALL.into_iter().zip(hints(before.1).into_iter().zip(hints(after.1)));
    for (obligation, _) in hinted.filter(|(_, (was, now))| now > was) {
        let mut seen = FxHashSet::default();
        for &origin in old_calls.iter().filter(|call| seen.insert(call.hash())) {
            let taken = |statuses: &[Status<'_>]| {
                statuses.iter().filter(|status| matches!(status, Status::Taken)).count()
            };
            let now = statuses(after.0, &new_calls, origin.hash(), obligation);
            if taken(&now) == 0 {
                continue;
            }
            let was = statuses(before.0, &old_calls, origin.hash(), obligation);
            // A check may also be added for the sake of a callee, or a `finally` be modernized.
            let is_added = now.len() <= was.len() && taken(&now) > taken(&was)
                || obligation == Obligation::Closed
                    && is_resource(after.1, origin)
                    && !is_resource(before.1, origin);
            if is_added {
                let asked = was.into_iter().find_map(|status| match status {
                    Status::Neglected { asked, .. } => Some(asked),
                    Status::Taken | Status::Unneeded => None,
                });
                // Of two calls that are alike, either may be the one that was fixed.
                let only = new_calls.iter().find(|call| now.len() == 1 && call.hash() == origin.hash());
                let when_null = only
                    .filter(|_| obligation == Obligation::NotNull)
                    .and_then(|call| when_null(after.0, *call));
                found.push(Guard { origin, obligation, asked: asked.unwrap_or_default(), when_null });
            }
        }
    }
    found
}

/// What the `if` that first tests a call's result does for null.
fn when_null<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<WhenNull> {
    let uses = unit.uses(&flow::holder(unit, call)?);
    let first = uses.into_iter().find(|place| place.index() > call.index())?;
    let choice = first.enclosing_statement()?;
    let condition = choice.child(Role::Condition).filter(|_| choice.kind() == Kind::If)?;
    let test = null_test(condition.without_parentheses()).filter(|test| test.subject == first)?;
    let Some(branch) = choice.child(if test.if_null { Role::Then } else { Role::Else }) else {
        return Some(WhenNull::Skip);
    };
    // A branch that does more, even if it only logs, would lose that in another place.
    let [exit] = branch.statements()[..] else { return None };
    if exit.kind() != Kind::Throw {
        return gives_nothing(exit).then_some(WhenNull::Skip);
    }
    let made = exit.parts().next().filter(|made| made.kind() == Kind::New)?;
    let [message] = Vec::from_iter(made.arguments())[..] else { return None };
    let class = unit.type_of(made).filter(|_| unit.is_a(message, "java.lang.String"))?;
    Some(WhenNull::Throw(class.name.to_string()))
}

fn calls(member: Node<'_>) -> Vec<Node<'_>> {
    member.descendants().filter(|node| node.kind().is_invocation()).collect()
}

/// How many of a member's nodes hint at each obligation.
fn hints(member: Node<'_>) -> [usize; Obligation::ALL.len()] {
    let mut counts = [0; Obligation::ALL.len()];
    // Most nodes are signs, or lie above the leaves.
    let may_hint = |node: &Node<'_>| match node.is_leaf() {
        true => node.range().len() > 2 || node.role() == Role::Operator,
        false => Obligation::Closed.is_hinted_by(*node),
    };
    for node in member.descendants().filter(may_hint) {
        counts
            .iter_mut()
            .zip(Obligation::ALL)
            .for_each(|(count, obligation)| *count += usize::from(obligation.is_hinted_by(node)));
    }
    counts
}

fn statuses<'t>(unit: &Unit<'t>, calls: &[Node<'t>], hash: u64, obligation: Obligation) -> Vec<Status<'t>> {
    calls
        .iter()
        .filter(|call| call.hash() == hash)
        .map(|origin| flow::status(unit, *origin, obligation))
        .collect()
}

fn is_resource(member: Node<'_>, call: Node<'_>) -> bool {
    let resources = member.descendants().filter(|node| node.kind() == Kind::Resource);
    resources.flat_map(Node::descendants).any(|node| node.hash() == call.hash())
}
