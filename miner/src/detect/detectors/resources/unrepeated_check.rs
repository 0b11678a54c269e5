//! A field that is found null with no lock, and then assigned under one without a second look.

use super::calls::{is_alike, surroundings};
use super::lazy_field::null_test_in;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unrepeated-check",
    family: "concurrency",
    title: "A lazy field is not tested again under the lock",
    why: "Two threads can both find it null, and each then makes its own. Repeat the test inside the `synchronized` block.",
    example: [
        "private volatile Timer timer;\n\nTimer timer() {\n    if (timer == null) {\n        synchronized (this) {\n            timer = new Timer();\n        }\n    }\n    return timer;\n}",
        "private volatile Timer timer;\n\nTimer timer() {\n    if (timer == null) {\n        synchronized (this) {\n            if (timer == null) {\n                timer = new Timer();\n            }\n        }\n    }\n    return timer;\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::Synchronized],
    find,
};

fn find<'t>(unit: &Unit<'t>, lock: Node<'t>) -> Option<Finding> {
    let assignment =
        lock.child(Role::Body)?.parts().filter_map(|statement| statement.parts().next()).find(|each| {
            each.kind() == Kind::Assignment
                && each.child(Role::Right).is_some_and(|value| value.kind().is_invocation())
        })?;
    let target = assignment.child(Role::Left)?;
    let field = unit.variable_of(target).filter(|each| each.is_field())?;
    let choice = surroundings(lock).find(|outer| outer.kind() == Kind::If)?;
    let test = null_test_in(choice, target)?;
    // Any earlier look under the lock may be the second test, and an outer lock makes one enough.
    let earlier = || lock.descendants().take_while(|node| node.index() < assignment.index());
    if !null_test(test)?.if_null
        || !choice.child(Role::Then)?.contains(lock)
        || earlier().any(|node| node.kind() == Kind::If || node.is_expression() && is_alike(node, target))
        || lock
            .ancestors()
            .any(|outer| outer.kind() == Kind::Synchronized || outer.has_modifier("synchronized"))
    {
        return None;
    }
    let evidence = format!(
        "Line {} tests it before the lock is taken, and this assignment runs whatever it holds by then.",
        unit.line(test)
    );
    Some(Finding::new(target, format!("`{}` can be made twice", field.name.text()), evidence))
}
