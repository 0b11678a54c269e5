//! `putIfAbsent` whose result is dropped, while the code goes on with the value that it offered.

use super::locks::may_hold_lock;
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::Step;
use crate::java::{Kind, Node, Role, Unit, Variable, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "ignored-put-if-absent",
    family: "concurrency",
    title: "The value that lost a `putIfAbsent` is used",
    why: "If another thread was first, the map keeps that thread's object, and changes to this one are lost. Go on with the result of `computeIfAbsent`.",
    example: [
        "void count(ConcurrentMap<String, AtomicLong> sold, String item) {\n    AtomicLong count = new AtomicLong();\n    sold.putIfAbsent(item, count);\n    count.incrementAndGet();\n}",
        "void count(ConcurrentMap<String, AtomicLong> sold, String item) {\n    sold.computeIfAbsent(item, key -> new AtomicLong()).incrementAndGet();\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

const CHANGING: [&str; 11] =
    ["add", "put", "set", "offer", "increment", "decrement", "getAnd", "lock", "acquire", "record", "update"];

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if call.name() != "putIfAbsent" || call.parent_kind() != Kind::ExpressionStatement {
        return None;
    }
    let (map, offered) = (call.child(Role::Object)?, call.arguments().nth(1)?);
    let variable = unit.variable(offered).filter(|each| each.declaration.kind() == Kind::Local)?;
    let made = unit.variable_of(map).and_then(Variable::initializer).unwrap_or(map);
    let is_concurrent = [map, made].iter().any(|each| unit.is_a(*each, "java.util.concurrent.ConcurrentMap"));
    let places = unit.uses(variable);
    let last_write = places.iter().rfind(|place| place.is_written() && place.index() < call.index());
    let value = last_write.map_or(variable.initializer(), |place| place.parent()?.child(Role::Right))?;
    // Under a lock, or in a map of one thread, an earlier test may have shown that the key is absent.
    if !is_concurrent || value.kind() != Kind::New || may_hold_lock(call) {
        return None;
    }
    let is_overwritten = |step| {
        matches!(step, Step::Done(node) if node == variable.name.parent().unwrap_or(call)
            || node.kind() == Kind::Assignment && node.child(Role::Left).is_some_and(|left| places.contains(&left)))
    };
    let later = unit.function(call)?.reachable(Some(Step::Done(call)), is_overwritten);
    // Reading an equal twin does no harm. A collection or a counter is returned in order to be changed.
    let is_container = ["java.util.Collection", "java.util.Map"].iter().any(|class| unit.is_a(value, class))
        || unit.type_of(value).is_some_and(|held| held.name.starts_with("java.util.concurrent."));
    let used = places.iter().find(|place| {
        later.contains(&Step::Done(**place))
            && (place.receiver_of().is_some_and(|use_of| starts_with_word(use_of.name(), &CHANGING))
                || is_container && place.parent_kind() == Kind::Return)
    })?;
    let evidence = format!(
        "The result of `putIfAbsent` is dropped, and line {} goes on with `{}` either way.",
        unit.line(*used),
        offered.text()
    );
    Some(Finding::new(
        call,
        format!("`{}` may not be the value in {}", offered.text(), quote(map.text())),
        evidence,
    ))
}
