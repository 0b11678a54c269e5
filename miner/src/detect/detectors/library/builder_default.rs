//! A field of a class with Lombok's `@Builder` has an initializer, which the builder ignores.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "builder-default",
    family: "other-pitfall",
    title: "Lombok's builder ignores a field's initializer",
    why: "Mark the field `@Builder.Default` to give built objects the same default.",
    example: [
        "@Builder\nstatic class Order {\n    int quantity = 1;\n}",
        "@Builder\nstatic class Order {\n    @Builder.Default int quantity = 1;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::Class],
    find,
};

fn find<'t>(unit: &Unit<'t>, class: Node<'t>) -> Option<Finding> {
    class.annotation("Builder").or(class.annotation("SuperBuilder"))?;
    let body = class.child(Role::Body)?;
    // A builder or constructor written by hand can supply the defaults, and `@Value` makes fields final.
    let is_by_hand = |member: Node<'t>| {
        member.kind() == Kind::Class && member.name().ends_with("Builder")
            || member.kind() == Kind::Constructor && member.parameters().next().is_some()
    };
    if body.parts().any(is_by_hand)
        || class.annotation("Value").is_some()
        || !unit.declarations.imports.iter().any(|import| import.name.starts_with("lombok"))
    {
        return None;
    }
    let ignored = Vec::from_iter(body.parts().filter_map(ignored_initializer));
    let (first, others) = ignored.split_first()?;
    let mut evidence = format!(
        "An object built without it gets null, zero or false, not {}.",
        quote(first.child(Role::Value)?.text())
    );
    if !others.is_empty() {
        evidence += &format!(
            " The same goes for {}.",
            quote(&Vec::from_iter(others.iter().map(|each| each.name())).join(", "))
        );
    }
    Some(Finding::new(
        first.child(Role::Name)?,
        format!("The builder ignores the default of `{}`", first.name()),
        evidence,
    ))
}

/// The declarator of a field whose default is lost.
fn ignored_initializer(field: Node<'_>) -> Option<Node<'_>> {
    let declarator = field.child_of_kind(Kind::Declarator).filter(|_| field.kind() == Kind::Field)?;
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
