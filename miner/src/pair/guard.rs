//! Finds calls whose result a commit began to check or close.
//!
//! Comparing what the flow analysis says before and after covers every way of writing the check:
//! an early exit, an `if` around the use, a ternary, `&&`, or try-with-resources.

use crate::java::flow::{self, Care, Status};
use crate::java::{Node, Unit};

pub(super) struct Guard<'a> {
    pub origin: Node<'a>,
    pub care: Care,
    pub asked: Vec<&'a str>,
}

pub(super) fn guards<'a, 'b>(before: (&Unit<'a>, Node<'a>), after: (&Unit<'b>, Node<'b>)) -> Vec<Guard<'a>> {
    let mut found = Vec::new();
    for care in Care::ALL {
        let hints = |member: Node<'_>| member.leaves().filter(|leaf| care.is_hinted_by(leaf.text())).count();
        if hints(after.1) <= hints(before.1) {
            continue;
        }
        let mut seen = Vec::new();
        for origin in before.1.descendants().filter(|node| node.kind().is_invocation()) {
            if seen.contains(&origin.hash()) {
                continue;
            }
            let Status::Neglected { asked, .. } = flow::status(before.0, origin, care) else { continue };
            seen.push(origin.hash());
            let (was, now) = (tally(before, origin.hash(), care), tally(after, origin.hash(), care));
            if now.taken > was.taken && now.neglected < was.neglected {
                found.push(Guard { origin, care, asked });
            }
        }
    }
    found
}

#[derive(Default)]
struct Tally {
    taken: usize,
    neglected: usize,
}

fn tally<'t>((unit, member): (&Unit<'t>, Node<'t>), call: u64, care: Care) -> Tally {
    let mut tally = Tally::default();
    for origin in member.descendants().filter(|node| node.hash() == call) {
        match flow::status(unit, origin, care) {
            Status::Taken => tally.taken += 1,
            Status::Neglected { .. } => tally.neglected += 1,
            Status::Unneeded => {}
        }
    }
    tally
}
