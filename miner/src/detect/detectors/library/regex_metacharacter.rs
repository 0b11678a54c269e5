//! A dot, a bar or the like is meant as plain text, but the method reads a regular expression.

use super::constants::string_value;
use super::operands::{argument, is_typed};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "regex-metacharacter",
    family: "other-pitfall",
    title: "Plain text is read as a regular expression",
    why: "`split`, `replaceAll` and `replaceFirst` take a regular expression. Escape the character, or \
          use `replace` for plain text.",
    example: [
        "String[] parts(String version) {\n    return version.split(\".\");\n}",
        "String[] parts(String version) {\n    return version.split(\"\\\\.\");\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.95,
    suppressed_by: &["BareDotMetacharacter", "InvalidPatternSyntax", "SuspiciousRegexArgument"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let pattern =
        argument(call, 0).filter(|_| matches!(call.name(), "split" | "replaceAll" | "replaceFirst"))?;
    let is_separator = pattern.text() == "File.separator";
    let text = if is_separator { String::new() } else { string_value(unit, pattern)? };
    let effect = match text.as_str() {
        _ if is_separator => "is a lone backslash on Windows, where the call throws `PatternSyntaxException`",
        // `replaceAll(".", "*")` masks a secret.
        "." if argument(call, 1)
            .and_then(|with| string_value(unit, with))
            .is_some_and(|with| ["*", "x", "X", "#", " ", "•"].contains(&with.as_str())) =>
        {
            return None;
        }
        "." => "matches every character",
        "|" | "||" => "matches between every two characters",
        "$" | "^" if call.name() == "split" => "matches only at one end of the text",
        "*" | "+" | "?" | "(" | ")" | "[" | "{" | "\\" => {
            "is not a valid pattern, so the call throws `PatternSyntaxException`"
        }
        _ => return None,
    };
    if !is_typed(unit, call.child(Role::Object)?, &["java.lang.String"]) {
        return None;
    }
    let title = format!("`{}` reads {} as a regular expression", call.name(), quote(pattern.text()));
    let shown = if is_separator { pattern.text() } else { &text };
    let fixed = match pattern.kind() {
        Kind::String if text != "\\" => {
            format!("\"{}\"", String::from_iter(text.chars().map(|each| format!("\\\\{each}"))))
        }
        _ => format!("java.util.regex.Pattern.quote({})", pattern.text()),
    };
    Some(Finding::new(pattern, title, format!("There, `{shown}` {effect}.")).with_fix(pattern.range(), fixed))
}
