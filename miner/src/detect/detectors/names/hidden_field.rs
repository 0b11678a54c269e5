//! A parameter has the name of a field, and the method uses it where the field was meant.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "hidden-field",
    family: "wrong-name",
    title: "A parameter hides the field that was meant",
    why: "Inside the method the bare name means the parameter. Qualify the field, or rename the parameter.",
    example: [
        "long deadline;\n\nboolean isLate() {\n    return deadline < System.currentTimeMillis();\n}\n\nint left(int deadline) {\n    return deadline < System.currentTimeMillis() ? 0 : deadline;\n}",
        "long deadline;\n\nboolean isLate() {\n    return deadline < System.currentTimeMillis();\n}\n\nint left(int timeout) {\n    return deadline < System.currentTimeMillis() ? 0 : timeout;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &["HidingField"],
    looks_at: &[Kind::Parameter],
    find,
};

fn find<'t>(unit: &Unit<'t>, declaration: Node<'t>) -> Option<Finding> {
    let name = declaration.child(Role::Name)?;
    let field = unit.visible_variables(name.text(), name).find(|other| other.is_field())?;
    let (parameter, method) = (unit.variable(name)?, declaration.parent()?.parent()?);
    let (own, hidden) = (unit.variable_type(parameter)?.unboxed(), unit.variable_type(field)?.unboxed());
    // With the same type, the parameter is most likely the field's value, handed on.
    if own == hidden || !own.is_primitive() || !hidden.is_primitive() {
        return None;
    }
    let field_uses = unit.field_uses(field);
    // A method that names the field too tells the two apart.
    if field_uses.iter().any(|each| method.contains(*each)) {
        return None;
    }
    let (used, elsewhere) = unit.uses(parameter).into_iter().find_map(|used| {
        // The other operand must suit the field, and not the parameter.
        let operation = used.parent().filter(|parent| parent.kind() == Kind::Binary)?;
        let other = operation.parts().find(|part| *part != used && !part.is_constant())?;
        unit.type_of(other).filter(|found| found.unboxed() == hidden)?;
        let is_alike = |each: &&Node<'t>| {
            each.parent().is_some_and(|parent| parent.kind() == Kind::Binary && parent.has_code(other))
        };
        Some((operation, *field_uses.iter().find(is_alike)?))
    })?;
    Some(Finding::new(
        used,
        format!("`{}` is the `{own}` parameter here, not the `{hidden}` field", name.text()),
        format!("Line {} has {} with the field.", unit.line(elsewhere), quote(elsewhere.parent()?.text())),
    ))
}
