//! A repeated task that lets an exception out, which silently cancels all its later runs.

use super::calls::{own_method, surroundings};
use crate::detect::{Detector, Finding};
use crate::java::flow::body_around;
use crate::java::{Kind, Node, Role, Unit, is_logging, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "periodic-task-dies",
    family: "swallowed",
    title: "One exception ends a periodic task for good",
    why: "The executor keeps the exception in a future that nobody reads, and never runs the task again. Catch and log it inside the task.",
    example: [
        "void poll(ScheduledExecutorService timer, Path file) {\n    timer.scheduleAtFixedRate(() -> {\n        try {\n            Files.createFile(file);\n        } catch (IOException e) {\n            throw new UncheckedIOException(e);\n        }\n    }, 1, 1, TimeUnit.MINUTES);\n}",
        "void poll(ScheduledExecutorService timer, Path file, Logger log) {\n    timer.scheduleAtFixedRate(() -> {\n        try {\n            Files.createFile(file);\n        } catch (IOException | RuntimeException e) {\n            log.warn(\"cannot make the file\", e);\n        }\n    }, 1, 1, TimeUnit.MINUTES);\n}",
    ],
    pattern: BugPattern::ErrorHandling,
    consequence: Consequence::Wrong,
    confidence: 0.7,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

/// How many of the class's own methods are read for one task.
const MAX_METHODS: usize = 8;

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if !matches!(call.name(), "scheduleAtFixedRate" | "scheduleWithFixedDelay")
        || !unit.is_a(call.child(Role::Object)?, "java.util.concurrent.ScheduledExecutorService")
    {
        return None;
    }
    let task = call.arguments().next()?;
    let first = match task.kind() {
        Kind::Lambda => task,
        Kind::MethodReference => own_method(task)?,
        _ => task.child_of_kind(Kind::ClassBody)?.parts().find(|member| member.name() == "run")?,
    };
    let (mut methods, mut next) = (vec![first], 0);
    while let Some(body) =
        methods.get(next).filter(|_| next < MAX_METHODS).and_then(|method| method.child(Role::Body))
    {
        next += 1;
        let acts = body.descendants().filter(|node| matches!(node.kind(), Kind::Call | Kind::Throw));
        for act in acts.filter(|act| body_around(*act) == Some(body) && !is_in_try(*act)) {
            if let Some(method) = own_method(act) {
                methods.extend((!methods.contains(&method)).then_some(method));
            } else if act.kind() == Kind::Throw || is_open_ended(unit, act) {
                let cause = if act.kind() == Kind::Throw {
                    "the `throw`".to_owned()
                } else {
                    format!("a failure of `{}`", act.name())
                };
                let evidence = format!("Nothing in the task catches {cause} on line {}.", unit.line(act));
                return Some(Finding::new(
                    call.child(Role::Name)?,
                    "One exception ends this task for good".to_owned(),
                    evidence,
                ));
            }
        }
    }
    None
}

/// The failure that the author expects of it is then handled.
fn is_in_try(node: Node<'_>) -> bool {
    surroundings(node)
        .any(|outer| outer.child_of_kind(Kind::Catch).is_some_and(|first| node.index() < first.index()))
}

/// Whether a statement gives work to an interface, behind which anything may happen. A question or a
/// count seldom fails.
fn is_open_ended<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    call.parent_kind() == Kind::ExpressionStatement
        && !is_logging(call)
        && !starts_with_word(call.name(), &["set", "reset", "clear", "inc", "increment", "record", "print"])
        && unit.summary(call).is_some_and(|method| !method.has_body)
}
