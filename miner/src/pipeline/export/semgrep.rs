//! Semgrep knows the declared types of a file's variables, but nothing of other files.

use serde_json::json;

use super::{Outcome, Translation, form_regex, lists, type_names};
use crate::java::Kind;
use crate::java::pattern::hole_of;
use crate::model::Form;

pub(super) fn rule(mut translation: Translation<'_>) -> Outcome {
    let defect = &translation.pattern.defect;
    if defect.first().kind() == Kind::Catch {
        return Err("Semgrep cannot match a `catch` by itself");
    }
    if defect
        .nodes()
        .any(|node| node.kind() == Kind::TypeArguments && (hole_of(node).is_some() || node.text() == "<>"))
    {
        return Err("Semgrep has no hole for type arguments");
    }
    if defect.is_single() && defect.first().kind() == Kind::ExpressionStatement {
        return Err("Semgrep cannot tell a discarded result from one that a lambda returns");
    }
    let mut all = vec![json!({ "pattern": translation.defect(|_, _| "...".to_owned()) })];
    // To Semgrep, `f();` is also `return f();`, which uses the result.
    let statements =
        defect.nodes().filter(|node| node.kind() == Kind::ExpressionStatement && hole_of(*node).is_none());
    for first in statements.filter_map(|statement| statement.leaves().next()) {
        let returned = translation.defect_with(|_, _| "...".to_owned(), Some(("return", first)));
        all.push(json!({ "pattern-not": returned }));
    }
    all.extend(
        translation
            .imports()
            .into_iter()
            .map(|lines| json!({ "pattern-regex": format!(r"(?s)\A.*?({lines}).*") })),
    );
    for (name, hole) in translation.holes() {
        if hole.is == Some(Form::Caught) {
            all.push(json!({ "pattern-inside": format!("try {{ ... }} catch ($_ {name}) {{ ... }}") }));
        }
        all.extend(
            hole.is
                .and_then(form_regex)
                .map(|regex| json!({ "metavariable-regex": { "metavariable": name, "regex": regex } })),
        );
        let call = |method: &String| format!(r"(?s)^(.*\.)?{}(\((?:[^()]|(?2))*\))$", regex::escape(method));
        all.extend(
            hole.calls.iter().map(
                |method| json!({ "metavariable-regex": { "metavariable": name, "regex": call(method) } }),
            ),
        );
        let types = type_names(hole);
        all.extend(
            (!types.is_empty())
                .then(|| json!({ "metavariable-type": { "metavariable": name, "types": types } })),
        );
    }
    let paths = lists(["include", "exclude"], translation.paths());
    // Each would match code that the template does not.
    let options = json!({ "constant_propagation": false, "ac_matching": false, "implicit_ellipsis": false, "implicit_deep_exprstmt": false, "vardef_assign": false });
    let fix = translation.fix();
    translation.finish(json!({ "languages": ["java"], "severity": "MEDIUM", "paths": paths, "options": options, "patterns": all }), fix)
}
