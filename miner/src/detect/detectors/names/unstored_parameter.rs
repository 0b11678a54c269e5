//! A constructor or setter takes a parameter that is named like a field, and never uses it.

use super::spelling::key_of;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unstored-parameter",
    family: "missed-field",
    title: "A parameter never reaches the field of its name",
    why: "What the caller passes is dropped, and the field keeps its default.",
    example: [
        "String name;\nString town;\n\nShop(String name, String town) {\n    this.name = name;\n}",
        "String name;\nString town;\n\nShop(String name, String town) {\n    this.name = name;\n    this.town = town;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &["unused", "UnusedVariable"],
    looks_at: &[Kind::Parameter],
    find,
};

fn find<'t>(unit: &Unit<'t>, parameter: Node<'t>) -> Option<Finding> {
    let (name, member) = (parameter.child(Role::Name)?, parameter.parent()?.parent()?);
    let is_setter = member.name().starts_with("set") && key_of(member.name()) == key_of(name.text());
    let body = member.child(Role::Body).filter(|_| member.kind() == Kind::Constructor || is_setter)?;
    // An empty or refusing body ignores the value on purpose.
    if body.parts().all(|statement| statement.kind() == Kind::Throw) || body.has_code(name) {
        return None;
    }
    // The other constructor decides what the field holds, and this one is kept for old callers.
    if body.child_of_kind(Kind::ConstructorCall).is_some_and(|call| call.child_of_kind(Kind::This).is_some())
    {
        return None;
    }
    let field = unit.visible_variables(name.text(), name).find(|other| other.is_field())?;
    // An annotated field is injected, and an outer class's is not this one's to set.
    let declaration = field.declaration;
    if declaration.parent() != member.parent()
        || declaration.has_modifier("final")
        || declaration.has_modifier("static")
        || declaration.annotations().next().is_some()
        || unit.variable_type(field)? != unit.variable_type(unit.variable(name)?)?
    {
        return None;
    }
    Some(Finding::new(
        name,
        format!("The parameter `{}` is never stored", name.text()),
        format!(
            "`{}` does not use it, though the class has a field of that name and type on line {}.",
            member.name(),
            unit.line(field.name)
        ),
    ))
}
