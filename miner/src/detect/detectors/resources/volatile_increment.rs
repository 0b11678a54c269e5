//! `++` or `+=` on a `volatile` field, which reads and writes in two steps.

use super::calls::{calls_in, method_around};
use super::locks::may_hold_lock;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "volatile-increment",
    family: "concurrency",
    title: "A volatile field is updated in two steps",
    why: "`volatile` does not make the read and the write one step, so two threads can lose an update. Use an atomic class or a lock.",
    example: [
        "volatile int sold;\n\npublic int sell() {\n    return ++sold;\n}",
        "final AtomicInteger sold = new AtomicInteger();\n\npublic int sell() {\n    return sold.incrementAndGet();\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Wrong,
    confidence: 0.7,
    suppressed_by: &["NonAtomicVolatileUpdate", "NonAtomicOperationOnVolatileField"],
    looks_at: &[Kind::Update, Kind::Assignment],
    find,
};

fn find<'t>(unit: &Unit<'t>, update: Node<'t>) -> Option<Finding> {
    if update.kind() == Kind::Assignment && !matches!(update.operator(), "+=" | "-=") {
        return None;
    }
    let field =
        unit.variable_of(update.parts().next()?).filter(|each| each.declaration.has_modifier("volatile"))?;
    // One writer is safe, and that is likely in a thread's own loop. The callers of a method that
    // is not public may hold a lock.
    let method =
        method_around(update).filter(|method| method.has_modifier("public") && method.name() != "run")?;
    let mut loops =
        method.parent()?.parts().filter(|other| other.kind() == Kind::Method && other.name() == "run");
    if may_hold_lock(update) || loops.any(|run| calls_in(run).any(|call| call.name() == method.name())) {
        return None;
    }
    let name = field.name.text();
    let evidence = format!(
        "`{name}` is declared `volatile` on line {}, and the public `{}` updates it with no lock.",
        unit.line(field.name),
        method.name()
    );
    let finding = Finding::new(update, format!("{} is not atomic", quote(update.text())), evidence);
    Some(Finding { cause: Some(field.name.range().start), ..finding })
}
