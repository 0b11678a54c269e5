//! Finds calls whose result a commit began to check or close.
//!
//! Comparing what the flow analysis says before and after covers every way of writing the check:
//! an early exit, an `if` around the use, a ternary, `&&`, or try-with-resources.

use rustc_hash::FxHashSet;

use crate::java::flow::{self, Care, Status};
use crate::java::{Kind, Node, Unit};

/// Following every call through a method is quadratic. This is about a thousand lines.
const MAX_NODES: usize = 12_000;

pub(super) struct Guard<'a> {
    pub origin: Node<'a>,
    pub care: Care,
    pub asked: Vec<&'a str>,
}

pub(super) fn guards<'a, 'b>(before: (&Unit<'a>, Node<'a>), after: (&Unit<'b>, Node<'b>)) -> Vec<Guard<'a>> {
    let mut found = Vec::new();
    for care in Care::ALL {
        let hints = |member: Node<'_>| member.descendants().filter(|node| care.is_hinted_by(*node)).count();
        if before.1.indices().len() > MAX_NODES || hints(after.1) <= hints(before.1) {
            continue;
        }
        let mut seen = FxHashSet::default();
        for origin in
            before.1.descendants().filter(|node| node.kind().is_invocation() && seen.insert(node.hash()))
        {
            let (was, now) = (statuses(before, origin.hash(), care), statuses(after, origin.hash(), care));
            let taken = |statuses: &[Status<'_>]| {
                statuses.iter().filter(|status| matches!(status, Status::Taken)).count()
            };
            // A check may also be added for the sake of a callee, or a `finally` be modernized.
            let is_added = now.len() <= was.len() && taken(&now) > taken(&was)
                || care == Care::Closed
                    && is_resource(after.1, origin)
                    && !is_resource(before.1, origin)
                    && taken(&now) > 0;
            if is_added {
                let asked = was.into_iter().find_map(|status| match status {
                    Status::Neglected { asked, .. } => Some(asked),
                    Status::Taken | Status::Unneeded => None,
                });
                found.push(Guard { origin, care, asked: asked.unwrap_or_default() });
            }
        }
    }
    found
}

fn statuses<'t>((unit, member): (&Unit<'t>, Node<'t>), call: u64, care: Care) -> Vec<Status<'t>> {
    member
        .descendants()
        .filter(|node| node.hash() == call)
        .map(|origin| flow::status(unit, origin, care))
        .collect()
}

fn is_resource(member: Node<'_>, call: Node<'_>) -> bool {
    let resources = member.descendants().filter(|node| node.kind() == Kind::Resource);
    resources.flat_map(Node::descendants).any(|node| node.hash() == call.hash())
}
