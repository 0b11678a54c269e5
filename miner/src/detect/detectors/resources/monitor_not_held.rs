//! `wait` or `notify` on an object whose monitor is not held, or on a `Condition`.

use super::calls::{is_alike, method_around};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, Variable};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "monitor-not-held",
    family: "concurrency",
    title: "`wait` or `notify` is called without the object's monitor",
    why: "The call throws `IllegalMonitorStateException` unless the thread is synchronized on that very object.",
    example: [
        "void wake(Condition ready) {\n    ready.notifyAll();\n}",
        "void wake(Condition ready) {\n    ready.signalAll();\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Crash,
    confidence: 0.9,
    suppressed_by: &["WaitNotifyNotInSynchronizedContext"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let name = call.name();
    let counterpart = match (name, call.arguments().count()) {
        ("wait", 0) => "await",
        ("wait", 1) if unit.type_of(call.arguments().next()?)?.unboxed().is_primitive() => "await",
        ("notify", 0) => "signal",
        ("notifyAll", 0) => "signalAll",
        _ => return None,
    };
    let object = call.child(Role::Object).filter(|object| !matches!(object.kind(), Kind::This | Kind::Super));
    let blocks = call.ancestors().filter(|outer| outer.kind() == Kind::Synchronized);
    let held = Vec::from_iter(
        blocks.filter_map(|block| block.child_of_kind(Kind::Parenthesized)).map(Node::without_parentheses),
    );
    let method = method_around(call)?;
    let is_held = match object {
        Some(object) => held.iter().any(|monitor| is_alike(*monitor, object)),
        None => {
            method.has_modifier("synchronized") || held.iter().any(|monitor| monitor.text().ends_with("this"))
        }
    };
    if is_held {
        return None;
    }
    let subject = quote(object.map_or("this", Node::text));
    if object.is_some_and(|object| unit.is_a(object, "java.util.concurrent.locks.Condition")) {
        let evidence = format!("{subject} is a `Condition`, whose own method for this is `{counterpart}`.");
        let finding = Finding::new(call, format!("`{name}` is called on a `Condition`"), evidence);
        // A timed `await` takes a unit too.
        return Some(match call.arguments().next() {
            None => finding.with_fix(call.child(Role::Name)?.range(), counterpart.to_owned()),
            Some(_) => finding,
        });
    }
    // Anything but a field may be another name for what is held.
    let is_plain = |value: Node<'t>| {
        value.kind() == Kind::This || unit.variable_of(value).is_some_and(Variable::is_field)
    };
    // A caller may hold the monitor, unless it is outside the class and the object is private.
    let is_own = object.and_then(|object| unit.variable_of(object)).is_some_and(|field| {
        field.declaration.has_modifier("private")
            && field.initializer().is_some_and(|value| value.kind() == Kind::New)
    });
    let holds_other = !held.is_empty() || method.has_modifier("synchronized");
    if !held.iter().copied().all(is_plain)
        || !(method.has_modifier("public") && (is_own || holds_other && object.is_none()))
    {
        return None;
    }
    let evidence = match holds_other {
        true => format!("`{}` is synchronized here, but not on {subject}.", method.name()),
        false => format!("The public `{}` has no `synchronized` around this call.", method.name()),
    };
    Some(Finding::new(call, format!("`{name}` is called without the monitor of {subject}"), evidence))
}
