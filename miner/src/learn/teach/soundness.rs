//! Refuses a rule that would be wrong in any code base, and says why.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{names, refused};
use crate::detect::{Judgement, judge};
use crate::java::pattern::matcher::{Index, Side};
use crate::java::pattern::{Pattern, declaration, hole_of, parse_side};
use crate::java::{self, Fragment, Kind, Node, Role, Unit, is_constant_name, print};
use crate::learn::secret;
use crate::model::{Error, Form, Hole, Rule, is_hole, is_list_hole};
use crate::repo::Snapshot;

/// Several times the largest rule that mining makes.
const MAX_RULE_BYTES: usize = 4096;

/// Nearly every class has one of these, so the name alone says nothing.
const UBIQUITOUS: [&str; 14] = [
    "get", "set", "add", "put", "remove", "contains", "size", "length", "equals", "toString", "hashCode",
    "isEmpty", "append", "getName",
];

pub(crate) fn check(mut rule: Rule) -> Result<Pattern, Error> {
    for hole in rule.holes.values_mut() {
        hole.types = hole.types.iter().flat_map(|name| Hole::parse_types(name)).collect();
    }
    if rule.code().iter().any(|code| code.len() > MAX_RULE_BYTES) {
        return refused(format!("the defect and the patch have up to {MAX_RULE_BYTES} bytes each"));
    }
    if rule.code().chunks(2).any(|two| secret::is_among([two[0], two[1]], std::iter::empty())) {
        return refused("it has a string that looks like a credential, which must not travel in a template");
    }
    names::shorten(&mut rule);
    let pattern = Pattern::try_from(rule.clone()).or_else(|unsound| refused(unsound.to_string()))?;
    if let Some(class) = unexplained_classes(&rule.patch, &rule.imports).first() {
        return refused(format!("the patch names `{class}`; list its full name among the imports"));
    }
    let mut types = rule.holes.values().flat_map(|hole| &hole.types);
    if let Some(name) = types.find(|name| name.starts_with(char::is_uppercase) && !name.contains('.')) {
        return refused(format!("no class is known as `{name}`; give a hole's type with its package"));
    }
    if is_vague(&pattern) {
        return refused(
            "the defect would match nearly everything; give a hole a type, or name the call that it is about",
        );
    }
    if fires_on_its_patch(rule) {
        return refused(
            "the defect matches its own patch, so it would be suggested for ever; restrict a hole",
        );
    }
    Ok(pattern)
}

/// The classes outside `java.lang` that code names and `names` does not explain.
pub(crate) fn unexplained_classes(code: &str, names: &[String]) -> BTreeSet<String> {
    let is_class = |name: &Node<'_>| {
        let is_first = name.parent().is_none_or(|outer| {
            outer.kind() != Kind::QualifiedType || outer.range().start == name.range().start
        });
        let is_qualifier = name.kind() == Kind::Name
            && (name.parent_kind() == Kind::Annotation
                || name.is_expression() && (name.role() == Role::Object || !is_constant_name(name.text())));
        name.text().starts_with(char::is_uppercase)
            && (name.kind() == Kind::TypeName && is_first || is_qualifier)
    };
    let is_explained = |name: &str| {
        names.iter().any(|known| java::simple_name(known) == name)
            || java::class_called(name).is_some_and(|class| class == format!("java.lang.{name}"))
    };
    let fragment = parse_side(code);
    let classes = fragment.iter().flat_map(Fragment::leaves).filter(is_class).map(Node::text);
    classes.filter(|name| !is_explained(name)).map(str::to_owned).collect()
}

/// It neither names anything in particular nor restricts a hole.
fn is_vague(pattern: &Pattern) -> bool {
    let is_particular = |leaf: Node<'_>| match (leaf.kind(), pattern.rule.holes.get(leaf.text())) {
        (_, Some(hole)) => {
            hole.is.is_some()
                || hole.calls.is_some()
                || hole.types.iter().any(|name| name != "java.lang.Object")
        }
        (Kind::Name | Kind::TypeName | Kind::String, None) => {
            !is_hole(leaf.text()) && !UBIQUITOUS.contains(&leaf.text())
        }
        _ => false,
    };
    // Modifiers are as particular as a name, once there are a few.
    if pattern.is_declaration && declaration::stated(&pattern.defect).len() > 1 {
        return false;
    }
    let steps =
        pattern.defect.nodes().filter(|node| node.kind().is_invocation() || node.kind() == Kind::Binary);
    steps.count() <= 1 && !pattern.defect.leaves().any(is_particular)
}

/// Writes the patch out with a stand-in for each hole, and looks for the defect in that.
fn fires_on_its_patch(rule: Rule) -> bool {
    let Ok(pattern) = Pattern::try_from(Rule { always: true, ..rule }).map(Arc::new) else { return false };
    // A declaration that has what the patch adds is never a defect.
    let (rule, Some(patch), false) = (&pattern.rule, &pattern.patch, pattern.is_declaration) else {
        return false;
    };
    let (free, mut parameters) = (Hole::default(), BTreeSet::new());
    let code = print(&patch.roots(), &mut |node| {
        let name = hole_of(node)?;
        let (hole, number) = (rule.holes.get(name).unwrap_or(&free), name.trim_start_matches('$'));
        let variable =
            if hole.is == Some(Form::Constant) { format!("V{number}") } else { format!("v{number}") };
        Some(match node.kind() {
            Kind::ExpressionStatement => "step();".to_owned(),
            Kind::TypeArguments => "<Object>".to_owned(),
            Kind::TypeName => "Object".to_owned(),
            _ if hole.is == Some(Form::Caught) => "caught".to_owned(),
            _ if hole.is == Some(Form::Literal) => "\"text\"".to_owned(),
            _ if is_list_hole(name) || !node.is_expression() => variable,
            _ => {
                parameters
                    .insert(format!("{} {variable}", hole.types.first().map_or("Object", String::as_str)));
                variable
            }
        })
    });
    let body = match patch.first() {
        first if first.is_expression() => format!("Object result = {code};"),
        first if first.kind() == Kind::Catch => format!("try {{ step(); }} {code}"),
        _ => code,
    };
    let imports: String = BTreeSet::from_iter(rule.uses.iter().chain(&rule.imports))
        .iter()
        .map(|name| format!("import {name};"))
        .collect();
    let parameters = Vec::from_iter(parameters).join(", ");
    let tree = java::parse(format!(
        "{imports} class Trial {{ Object trial({parameters}) {{ try {{}} catch (Exception caught) {{ {body} }} }} }}"
    ));
    Snapshot::empty().with_project(|project| {
        let unit = Unit::new(&tree, project);
        let matches = Index::new(vec![pattern.clone()], &[Side::Defect]).matches(&unit, |_, _| true);
        matches.iter().any(|(_, _, found)| matches!(judge(&unit, &pattern, found), Judgement::Defect(_)))
    })
}
