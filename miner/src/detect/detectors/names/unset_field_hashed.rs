//! `hashCode` calls a method on a field that only a setter assigns, though it checks its other fields for
//! null.

use super::shapes::{class_members, nearby};
use super::spelling::accessed_name;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unset-field-hashed",
    family: "unset-field",
    title: "`hashCode` dereferences a field that can be unset",
    why: "Putting a new object in a set or a map then throws a `NullPointerException`. `Objects.hashCode` accepts null.",
    example: [
        "private String name;\nprivate String town;\n\nvoid move(String name, String town) {\n    this.name = name;\n    this.town = town;\n}\n\npublic int hashCode() {\n    return (name == null ? 0 : name.hashCode()) + town.hashCode();\n}\n\npublic boolean equals(Object other) {\n    return other instanceof Shop shop && Objects.equals(name, shop.name) && Objects.equals(town, shop.town);\n}",
        "private String name;\nprivate String town;\n\nvoid move(String name, String town) {\n    this.name = name;\n    this.town = town;\n}\n\npublic int hashCode() {\n    return (name == null ? 0 : name.hashCode()) + Objects.hashCode(town);\n}\n\npublic boolean equals(Object other) {\n    return other instanceof Shop shop && Objects.equals(name, shop.name) && Objects.equals(town, shop.town);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.75,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let object = call
        .child(Role::Object)
        .filter(|_| call.name() == "hashCode" && call.arguments().next().is_none())?;
    let method = call.member().filter(|member| member.name() == "hashCode")?;
    let field = unit.variable_of(object).filter(|field| field.is_field() && field.initializer().is_none())?;
    if field.declaration.has_modifier("final") || field.declaration.annotations().next().is_some() {
        return None;
    }
    // The checks of other fields show that the object is hashed when it is half filled.
    let tested = Vec::from_iter(nearby(unit, call, method).filter_map(null_test).map(|test| test.subject));
    let other = tested
        .first()
        .filter(|_| tested.iter().all(|each| accessed_name(*each) != Some(field.name.text())))?;
    let writers =
        unit.field_uses(field).into_iter().filter(|each| each.is_written()).filter_map(Node::member);
    let [setter] = Vec::from_iter(writers)[..] else { return None };
    let mut constructors = class_members(field.name.enclosing(&[Kind::ClassBody])?)
        .filter(|member| member.kind() == Kind::Constructor);
    let setter_name = setter.child(Role::Name).filter(|_| setter.kind() == Kind::Method)?;
    if constructors.any(|constructor| constructor.has_code(setter_name)) {
        return None;
    }
    let evidence = format!(
        "Only `{}` assigns it. {} is checked for null here, but this field is not.",
        setter.name(),
        quote(other.text())
    );
    let finding =
        Finding::new(call, format!("`hashCode` throws when `{}` is unset", field.name.text()), evidence);
    Some(finding.with_fix(call.range(), format!("java.util.Objects.hashCode({})", object.text())))
}
