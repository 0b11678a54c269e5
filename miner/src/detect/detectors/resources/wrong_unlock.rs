//! A `finally` that releases another lock than was taken for its `try`, or takes the same one again.

use super::calls::{calls_in, is_alike, is_call_on};
use super::locks::{TAKING, is_lock};
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::body_around;
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "wrong-unlock",
    family: "concurrency",
    title: "A `finally` does not release the lock that was taken",
    why: "The lock stays held, so the next thread that needs it waits for ever.",
    example: [
        "void run(ReadWriteLock lock, Runnable task) {\n    lock.writeLock().lock();\n    try {\n        task.run();\n    } finally {\n        lock.readLock().unlock();\n    }\n}",
        "void run(ReadWriteLock lock, Runnable task) {\n    lock.writeLock().lock();\n    try {\n        task.run();\n    } finally {\n        lock.writeLock().unlock();\n    }\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Deadlock,
    confidence: 0.95,
    suppressed_by: &[],
    looks_at: &[Kind::Finally],
    find,
};

fn find<'t>(unit: &Unit<'t>, clause: Node<'t>) -> Option<Finding> {
    let last = calls_in(clause).find(|call| matches!(call.name(), "unlock" | "lock"))?;
    let (named, body) = (last.child(Role::Object)?, body_around(clause)?);
    let taken = calls_in(body)
        .take_while(|call| call.index() < clause.index())
        .filter(|call| matches!(call.name(), "lock" | "lockInterruptibly" | "tryLock"))
        .last()?;
    let lock = taken.child(Role::Object)?;
    if calls_in(body).any(|call| is_call_on(call, lock, &["unlock"])) || !is_lock(unit, lock) {
        return None;
    }
    let title = format!("{} is never released", quote(lock.text()));
    let evidence =
        |deed: &str| format!("It is taken on line {}, but this `finally` {deed}.", unit.line(taken));
    if last.name() == "lock" {
        let name = last.child(Role::Name).filter(|_| is_alike(lock, named))?;
        return Some(
            Finding::new(last, title, evidence("takes it again")).with_fix(name.range(), "unlock".to_owned()),
        );
    }
    // A local variable may be another name for the same lock, and a getter may give a field.
    let is_local = |value| unit.variable_of(value).is_some_and(|each| each.declaration.kind() == Kind::Local);
    let may_be_same =
        is_local(lock) || is_local(named) || (lock.kind() == Kind::Call) != (named.kind() == Kind::Call);
    if may_be_same || calls_in(body).any(|call| is_call_on(call, named, &TAKING)) {
        return None;
    }
    let finding = Finding::new(last, title, evidence(&format!("releases {}", quote(named.text()))));
    // Which half of a read-write lock was meant is not known, but only the one that is held can be released.
    let is_other_half = lock.name().ends_with("Lock")
        && lock.child(Role::Object).zip(named.child(Role::Object)).is_some_and(|(a, b)| is_alike(a, b));
    Some(if is_other_half { finding.with_fix(named.range(), lock.text().to_owned()) } else { finding })
}
