//! `Boolean.getBoolean` or `Integer.getInteger` is used to parse a value, though it looks up a system
//! property.

use super::constants::origin;
use super::operands::{argument, is_static_call};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "property-as-parser",
    family: "other-pitfall",
    title: "A value is used as the name of a system property",
    why: "`Boolean.getBoolean`, `Integer.getInteger` and `Long.getLong` read the system property of \
          that name. To convert text, use `parseBoolean`, `parseInt` or `parseLong`.",
    example: [
        "boolean isOpen(Properties settings) {\n    return Boolean.getBoolean(settings.getProperty(\"open\"));\n}",
        "boolean isOpen(Properties settings) {\n    return Boolean.parseBoolean(settings.getProperty(\"open\"));\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.92,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

const LOOKUPS: [(&str, &str); 3] =
    [("java.lang.Boolean", "getBoolean"), ("java.lang.Integer", "getInteger"), ("java.lang.Long", "getLong")];

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    LOOKUPS.iter().find(|(class, method)| is_static_call(unit, call, class, &[method]))?;
    let given = argument(call, 0)?;
    let source = origin(unit, given);
    // Only what is plainly a value counts, since a variable may well hold a property's name.
    let is_value = match source.kind() {
        Kind::Call => {
            [
                "get",
                "getProperty",
                "getParameter",
                "getHeader",
                "getString",
                "getOrDefault",
                "getenv",
                "getValue",
                "getOptionValue",
                "getAttribute",
            ]
            .contains(&source.name())
                && source.arguments().next().is_some()
        }
        Kind::String => {
            matches!(source.text(), "\"true\"" | "\"false\"")
                || source.text().trim_matches('"').parse::<i64>().is_ok()
        }
        _ => given.text() == "value" || given.text() == "text" || given.text().ends_with("Value"),
    };
    let evidence =
        format!("It looks for a system property whose name is the text of {}.", quote(given.text()));
    let finding = is_value
        .then(|| Finding::new(call, format!("`{}` does not parse its argument", call.name()), evidence))?;
    // Parsing a number throws where the lookup gave null, so only a literal is safe.
    let parser = match (call.name(), source.kind()) {
        _ if call.arguments().count() != 1 => return Some(finding),
        ("getBoolean", Kind::Call | Kind::String) => "parseBoolean",
        (_, Kind::String) if source.text().trim_matches('"').parse::<i32>().is_ok() => "valueOf",
        _ => return Some(finding),
    };
    Some(match call.child(Role::Object).and(call.child(Role::Name)) {
        Some(name) => finding.with_fix(name.range(), parser.to_owned()),
        None => finding,
    })
}
