//! `getHeight() { return width; }` in a class that has both fields, and the like for a setter.

use super::shapes::{class_members, declared_fields, has_lombok, sole_statement};
use super::spelling::{accessed_name, key_of};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "wrong-accessor",
    family: "wrong-name",
    title: "An accessor uses another field than its name says",
    why: "Callers read or change the wrong value without noticing.",
    example: [
        "int width;\nint height;\n\nint getHeight() {\n    return width;\n}",
        "int width;\nint height;\n\nint getHeight() {\n    return height;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.9,
    suppressed_by: &[],
    looks_at: &[Kind::Method],
    find,
};

fn find<'t>(unit: &Unit<'t>, method: Node<'t>) -> Option<Finding> {
    let name = method.name();
    let statement = sole_statement(method.child(Role::Body)?)?;
    let value = statement.parts().next()?;
    let (used, verb) = match (statement.kind(), method.parameters().count()) {
        (Kind::Return, 0) if name.starts_with("get") || name.starts_with("is") => (value, "returns"),
        (Kind::ExpressionStatement, 1) if name.starts_with("set") && value.kind() == Kind::Assignment => {
            let is_plain = value.child(Role::Right)?.text() == method.parameters().next()?.name();
            (value.child(Role::Left).filter(|_| is_plain)?, "assigns")
        }
        _ => return None,
    };
    let wanted = key_of(name);
    if key_of(accessed_name(used)?) == wanted || used.is_constant() {
        return None;
    }
    let (actual, body) =
        (unit.variable_of(used).filter(|each| each.is_field())?, method.enclosing(&[Kind::ClassBody])?);
    let meant = declared_fields(unit, body)
        .find(|field| key_of(field.name.text()) == wanted && !field.name.is_constant())?;
    // Lombok would write the plain accessor, so one that is written by hand is meant to differ.
    if has_lombok(meant, if verb == "returns" { "Getter" } else { "Setter" }) {
        return None;
    }
    // With another type, the field of that name is a raw form of the same thing.
    if unit.variable_type(meant)? != unit.variable_type(actual)?
        || verb == "assigns" && meant.declaration.has_modifier("final")
    {
        return None;
    }
    // A setter may keep a wish that is applied to the field later; then the field has no plain accessor.
    let is_own_accessor = |member: Node<'t>| {
        member.kind() == Kind::Method && key_of(member.name()) == key_of(actual.name.text())
    };
    // Likewise a getter may return a view of it, such as `sortedItems` for `items`.
    let is_indirect = verb == "assigns" || key_of(actual.name.text()).ends_with(&wanted);
    if is_indirect && !class_members(body).any(is_own_accessor) && unit.field_uses(meant).len() > 2 {
        return None;
    }
    let finding = Finding::new(
        used,
        format!("`{name}` {verb} `{}`", actual.name.text()),
        format!(
            "The class has a field `{}` of the same type, on line {}.",
            meant.name.text(),
            unit.line(meant.name)
        ),
    );
    // Where the other field has no accessor of its own, it may be the name that is wrong.
    Some(match class_members(body).any(is_own_accessor) && !method.has_modifier("static") {
        true if verb == "returns" && used.kind() == Kind::Name => {
            finding.with_fix(used.range(), meant.name.text().to_owned())
        }
        true => finding.with_fix(used.range(), format!("this.{}", meant.name.text())),
        false => finding,
    })
}
