//! A thread pool that a method makes for its own tasks, and never shuts down.

use super::calls::{mentions, method_around};
use crate::detect::{Detector, Finding};
use crate::java::flow::holder;
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "executor-left-running",
    family: "leak",
    title: "A thread pool is never shut down",
    why: "Its threads outlive the method, so each call leaves more of them behind. Call `shutdown()` once the tasks are submitted, or share one pool.",
    example: [
        "void send(List<Runnable> mails) {\n    ExecutorService pool = Executors.newFixedThreadPool(4);\n    mails.forEach(pool::execute);\n}",
        "void send(List<Runnable> mails) {\n    ExecutorService pool = Executors.newFixedThreadPool(4);\n    mails.forEach(pool::execute);\n    pool.shutdown();\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Leak,
    confidence: 0.8,
    suppressed_by: &["resource"],
    looks_at: &[Kind::Call],
    find,
};

/// The threads of a cached pool end when idle, and a scheduled pool is meant to go on.
const POOLS: [&str; 2] = ["newFixedThreadPool", "newSingleThreadExecutor"];

const SUBMITTING: [&str; 4] = ["execute", "submit", "invokeAll", "invokeAny"];

/// Methods that run once, and may start threads for the life of the process.
const STARTING: [&str; 6] = ["main", "init", "start", "run", "setup", "afterproperties"];

fn find<'t>(unit: &Unit<'t>, made: Node<'t>) -> Option<Finding> {
    let owner = made.child(Role::Object).filter(|_| POOLS.contains(&made.name()))?;
    let method = method_around(made).filter(|method| {
        !mentions(method.name(), &STARTING) && method.annotation("PostConstruct").is_none()
    })?;
    if unit.class_of_qualifier(owner)? != "java.util.concurrent.Executors"
        || made.parent_kind() == Kind::Resource
    {
        return None;
    }
    let places = holder(unit, made).map_or_else(|| vec![made], |pool| unit.uses(&pool));
    // Any other use may shut it down, or hand it to something that will.
    if places.is_empty() || !places.into_iter().all(only_submits) {
        return None;
    }
    let evidence = format!(
        "`{}` makes it on each call, only gives it tasks, and keeps no reference to it.",
        method.name()
    );
    Some(Finding::new(made, "This thread pool is never shut down".to_owned(), evidence))
}

fn only_submits(pool: Node<'_>) -> bool {
    let reference = pool.parent().filter(|outer| outer.kind() == Kind::MethodReference);
    let called = pool.receiver_of().map(Node::name).or_else(|| Some(reference?.leaves().last()?.text()));
    called.is_some_and(|name| SUBMITTING.contains(&name))
        || pool.passed_to().is_some_and(|call| matches!(call.name(), "runAsync" | "supplyAsync"))
}
