//! A regular expression is given to a method of `String` that takes plain text.

use super::constants::string_value;
use super::operands::{argument, is_typed};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "regex-as-text",
    family: "other-pitfall",
    title: "A regular expression is read as plain text",
    why: "Only `matches`, `split`, `replaceAll` and `replaceFirst` take a regular expression.",
    example: [
        "String squeeze(String text) {\n    return text.replace(\"\\\\s+\", \" \");\n}",
        "String squeeze(String text) {\n    return text.replaceAll(\"\\\\s+\", \" \");\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.88,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let given = argument(call, 0)
        .filter(|_| matches!(call.name(), "replace" | "contains" | "indexOf" | "startsWith" | "endsWith"))?;
    let text = string_value(unit, given)?;
    let is_pattern = ["\\s+", "\\s*", "\\d+", "\\w+", "[^a-", "[^A-", "[^0-", "[\\r\\n]", "[\r\n]"]
        .iter()
        .any(|part| text.contains(part));
    if !is_pattern || !is_typed(unit, call.child(Role::Object)?, &["java.lang.String"]) {
        return None;
    }
    // Code that works on regular expressions looks for their very text.
    let mut words = call.member()?.leaves().map(|leaf| leaf.text().to_ascii_lowercase());
    if words.any(|word| word.contains("regex") || word.contains("pattern")) {
        return None;
    }
    let title = format!("`{}` does not take a regular expression", call.name());
    Some(Finding::new(given, title, format!("It looks for the very characters of {}.", quote(given.text()))))
}
