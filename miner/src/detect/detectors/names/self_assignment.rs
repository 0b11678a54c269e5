//! `name = name;`, which does nothing. Mostly `this.` is missing, or a parameter is misspelled.

use super::shapes::is_repeatable;
use super::spelling::key_of;
use crate::detect::repair::is_commented;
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
    if unit.summary(getter).is_some_and(|own| own.getter_of.is_none()) {
        return None;
    }
    let finding = Finding::new(
        getter,
        format!("`{}` is given the value that it already has", setter.name()),
        format!("The getter and the setter are both called on {}.", quote(object.text())),
    );
    Some(match meant_copy(unit, setter, getter) {
        Some([to, from]) => {
            finding.with_fix(setter.range(), format!("{to}.{}({from}.{}())", setter.name(), getter.name()))
        }
        None => finding,
    })
}

/// The `to` and `from` of the statement `to.setName(from.getName());`.
fn copied<'t>(statement: Node<'t>) -> Option<[Node<'t>; 2]> {
    let setter = statement
        .parts()
        .next()
        .filter(|call| call.kind() == Kind::Call && call.name().starts_with("set"))?;
    let [getter] = Vec::from_iter(setter.arguments())[..] else { return None };
    let ends = [setter.child(Role::Object)?, getter.child(Role::Object)?];
    let is_copy = getter.kind() == Kind::Call && key_of(getter.name()) == key_of(setter.name());
    (is_copy && ends.iter().all(|end| end.kind() == Kind::Name)).then_some(ends)
}

/// The two objects between which the block's other statements copy, if both have this property too.
fn meant_copy<'t>(unit: &Unit<'t>, setter: Node<'t>, getter: Node<'t>) -> Option<[&'t str; 2]> {
    let statement = setter.parent()?;
    let [own, _] = copied(statement)?;
    let others =
        Vec::from_iter(statement.parent()?.parts().filter(|other| *other != statement).filter_map(copied));
    let (ends, last) = (*others.first()?, *others.last()?);
    // At either end of the copies, it may stand for a property that is not to be copied.
    let is_among = ends[0].index() < own.index() && own.index() < last[0].index() && !is_commented(statement);
    let names = ends.map(Node::text);
    let property = |end: Node<'t>| unit.result_class(&unit.type_of(end)?, getter.name());
    // Equal classes say nothing of type arguments.
    let is_simple = unit.type_of(getter)?.arguments.is_empty() && unit.type_of(getter)?.dimensions == 0;
    let has_property = |end: &Node<'t>| {
        property(*end).is_some_and(|class| Some(class) == property(own))
            && unit.visible_variables(end.text(), statement).next().is_some()
    };
    let is_certain = is_among
        && is_simple
        && names[0] != names[1]
        && names.contains(&own.text())
        && others.iter().all(|other| other.map(Node::text) == names)
        && ends.iter().all(has_property)
        && unit.has_member(&unit.type_of(ends[0])?, setter.name())?;
    is_certain.then_some(names)
}
