//! `new IllegalStateException(…);` with no `throw` before it.

use super::statements::{branching_around, expression_of, following};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unthrown-exception",
    family: "lost-value",
    title: "An exception is created and not thrown",
    why: "Execution goes on as if nothing had gone wrong.",
    example: [
        "void check(int count) {\n    if (count < 0) {\n        new IllegalArgumentException(\"negative\");\n    }\n}",
        "void check(int count) {\n    if (count < 0) {\n        throw new IllegalArgumentException(\"negative\");\n    }\n}",
    ],
    pattern: BugPattern::ErrorHandling,
    consequence: Consequence::Wrong,
    confidence: 0.97,
    suppressed_by: &["DeadException", "ThrowableNotThrown"],
    looks_at: &[Kind::ExpressionStatement],
    find,
};

fn find<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
    let created = expression_of(statement).filter(|code| code.kind() == Kind::New)?;
    let class = created.callee_name();
    // The arm of a switch expression is its value.
    if statement.parent_kind() == Kind::SwitchRule
        || !(class.ends_with("Exception") || unit.is_a(created, "java.lang.Throwable"))
    {
        return None;
    }
    let title = format!("{} is created and not thrown", quote(class));
    let finding = Finding::new(
        created,
        title,
        "The statement has no `throw`, and nothing keeps the exception.".to_owned(),
    );
    // A checked exception may need declaring, and code after a `throw` does not compile.
    let is_branch_end = following(statement).next().is_none()
        && branching_around(statement)
            .is_some_and(|outer| outer.kind() == Kind::If && outer.child(Role::Else).is_none());
    Some(match is_branch_end && unit.is_a(created, "java.lang.RuntimeException") {
        true => finding.with_fix(created.range(), format!("throw {}", created.text())),
        false => finding,
    })
}
