//! `name = name;`, which does nothing. Mostly `this.` is missing, or a parameter is misspelled.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "self-assignment",
    family: "wrong-name",
    title: "A variable is assigned to itself",
    why: "The statement has no effect, so whatever it was meant to set keeps its old value.",
    example: [
        "int limit;\n\nvoid setLimit(int limit) {\n    limit = limit;\n}",
        "int limit;\n\nvoid setLimit(int limit) {\n    this.limit = limit;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.95,
    suppressed_by: &["SelfAssignment", "SillyAssignment"],
    looks_at: &[Kind::Assignment],
    find,
};

fn find<'t>(unit: &Unit<'t>, assignment: Node<'t>) -> Option<Finding> {
    let (left, right) = (assignment.child(Role::Left)?, assignment.child(Role::Right)?);
    let is_on_this = left.child(Role::Object).is_some_and(|object| object.kind() == Kind::This);
    let is_same = match right.kind() {
        Kind::Name if is_on_this => left.name() == right.text() && unit.variable(right)?.is_field(),
        // A call or an increment could give another value each time.
        _ => {
            left.hash() == right.hash()
                && left.descendants().all(|part| !matches!(part.kind(), Kind::Call | Kind::Update))
        }
    };
    if !is_same || assignment.operator() != "=" {
        return None;
    }
    let title = format!("{} is assigned to itself", quote(right.text()));
    let hides_field =
        unit.variable(left).is_some_and(|variable| variable.declaration.kind() == Kind::Parameter)
            && left.member().is_some_and(|member| !member.has_modifier("static"))
            && unit.visible_variables(left.text(), left).any(|other| other.is_field());
    Some(match hides_field {
        true => Finding::new(
            assignment,
            title,
            "Both sides are the parameter, which hides the field of that name.".to_owned(),
        )
        .with_fix(left.range(), format!("this.{}", left.text())),
        false => Finding::new(assignment, title, "Both sides are the same variable.".to_owned()),
    })
}
