//! `name = name;`, which does nothing. Mostly `this.` is missing, or a parameter is misspelled.

use super::shapes::is_repeatable;
use super::spelling::key_of;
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
    looks_at: &[Kind::Assignment, Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, assignment: Node<'t>) -> Option<Finding> {
    if assignment.kind() == Kind::Call {
        return through_accessors(unit, assignment);
    }
    let (left, right) = (assignment.child(Role::Left)?, assignment.child(Role::Right)?);
    let is_on_this = left.child(Role::Object).is_some_and(|object| object.kind() == Kind::This);
    let is_same = match right.kind() {
        Kind::Name if is_on_this => left.name() == right.text() && unit.variable(right)?.is_field(),
        Kind::Call if right.child(Role::Object).is_none() && right.arguments().next().is_none() => {
            let field = unit
                .variable_of(left)
                .filter(|field| field.is_field() && key_of(field.name.text()) == key_of(right.name()))?;
            // A subclass may override any other getter.
            unit.callee(right)?.marks.is_static
                && unit.summary(right)?.getter_of.as_deref() == Some(field.name.text())
        }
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
            && unit.visible_variables(left.text(), left).any(|other| {
                other.is_field()
                    && (!other.declaration.has_modifier("final")
                        || left.member().is_some_and(|own| own.kind() == Kind::Constructor))
            });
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

/// `copy.setName(copy.getName())`.
fn through_accessors<'t>(unit: &Unit<'t>, setter: Node<'t>) -> Option<Finding> {
    let object = setter.child(Role::Object).filter(|_| setter.name().starts_with("set"))?;
    let [getter] = Vec::from_iter(setter.arguments())[..] else { return None };
    let is_same = getter.kind() == Kind::Call
        && getter.child(Role::Object)?.hash() == object.hash()
        && getter.arguments().next().is_none()
        && key_of(getter.name()) == key_of(setter.name());
    // A getter that computes a default makes this a real change, and so may an object's own setter.
    if !is_same
        || !is_repeatable(object)
        || object.kind() == Kind::This
        || unit.callee(getter)?.owner.starts_with("java")
    {
        return None;
    }
    unit.summary(getter).is_none_or(|own| own.getter_of.is_some()).then(|| {
        Finding::new(
            getter,
            format!("`{}` is given the value that it already has", setter.name()),
            format!("The getter and the setter are both called on {}.", quote(object.text())),
        )
    })
}
