//! ast-grep knows no types, so a typed hole takes only a literal, or a variable whose declaration
//! it can see.

use serde_json::{Value, json};

use super::{Outcome, Translation, form_regex, lists, type_names};
use crate::java::Kind;
use crate::model::{Form, Hole};

pub(super) fn rule(mut translation: Translation<'_>) -> Outcome {
    if !translation.pattern.defect.is_single() {
        return Err("ast-grep cannot match consecutive statements");
    }
    let defect = translation.defect(|node, name| {
        if node.kind() == Kind::TypeArguments { format!("<$$${name}>") } else { format!("$$${name}") }
    });
    let root = translation.pattern.defect.first();
    // Alone, an expression or a clause is no Java, and could be parsed as something else.
    let context = match root.kind() {
        Kind::Catch => format!("try {{}} {defect}"),
        _ if root.is_expression() => format!("Object f = {defect};"),
        _ => defect,
    };
    let selector = selector(root.kind()).ok_or("ast-grep has no pattern for this kind of code")?;
    let mut all = vec![json!({ "pattern": { "context": context, "selector": selector } })];
    // It passes over what follows the pattern's last node, here the body of an anonymous class.
    if root.kind() == Kind::New && root.child_of_kind(Kind::ClassBody).is_none() {
        all.push(json!({ "not": { "has": { "kind": "class_body" } } }));
    }
    let import = |regex| json!({ "inside": { "kind": "program", "stopBy": "end", "has": { "regex": format!("^({regex})") } } });
    all.extend(translation.imports().into_iter().map(import));
    let mut constraints = serde_json::Map::new();
    for (name, hole) in translation.holes() {
        if hole.is == Some(Form::Caught) {
            let parameter =
                json!({ "kind": "catch_formal_parameter", "has": { "field": "name", "pattern": name } });
            all.push(json!({ "inside": { "kind": "catch_clause", "stopBy": "end", "has": parameter } }));
        }
        let conditions = conditions(&name, hole);
        constraints
            .extend((!conditions.is_empty()).then(|| (name[1..].to_owned(), json!({ "all": conditions }))));
    }
    let mut rule = lists(["files", "ignores"], translation.paths());
    (rule["language"], rule["severity"]) = (json!("java"), json!("warning"));
    (rule["rule"], rule["constraints"]) = (json!({ "all": all }), json!(constraints));
    let fix = translation.fix();
    translation.finish(rule, fix)
}

fn selector(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Call => "method_invocation",
        Kind::New => "object_creation_expression",
        Kind::Binary => "binary_expression",
        Kind::Unary => "unary_expression",
        Kind::Ternary => "ternary_expression",
        Kind::Cast => "cast_expression",
        Kind::FieldAccess => "field_access",
        Kind::Local => "local_variable_declaration",
        Kind::ExpressionStatement => "expression_statement",
        Kind::If => "if_statement",
        Kind::ForEach => "enhanced_for_statement",
        Kind::Return => "return_statement",
        Kind::Throw => "throw_statement",
        Kind::Catch => "catch_clause",
        _ => return None,
    })
}

fn conditions(name: &str, hole: &Hole) -> Vec<Value> {
    let mut all = Vec::from_iter(hole.is.and_then(form_regex).map(|regex| json!({ "regex": regex })));
    all.extend(hole.calls.iter().map(|method| json!({ "kind": "method_invocation", "has": { "field": "name", "regex": format!("^{}$", regex::escape(method)) } })));
    let types = type_names(hole);
    if !types.is_empty() {
        let names = Vec::from_iter(types.iter().map(|name| regex::escape(name))).join("|");
        let fits = json!({ "field": "type", "regex": format!(r"^(\w+\.)*({names})(<.*>)?$") });
        // A variable of another type may hide the one that fits.
        let variable = json!({ "all": [{ "kind": "identifier" }, declared(name, json!({ "has": fits })), { "not": declared(name, json!({ "not": { "has": fits } })) }] });
        let literals =
            [("String", "string_literal"), ("int", "decimal_integer_literal"), ("char", "character_literal")];
        let literals = literals
            .into_iter()
            .filter(|(name, _)| types.contains(*name))
            .map(|(_, kind)| json!({ "kind": kind }));
        all.push(json!({ "any": Vec::from_iter(literals.chain([variable])) }));
    }
    all
}

/// Some declaration around the node has this name, and meets a condition.
fn declared(name: &str, condition: Value) -> Value {
    let named = json!({ "field": "name", "pattern": name });
    let declaration = |declares: Value| json!({ "all": [{ "has": declares }, condition] });
    let (variable, parameter) =
        (declaration(json!({ "kind": "variable_declarator", "has": named })), declaration(named));
    let each = json!({ "all": [{ "kind": "enhanced_for_statement" }, parameter] });
    json!({ "inside": { "stopBy": "end", "any": [{ "has": variable }, { "has": { "kind": "formal_parameters", "has": parameter } }, each] } })
}
