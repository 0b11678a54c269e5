//! Between a draft and the fields of the editor's form.

use miner::teach::Draft;
use miner::{Form, Hole};
use serde_json::{Value, json};

use crate::dashboard::access::Fields;

const FORMS: [(&str, Form); 3] =
    [("literal", Form::Literal), ("constant", Form::Constant), ("caught", Form::Caught)];

fn names(text: &str) -> Vec<String> {
    let names = text.split([',', ';', '\n']).map(|name| name.trim().trim_start_matches("import ").trim());
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// One to a line, since a pattern may have a comma.
pub fn patterns(text: &str) -> Vec<String> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

/// Puts what was typed into the draft that the form was made from.
pub fn apply(fields: &Fields, draft: &mut Draft) {
    let (rule, text) = (&mut draft.rule, |name: &str| fields.get(name).replace("\r\n", "\n"));
    (draft.title, draft.message, rule.defect, rule.patch) =
        (text("title"), text("message"), text("defect"), text("patch"));
    let call = |name: &str| text(name).trim_end_matches(';').to_owned();
    (rule.uses, rule.imports) = (names(fields.get("uses")), names(fields.get("imports")));
    (rule.needs_before, rule.needs_after) = (call("needs_before"), call("needs_after"));
    rule.except_in = patterns(fields.get("except_in"));
    // The answer to which class a name means. It is moved from here to wherever the name stands.
    rule.uses.extend(names(fields.get("means")));
    (rule.for_tests, rule.always) = (fields.has("for_tests"), fields.has("always"));
    for name in Vec::from_iter(rule.hole_names().into_iter().map(str::to_owned)) {
        let field = |part: &str| fields.get(&format!("{part}{name}"));
        let hole = rule.holes.entry(name.clone()).or_default();
        hole.types = Hole::parse_types(field("types"));
        hole.is = FORMS.iter().find(|(word, _)| *word == field("is")).map(|(_, form)| *form);
        hole.calls =
            Some(field("calls").trim_end_matches("()").to_owned()).filter(|method| !method.is_empty());
    }
}

/// The title and the message that Precfix would make from a draft's rule. None if it refuses the rule.
fn made_words(draft: &Draft) -> Option<[String; 2]> {
    let mut unworded = draft.clone();
    (unworded.title, unworded.message) = Default::default();
    // A ban is refused without a message, and none is made for it.
    let template = unworded.template().or_else(|_| {
        unworded.message.clone_from(&draft.message);
        unworded.template()
    });
    let template = template.ok()?;
    let message = if unworded.message.is_empty() { template.message() } else { "" };
    Some([template.title().to_owned(), message.to_owned()])
}

/// Words that were made from the earlier rule would be wrong about the new one, so they are made
/// again. A person's own words stay.
pub fn reword(draft: &mut Draft, earlier: &Draft) {
    let Some(new) = made_words(draft) else { return };
    let old = made_words(earlier).unwrap_or_default();
    for ((text, old), new) in [&mut draft.title, &mut draft.message].into_iter().zip(old).zip(new) {
        if text.is_empty() || *text == old {
            *text = new;
        }
    }
}

pub fn values(draft: &Draft) -> Value {
    let rule = &draft.rule;
    let hole = |name: &str| {
        let Hole { types, is, calls, .. } = rule.holes.get(name).cloned().unwrap_or_default();
        let form = FORMS.iter().find(|(_, form)| Some(*form) == is).map_or("", |(word, _)| word);
        json!({ "name": name, "types": Vec::from_iter(types).join(", "), "is": form, "calls": calls.unwrap_or_default() })
    };
    json!({
        "title": draft.title, "message": draft.message, "defect": rule.defect, "patch": rule.patch,
        "uses": rule.uses.join(", "), "imports": rule.imports.join(", "), "for_tests": rule.for_tests,
        "needs_before": rule.needs_before, "needs_after": rule.needs_after,
        "except_in": rule.except_in.join("\n"), "is_ban": rule.is_ban(),
        "always": rule.always, "holes": Vec::from_iter(rule.hole_names().into_iter().map(hole)),
    })
}
