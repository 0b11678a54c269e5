//! A constructor or an initializer reads a field that is injected, or set, only once the object exists.

use super::shapes::{declared_fields, run_at_once};
use super::spelling::key_of;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, Variable};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "read-before-injection",
    family: "unset-field",
    title: "A field is read during construction, and set only afterwards",
    why: "It is still null, 0 or false. Take it as a parameter of the constructor, or use it later.",
    example: [
        "@Inject\nLocale locale;\nString language;\n\nShop() {\n    language = locale.getLanguage();\n}",
        "@Inject\nLocale locale;\nString language;\n\nShop(Locale locale) {\n    language = locale.getLanguage();\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.9,
    suppressed_by: &[],
    looks_at: &[Kind::ClassBody],
    find,
};

const INJECTING: [&str; 7] =
    ["Autowired", "Inject", "Value", "Resource", "PersistenceContext", "EJB", "ConfigProperty"];

fn find<'t>(unit: &Unit<'t>, body: Node<'t>) -> Option<Finding> {
    let is_early = |member: &Node<'t>| {
        matches!(member.kind(), Kind::Constructor | Kind::Field | Kind::Block)
            && !member.has_modifier("static")
    };
    let late =
        Vec::from_iter(declared_fields(unit, body).filter_map(|field| Some((field, set_by(unit, field)?))));
    if late.is_empty() {
        return None;
    }
    let is_subclass =
        body.parent()?.parts().any(|part| part.kind() == Kind::Supertypes && part.keyword() == "extends");
    for member in body.parts().filter(is_early) {
        // From here on, other code may have filled the object.
        let hands_over = |node: &Node<'t>| match node.kind() {
            Kind::This => node.passed_to().is_some() || node.parent_kind() == Kind::ConstructorCall,
            Kind::Call => {
                node.child(Role::Object).is_none_or(|object| object.kind() == Kind::This)
                    && !(is_subclass
                        && node.name().starts_with("set")
                        && late.iter().all(|(field, _)| key_of(field.name.text()) != key_of(node.name())))
            }
            _ => false,
        };
        for node in
            run_at_once(member).take_while(|node| !hands_over(node)).filter(|node| node.is_expression())
        {
            let Some(variable) = unit.variable_of(node).filter(|variable| variable.is_field()) else {
                continue;
            };
            if let Some((field, how)) = late.iter().find(|(field, _)| field.name == variable.name) {
                return Some(Finding::new(
                    node,
                    format!("`{}` is not set yet", field.name.text()),
                    format!("It gets its value from `{how}`, after the constructor has run."),
                ));
            }
        }
    }
    None
}

/// The annotation or the setter from which alone a field gets its value.
fn set_by<'t>(unit: &Unit<'t>, field: &Variable<'t>) -> Option<String> {
    let declaration = field.declaration;
    if field.initializer().is_some()
        || declaration.has_modifier("static")
        || declaration.has_modifier("final")
    {
        return None;
    }
    let writers = Vec::from_iter(
        unit.field_uses(field).into_iter().filter(|each| each.is_written()).filter_map(Node::member),
    );
    match (INJECTING.iter().find(|name| declaration.annotation(name).is_some()), &writers[..]) {
        (Some(annotation), []) => Some(format!("@{annotation}")),
        (_, [setter]) if setter.name().starts_with("set") && declaration.has_modifier("private") => {
            Some(setter.name().to_owned()).filter(|name| key_of(name) == key_of(field.name.text()))
        }
        _ => None,
    }
}
