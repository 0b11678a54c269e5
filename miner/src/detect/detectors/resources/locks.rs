//! How locks are taken and released.

use super::calls::{calls_in, method_around};
use crate::java::flow::holder;
use crate::java::{Kind, Node, Role, Unit, Variable, starts_with_word};

pub(super) const TAKING: [&str; 6] =
    ["lock", "lockInterruptibly", "tryLock", "acquire", "acquireUninterruptibly", "tryAcquire"];

pub(super) const RELEASING: [&str; 3] = ["unlock", "unLock", "release"];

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

/// The field that a call is made on with no lock, if all threads share it, and the words for why.
pub(super) fn shared_field<'u, 't>(
    unit: &'u Unit<'t>,
    call: Node<'t>,
) -> Option<(&'u Variable<'t>, &'static str)> {
    let field = unit.variable_of(call.child(Role::Object)?).filter(|each| each.is_field())?;
    let class = field.declaration.enclosing(&[Kind::Class])?;
    let serves_requests =
        ["Service", "Controller", "RestController"].iter().any(|name| class.annotation(name).is_some())
            && class.annotations().all(|mark| !mark.name().contains("Scope"));
    let sharing = match field.declaration.has_modifier("static") {
        true => "a static field",
        false => serves_requests.then_some("a field of a singleton")?,
    };
    // An initializer and `main` run on one thread.
    let is_serial = method_around(call).map_or(
        call.enclosing(&[Kind::Lambda]).is_none()
            && (call.enclosing(&[Kind::Constructor]).is_none() || !field.declaration.has_modifier("static")),
        |method| method.name() == "main" || method.annotation("PostConstruct").is_some(),
    );
    (!is_serial && !may_hold_lock(call)).then_some((field, sharing))
}

pub(super) fn is_locked_region(node: Node<'_>) -> bool {
    let unlocks = |clause| calls_in(clause).any(|call| call.name() == "unlock");
    node.kind() == Kind::Synchronized
        || node.kind() == Kind::Try && node.child_of_kind(Kind::Finally).is_some_and(unlocks)
}

/// Whether a value is a new collection of a class that only one thread at a time may change.
pub(super) fn is_plain_collection<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    const PLAIN: [&str; 10] = [
        "ArrayList",
        "LinkedList",
        "ArrayDeque",
        "PriorityQueue",
        "HashMap",
        "LinkedHashMap",
        "TreeMap",
        "HashSet",
        "LinkedHashSet",
        "TreeSet",
    ];
    match value.kind() {
        Kind::New => {
            PLAIN.contains(&value.callee_name())
                && unit.type_of(value).is_some_and(|made| made.name.starts_with("java.util."))
        }
        // Guava's factories.
        _ => value.name().strip_prefix("new").is_some_and(|class| PLAIN.contains(&class)),
    }
}

/// The call by which a collection is changed at this place.
pub(super) fn change_at(place: Node<'_>) -> Option<Node<'_>> {
    const CHANGING: [&str; 8] = ["add", "put", "remove", "clear", "offer", "poll", "compute", "merge"];
    place.receiver_of().filter(|call| starts_with_word(call.name(), &CHANGING))
}
