//! `long getTotal() { return total; }` for a `Long total` that a constructor can leave null.

use super::shapes::sole_statement;
use crate::detect::{Detector, Finding};
use crate::java::flow::Step;
use crate::java::{Kind, Node, Role, Unit, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unset-boxed-field",
    family: "unset-field",
    title: "A getter unboxes a field that can be unset",
    why: "Unboxing null throws a `NullPointerException`. Give the field a default, or return the boxed type.",
    example: [
        "private Long discount;\n\nShop(boolean isMember) {\n    if (isMember) {\n        discount = 5L;\n    }\n}\n\nlong getDiscount() {\n    return discount;\n}",
        "private long discount;\n\nShop(boolean isMember) {\n    if (isMember) {\n        discount = 5L;\n    }\n}\n\nlong getDiscount() {\n    return discount;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.75,
    suppressed_by: &[],
    looks_at: &[Kind::Method],
    find,
};

fn find<'t>(unit: &Unit<'t>, getter: Node<'t>) -> Option<Finding> {
    let result = getter.child(Role::Type).filter(|result| result.kind() == Kind::Primitive)?;
    let value = sole_statement(getter.child(Role::Body)?)
        .filter(|only| only.kind() == Kind::Return)?
        .parts()
        .next()?;
    let field = unit.variable_of(value).filter(|field| field.is_field() && field.initializer().is_none())?;
    // An annotated field is injected or validated.
    if field.declaration.has_modifier("final") || field.declaration.annotations().next().is_some() {
        return None;
    }
    let boxed = unit.variable_type(field).filter(|own| !own.is_primitive())?;
    let uses = unit.field_uses(field);
    // Callers may ask first, through a method such as `hasTotal`.
    if uses.iter().any(|each| each.parent().and_then(null_test).is_some()) {
        return None;
    }
    // Where a setter assigns it, its users may always call that.
    let writes = Vec::from_iter(uses.into_iter().filter(|each| each.is_written()));
    let constructor = writes.first()?.member().filter(|member| member.kind() == Kind::Constructor)?;
    if !writes.iter().all(|write| constructor.contains(*write)) {
        return None;
    }
    let assigns =
        |step| matches!(step, Step::Done(node) if writes.iter().any(|write| write.parent() == Some(node)));
    if !unit.function(constructor.child(Role::Body)?)?.reachable(None, assigns).contains(&Step::Exit) {
        return None;
    }
    Some(Finding::new(
        value,
        format!("`{}` throws when `{}` is unset", getter.name(), field.name.text()),
        format!(
            "The field is a `{}` that is returned as `{}`, and the constructor can skip its assignment on line {}.",
            boxed.to_source(),
            result.text(),
            unit.line(writes[0])
        ),
    ))
}
