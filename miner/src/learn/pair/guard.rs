//! Finds calls whose result a commit began to check or close.
//!
//! Comparing what the flow analysis says before and after covers every way of writing the check:
//! an early exit, an `if` around the use, a ternary, `&&`, or try-with-resources.

use rustc_hash::FxHashSet;

use crate::java::flow::{self, Status};
use crate::java::{Kind, Node, Unit};
use crate::model::Obligation;

/// Following every call through a method is quadratic. This is about a thousand lines.
const MAX_NODES: usize = 12_000;

pub(super) struct Guard<'a> {
    pub origin: Node<'a>,
    pub obligation: Obligation,
    pub asked: Vec<&'a str>,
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
                found.push(Guard { origin, obligation, asked: asked.unwrap_or_default() });
            }
        }
    }
    found
}

fn calls(member: Node<'_>) -> Vec<Node<'_>> {
    member.descendants().filter(|node| node.kind().is_invocation()).collect()
}

/// How many of a member's nodes hint at each obligation.
fn hints(member: Node<'_>) -> [usize; Obligation::ALL.len()] {
    let mut counts = [0; Obligation::ALL.len()];
    for node in member.descendants() {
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
