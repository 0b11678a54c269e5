//! A field of a class with Lombok's `@Builder` has an initializer, which the builder ignores.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "builder-default",
    family: "other-pitfall",
    title: "Lombok's builder ignores a field's initializer",
    why: "Mark each field with an initializer `@Builder.Default` to keep it in built objects.",
    example: [
        "@Builder\nstatic class Order {\n    int quantity = 1;\n}",
        "@Builder\nstatic class Order {\n    @Builder.Default int quantity = 1;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.6,
    suppressed_by: &[],
    looks_at: &[Kind::Field],
    find,
};

fn find<'t>(unit: &Unit<'t>, field: Node<'t>) -> Option<Finding> {
    let body = field.parent()?;
    let class = body.parent()?;
    class.annotation("Builder").or(class.annotation("SuperBuilder"))?;
    let declarator = ignored_initializer(field)?;
    // A builder, or the constructor that it calls, can supply the defaults if it is written by hand.
    let is_by_hand = |member: Node<'t>| match member.kind() {
        Kind::Class => member.name().ends_with("Builder"),
        Kind::Constructor => {
            member.parameters().next().is_some() && class.annotation("AllArgsConstructor").is_none()
        }
        _ => false,
    };
    let uses_lombok = unit.declarations.imports.iter().any(|import| import.name.starts_with("lombok"));
    // `@Value` makes the fields final.
    if !uses_lombok || class.annotation("Value").is_some() || body.parts().any(is_by_hand) {
        return None;
    }
    let title = format!("The builder ignores the default of `{}`", declarator.name());
    let evidence = format!(
        "An object built without it gets null, zero or false, not {}.",
        quote(declarator.child(Role::Value)?.text())
    );
    let finding = Finding::new(declarator.child(Role::Name)?, title, evidence);
    Some(Finding { cause: Some(class.range().start), ..finding })
}

/// The declarator of a field whose default is lost.
fn ignored_initializer(field: Node<'_>) -> Option<Node<'_>> {
    let declarator = field.child_of_kind(Kind::Declarator)?;
    let value = declarator.child(Role::Value)?.text();
    // The builder leaves out constants, and gives a `@Singular` collection an empty one.
    let is_apart = field.has_modifier("static")
        || field.has_modifier("final")
        || field.annotation("Default").or(field.annotation("Singular")).is_some();
    let is_zero = value == "null"
        || field.child(Role::Type)?.kind() == Kind::Primitive
            && matches!(value, "0" | "0L" | "0.0" | "false");
    (!is_apart && !is_zero).then_some(declarator)
}
