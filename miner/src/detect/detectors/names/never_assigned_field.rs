//! A private field is read, but nothing assigns it, so it is always null or 0.

use super::shapes::{class_members, declared_fields};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, Variable, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "never-assigned-field",
    family: "unset-field",
    title: "A private field is read but never assigned",
    why: "Assign it in the constructor, or where it is declared.",
    example: [
        "private List<String> orders;\n\nvoid add(String order) {\n    orders.add(order);\n}",
        "private List<String> orders = new ArrayList<>();\n\nvoid add(String order) {\n    orders.add(order);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.8,
    suppressed_by: &["unused", "UnusedVariable"],
    looks_at: &[Kind::ClassBody],
    find,
};

/// With an annotation whose name has one of these, a library writes the fields.
const FILLING: [&str; 16] = [
    "Data",
    "Setter",
    "Builder",
    "Constructor",
    "Value",
    "Entity",
    "Table",
    "Document",
    "Embeddable",
    "Mapped",
    "Xml",
    "Json",
    "Properties",
    "Config",
    "Plugin",
    "Model",
];

/// These read every field, whether or not it is in use.
const ROUTINE: [&str; 3] = ["toString", "equals", "hashCode"];

fn find<'t>(unit: &Unit<'t>, body: Node<'t>) -> Option<Finding> {
    let class = body.parent()?;
    if class.annotations().any(|each| FILLING.iter().any(|word| has_word(each.name(), word))) {
        return None;
    }
    // Lombok completes a builder that is partly written out.
    let asks_for_builder =
        |member: Node<'t>| member.annotation("Builder").or(member.annotation("SuperBuilder")).is_some();
    let mut around =
        class.enclosing(&[Kind::ClassBody]).into_iter().flat_map(|outer| outer.parts().chain(outer.parent()));
    if class.name().ends_with("Builder") && around.any(asks_for_builder) {
        return None;
    }
    // A member that was not parsed may assign anything.
    if !unit.tree.left_out.is_empty() {
        return None;
    }
    let fields = Vec::from_iter(declared_fields(unit, body).filter(|field| !field.name.is_constant()));
    let unset = Vec::from_iter(fields.iter().filter(|field| {
        // An annotated field is injected, and a volatile one may have an updater.
        let declaration = field.declaration;
        field.initializer().is_none_or(|value| value.kind() == Kind::Null)
            && declaration.has_modifier("private")
            && !declaration.has_modifier("final")
            // `flag-never-set` looks after these.
            && declaration.child(Role::Type).is_some_and(|written| written.text() != "boolean")
            && !declaration.has_modifier("volatile")
            && declaration.annotations().next().is_none()
            && !unit.field_uses(field).into_iter().any(Node::is_written)
    }));
    // A class with several such fields and few others is filled by a parser, or by native code.
    if unset.is_empty()
        || unset.len() > 1 && unset.len() * 2 > fields.len()
        || class_members(body).any(|member| member.has_modifier("native"))
    {
        return None;
    }
    let (field, read) = unset.into_iter().find_map(|field| Some((field, telling_read(unit, field)?)))?;
    let name = field.name.text();
    // Reflection finds a field by its name.
    if body.source().contains(&format!("\"{name}\"")) && body.source().contains("reflect") {
        return None;
    }
    let value = if unit.variable_type(field).is_some_and(|own| own.is_primitive()) { "0" } else { "null" };
    Some(Finding::new(
        field.name,
        format!("`{name}` is always {value}"),
        format!("Line {} reads it, and nothing assigns it.", unit.line(read)),
    ))
}

/// `Document` is a word of `SolrDocument`, but not of `Documentation`.
fn has_word(name: &str, word: &str) -> bool {
    name.split(word).skip(1).any(|rest| !rest.starts_with(char::is_lowercase) || word == "Config")
}

/// A read that relies on the value. A getter may be unused, or be for a parser's result.
fn telling_read<'t>(unit: &Unit<'t>, field: &Variable<'t>) -> Option<Node<'t>> {
    let uses = unit.field_uses(field);
    // Code that tests for null works without the value.
    let is_tested = |read: &Node<'t>| read.passed_to().or(read.parent()).and_then(null_test).is_some();
    if uses.iter().any(is_tested) {
        return None;
    }
    uses.into_iter().find(|read| {
        unit.variable_of(*read).is_some()
            && read.enclosing(&[Kind::Annotation]).is_none()
            && !matches!(read.parent_kind(), Kind::Return | Kind::Declarator)
            && read.member().is_some_and(|member| !ROUTINE.contains(&member.name()))
    })
}
