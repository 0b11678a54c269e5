//! Suggestions as a SARIF 2.1.0 log.

use std::collections::BTreeMap;
use std::path::Path;

use miner::{PatchType, Suggestion, Template, TemplateSet};
use serde_json::{Value, json};
use similar::{DiffOp, DiffTag};

use super::line_diff::line_diff;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// `read` gives a file by its path.
pub fn log(
    suggestions: &[Suggestion],
    templates: &TemplateSet,
    read: &dyn Fn(&str) -> Option<Vec<u8>>,
) -> Value {
    of_runs(vec![run(suggestions, templates, read)])
}

pub fn of_runs(runs: Vec<Value>) -> Value {
    json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": runs })
}

/// Has a run say which repository it is about, and where that is.
pub fn one_of_several(mut run: Value, name: &str, root: &Path) -> Value {
    run["automationDetails"] = json!({ "id": format!("precfix/{name}/") });
    if let Ok(uri) = url::Url::from_directory_path(root) {
        run["originalUriBaseIds"] = json!({ "%SRCROOT%": { "uri": uri.as_str() } });
    }
    run
}

/// The part of a log that is about one repository.
pub fn run(
    suggestions: &[Suggestion],
    templates: &TemplateSet,
    read: &dyn Fn(&str) -> Option<Vec<u8>>,
) -> Value {
    let spoken = BTreeMap::from_iter(
        suggestions.iter().filter_map(|each| Some((&each.template, templates.get(&each.template)?))),
    );
    let driver = json!({ "name": "Precfix", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(spoken.into_values().map(rule)) });
    let results = Vec::from_iter(suggestions.iter().map(|suggestion| result(suggestion, read)));
    json!({ "tool": { "driver": driver }, "columnKind": "utf16CodeUnits", "results": results })
}

/// Braces would be placeholders, and brackets links.
pub fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]") })
}

fn rule(template: &Template) -> Value {
    let tag = if template.advisories().is_empty() {
        template.patch_type().to_string()
    } else {
        "security".to_owned()
    };
    let reason =
        message(Some(template.message()).filter(|reason| !reason.is_empty()).unwrap_or(template.title()));
    let help = match template.detector() {
        Some(_) => message(&format!(
            "{}\n\nAn example of the mistake:\n\n{}\n\nThe same, put right:\n\n{}",
            template.message(),
            template.defect(),
            template.patch()
        )),
        None => reason.clone(),
    };
    json!({
        "id": template.id(), "shortDescription": message(template.title()), "fullDescription": reason, "help": help,
        "properties": { "tags": [tag], "family": template.family() },
    })
}

fn result(suggestion: &Suggestion, read: &dyn Fn(&str) -> Option<Vec<u8>>) -> Value {
    let parts = suggestion.path.split('/').map(|part| {
        url::form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>().replace('+', "%20")
    });
    let file = json!({ "uri": Vec::from_iter(parts).join("/"), "uriBaseId": "%SRCROOT%" });
    let level = match suggestion.patch_type {
        _ if !suggestion.advisories.is_empty() => "error",
        PatchType::Bug | PatchType::Reliability => "warning",
        _ => "note",
    };
    let example = suggestion.example.as_ref().map(|code| format!("\n\n{code}")).unwrap_or_default();
    let region = json!({ "startLine": suggestion.start_line, "endLine": suggestion.end_line, "snippet": { "text": suggestion.original } });
    let mut result = json!({
        "ruleId": suggestion.template, "level": level, "message": message(&format!("{}. {}{example}", suggestion.title, suggestion.message)),
        "locations": [{ "physicalLocation": { "artifactLocation": file, "region": region } }],
        "partialFingerprints": { "precfix/v1": suggestion.fingerprint },
    });
    if let Some(replacements) = read(&suggestion.path).and_then(|file| replacements(suggestion, &file)) {
        result["fixes"] = json!([{ "description": message(&suggestion.title), "artifactChanges": [{ "artifactLocation": file, "replacements": replacements }] }]);
    }
    result
}

/// Whole lines with their ends, for the change and for each import. `None` for advice.
fn replacements(suggestion: &Suggestion, file: &[u8]) -> Option<Vec<Value>> {
    let texts = [miner::decode(file.to_vec()), miner::decode(miner::apply(file, &[suggestion])?)];
    // Columns do not count a byte order mark.
    let [old, new] = texts
        .each_ref()
        .map(|text| Vec::from_iter(text.trim_start_matches('\u{feff}').split_inclusive('\n')));
    let operations = line_diff(&old, &new);
    let changes = operations.iter().map(DiffOp::as_tag_tuple).filter(|(tag, ..)| *tag != DiffTag::Equal).map(|(_, removed, added)| {
        let unended = old[removed.clone()].last().filter(|line| !line.ends_with('\n'));
        let (line, column) = unended.map_or((removed.end + 1, 1), |last| (removed.end, last.encode_utf16().count() + 1));
        json!({
            "deletedRegion": { "startLine": removed.start + 1, "startColumn": 1, "endLine": line, "endColumn": column },
            "insertedContent": { "text": new[added].concat() },
        })
    });
    Some(changes.collect()).filter(|changes: &Vec<_>| !changes.is_empty())
}
