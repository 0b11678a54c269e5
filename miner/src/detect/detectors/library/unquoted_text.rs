//! Text that comes from outside is used as a regular expression, or as the replacement of a match.

use super::constants::{origin, string_value};
use super::operands::{argument, is_named, is_typed, terms};
use crate::detect::repair::{Repair, class_name};
use crate::detect::{Detector, Finding, quote};
use crate::java::pattern::rewrite::Splice;
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unquoted-text",
    family: "other-pitfall",
    title: "Text is not quoted for a regular expression",
    why: "Use `replace` for plain text, `Pattern.quote` for part of a pattern, and \
          `Matcher.quoteReplacement` for a replacement.",
    example: [
        "String relative(String file, String basePath) {\n    return file.replaceFirst(basePath, \"\");\n}",
        "String relative(String file, String basePath) {\n    return file.replaceFirst(Pattern.quote(basePath), \"\");\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.74,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

/// Names of values that often hold a backslash, a dollar sign or a bracket.
const FREE_TEXT: [&str; 11] = [
    "path",
    "dir",
    "directory",
    "folder",
    "filename",
    "url",
    "uri",
    "password",
    "query",
    "keyword",
    "message",
];

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if !matches!(call.name(), "replaceAll" | "replaceFirst" | "appendReplacement") {
        return None;
    }
    let receiver = call.child(Role::Object)?;
    let is_matcher = is_typed(unit, receiver, &["java.util.regex.Matcher"]);
    if !is_matcher && !is_typed(unit, receiver, &["java.lang.String"]) {
        return None;
    }
    // The author has thought of it if the method escapes anything.
    let member = call.member()?;
    if ["quote", "Quote", "escape", "Escape", "\\\\$\"", "\\\\\\\\"]
        .iter()
        .any(|sign| member.leaves().any(|leaf| leaf.text().contains(sign)))
    {
        return None;
    }
    // A constant and a row of stars are known to be harmless.
    let is_open = |part: &Node<'t>| {
        let source = origin(unit, *part);
        !part.is_constant()
            && !part.text().contains("mask")
            && string_value(unit, source).is_none()
            && is_typed(unit, *part, &["java.lang.String"])
    };
    let is_free = |part: &Node<'t>| is_named(*part, &FREE_TEXT) && is_open(part);
    let pattern = argument(call, 0).filter(|_| !is_matcher);
    if let Some(part) = pattern.and_then(|pattern| terms(pattern).into_iter().find(is_free)) {
        let title = format!("`{}` reads {} as a regular expression", call.name(), quote(part.text()));
        let evidence = "A backslash, bracket, `+` or `?` in it makes the call miss or throw.".to_owned();
        return Some(Finding::new(part, title, evidence).with_repair(quoted_folder(unit, call, part)));
    }
    let replacement = call.arguments().last()?;
    // What is filled into a template is data, whatever its name.
    let fills_template = call.name() == "appendReplacement"
        || pattern
            .is_some_and(|pattern| pattern.text().contains("\\\\{") || pattern.text().contains("\\\\$"));
    let is_data = |part: &Node<'t>| {
        is_free(part)
            || fills_template
                && is_open(part)
                && (is_named(*part, &["value"])
                    || matches!(origin(unit, *part).name(), "get" | "getProperty" | "getenv"))
    };
    let part = terms(replacement).into_iter().find(is_data)?;
    let title = format!("`$` and `\\` in {} are not taken as text", quote(part.text()));
    let evidence = format!("`{}` drops a backslash, and throws for a `$` that names no group.", call.name());
    // A replacement may be meant to name the groups of its pattern, if that has any.
    let is_text = call.name() == "appendReplacement" && !is_free(&part)
        || pattern.and_then(|pattern| string_value(unit, pattern)).is_some_and(|text| !text.contains('('));
    let repair = is_text.then(|| quoted(unit, call, replacement)).flatten();
    Some(Finding::new(part, title, evidence).with_repair(repair))
}

/// Quotes a folder that is cut out of a path. Other names may hold a regular expression on purpose.
fn quoted_folder<'t>(unit: &Unit<'t>, call: Node<'t>, folder: Node<'t>) -> Option<Repair> {
    let is_cut = folder.passed_to() == Some(call) && argument(call, 1)?.text() == "\"\"";
    // Text that was added to it, or replaced in it, may have made a pattern of it.
    let is_built = origin(unit, folder).descendants().any(|part| part.kind() == Kind::String)
        || unit
            .variable(folder)
            .is_some_and(|variable| unit.uses(variable).into_iter().any(Node::is_written));
    if !is_cut || is_built || !is_named(folder, &["dir", "directory", "folder"]) {
        return None;
    }
    let mut imports = Vec::new();
    let pattern = class_name(unit, "java.util.regex.Pattern", folder, &mut imports)?;
    let text = format!("{pattern}.quote({})", folder.text());
    Some(Repair { splice: Splice { range: folder.range(), text }, imports })
}

/// Quotes the whole replacement, since a part of it may be null, and `+` allows that.
fn quoted<'t>(unit: &Unit<'t>, call: Node<'t>, replacement: Node<'t>) -> Option<Repair> {
    let parts = terms(replacement);
    let is_plain = |part: &Node<'t>| {
        string_value(unit, origin(unit, *part))
            .map_or(!part.is_constant(), |text| !text.contains(['$', '\\']))
    };
    // `replaceAll` takes a null for as long as nothing matches, but `quoteReplacement` never does.
    let source = origin(unit, replacement);
    let may_be_null = call.name() != "appendReplacement"
        && source.kind() == Kind::Call
        && (source.name().ends_with("Message")
            || !unit.callee(source).is_some_and(|callee| callee.is_never_null()));
    if may_be_null || !parts.iter().all(is_plain) {
        return None;
    }
    let mut imports = Vec::new();
    let matcher = class_name(unit, "java.util.regex.Matcher", replacement, &mut imports)?;
    let text = format!("{matcher}.quoteReplacement({})", replacement.text());
    Some(Repair { splice: Splice { range: replacement.range(), text }, imports })
}
