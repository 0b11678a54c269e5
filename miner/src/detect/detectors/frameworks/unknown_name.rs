//! An annotation names a field, a parameter or a path variable that does not exist.

use super::annotations::{annotated, any_of, element, literal, literals};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unknown-name",
    family: "wrong-name",
    title: "An annotation names something that does not exist",
    why: "The compiler does not check names inside strings, so a rename or a slip goes unnoticed until \
          the code runs.",
    example: [
        "@Cacheable(value = \"orders\", key = \"#id\")\nString load(long orderId) {\n    return read(orderId);\n}",
        "@Cacheable(value = \"orders\", key = \"#orderId\")\nString load(long orderId) {\n    return read(orderId);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.88,
    suppressed_by: &[],
    looks_at: &[Kind::Annotation],
    find,
};

const MAPPINGS: [&str; 7] =
    ["RequestMapping", "GetMapping", "PostMapping", "PutMapping", "DeleteMapping", "PatchMapping", "Path"];

/// The variables that Spring defines in an expression.
const BUILT_IN: [&str; 3] = ["root", "this", "result"];

fn find<'t>(_: &Unit<'t>, annotation: Node<'t>) -> Option<Finding> {
    let declaration = annotated(annotation)?;
    match simple_name(annotation.name()) {
        "EqualsAndHashCode" | "ToString" => {
            unknown_field(element(annotation, &["exclude", "of"])?, declaration)
        }
        "PreAuthorize" | "PostAuthorize" => unknown_parameter(element(annotation, &["value"])?, declaration),
        "Cacheable" | "CachePut" | "CacheEvict" => {
            unknown_parameter(element(annotation, &["key"])?, declaration)
        }
        "PathVariable" | "PathParam" => unknown_path_variable(annotation, declaration),
        _ => None,
    }
}

fn unknown_field<'t>(names: Node<'t>, class: Node<'t>) -> Option<Finding> {
    let fields =
        Vec::from_iter(class.child(Role::Body)?.parts().filter(|member| member.kind() == Kind::Field));
    let declares = |name: &str| {
        fields.iter().flat_map(|field| field.parts()).any(|declarator| declarator.name() == name)
    };
    let (at, name) = literals(names).find(|(_, name)| !name.is_empty() && !declares(name))?;
    let evidence = format!("`{}` declares no such field, so Lombok ignores the name.", class.name());
    Some(Finding::new(at, format!("There is no field `{name}`"), evidence))
}

fn unknown_parameter<'t>(expression: Node<'t>, method: Node<'t>) -> Option<Finding> {
    // `@P` and `@Param` rename a parameter, and an interface may name it otherwise.
    if method.kind() != Kind::Method
        || method.parameters().any(|each| any_of(each, &["P", "Param"]).is_some())
    {
        return None;
    }
    let is_known = |name: &str| {
        let is_position = name.strip_prefix(['p', 'a']).is_some_and(|number| number.parse::<u8>().is_ok());
        name.is_empty()
            || is_position
            || BUILT_IN.contains(&name)
            || method.parameters().filter_map(Node::declared_name).any(|own| own.text() == name)
    };
    let unquoted = literal(expression)?.split('\'').step_by(2);
    let mut names = unquoted
        .flat_map(|code| code.split('#').skip(1))
        .filter_map(|rest| rest.split(|each: char| !each.is_alphanumeric() && each != '_').next());
    // Spring Security's OAuth support adds a variable of its own.
    let name = names.find(|name| !is_known(name) && *name != "oauth2")?;
    let evidence = format!("`{}` has no parameter of that name, so the expression gets null.", method.name());
    Some(Finding::new(expression, format!("`#{name}` names no parameter"), evidence))
}

fn unknown_path_variable<'t>(annotation: Node<'t>, parameter: Node<'t>) -> Option<Finding> {
    let method = parameter.parent()?.parent().filter(|method| method.kind() == Kind::Method)?;
    let class = method.parent()?.parent()?;
    let name = element(annotation, &["value", "name"]).map_or(Some(parameter.name()), literal)?;
    // A map takes all the variables, and a supertype may bring part of the path.
    if element(annotation, &["required"]).is_some()
        || parameter.child(Role::Type)?.text().contains("Map")
        || class.child_of_kind(Kind::Supertypes).is_some() && any_of(class, &MAPPINGS).is_none()
        || class.has_modifier("abstract")
        || class.kind() == Kind::Interface
    {
        return None;
    }
    // A JAX-RS class with no path of its own is reached through another's.
    if simple_name(annotation.name()) == "PathParam" {
        class.annotation("Path")?;
    }
    let own = any_of(method, &MAPPINGS)?;
    let mut path = String::new();
    for value in any_of(class, &MAPPINGS)
        .into_iter()
        .chain([own])
        .filter_map(|mapping| element(mapping, &["value", "path"]))
    {
        // A constant or a property may hold the variable.
        if value.leaves().any(|leaf| leaf.kind() == Kind::Name) || value.text().contains("${") {
            return None;
        }
        path.extend(literals(value).map(|(_, text)| text));
    }
    let mut variables = path.split('{').skip(1).filter_map(|rest| rest.split(['}', ':']).next());
    if variables.any(|variable| variable.trim().trim_start_matches('*') == name) {
        return None;
    }
    let evidence = format!("The path is {}, so no request can supply it.", quote(&path));
    Some(Finding::new(annotation, format!("The path has no variable `{name}`"), evidence))
}
