//! How locks are taken and released.

use super::calls::calls_in;
use crate::java::flow::holder;
use crate::java::{Kind, Node, Unit};

pub(super) const TAKING: [&str; 6] =
    ["lock", "lockInterruptibly", "tryLock", "acquire", "acquireUninterruptibly", "tryAcquire"];

pub(super) const RELEASING: [&str; 2] = ["unlock", "release"];

pub(super) fn is_semaphore<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    unit.is_a(value, "java.util.concurrent.Semaphore")
}

pub(super) fn is_lock<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    unit.is_a(value, "java.util.concurrent.locks.Lock") || is_semaphore(unit, value)
}

/// Whether a condition is an attempt such as `tryLock()`, or the variable that holds its result.
pub(super) fn is_result_of<'t>(unit: &Unit<'t>, condition: Node<'t>, attempt: Node<'t>) -> bool {
    condition == attempt
        || unit.variable(condition).zip(holder(unit, attempt)).is_some_and(|(a, b)| a.name == b.name)
}

/// Whether a node is synchronized, or follows the taking of a lock in its member.
pub(super) fn may_hold_lock(node: Node<'_>) -> bool {
    node.ancestors().any(|outer| {
        outer.kind() == Kind::Synchronized
            || outer.kind() == Kind::Method && outer.has_modifier("synchronized")
    }) || node.member().is_some_and(|member| {
        calls_in(member).take_while(|call| call.index() < node.index()).any(|call| {
            TAKING.contains(&call.name()) || call.name().ends_with("Lock") || call.name() == "compareAndSet"
        })
    })
}
