//! A log message whose `{}` placeholders do not match its arguments.

use super::constants::string_value;
use super::operands::{argument, is_named, terms};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Type, Unit, has_comment, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "log-placeholders",
    family: "format",
    title: "A log message does not fit its arguments",
    why: "The logger fills one `{}` from each argument and says nothing about a mismatch, so the log \
          lacks the value when someone needs it.",
    example: [
        "void report(Logger log, String name) {\n    log.warn(\"sold out\", name);\n}",
        "void report(Logger log, String name) {\n    log.warn(\"sold out: {}\", name);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.9,
    suppressed_by: &[
        "PlaceholderCountMatchesArgumentCount",
        "InvalidLogMessageFormat",
        "LoggingPlaceholderCountMatchesArgumentCount",
    ],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if !matches!(call.name(), "trace" | "debug" | "info" | "warn" | "error" | "fatal") {
        return None;
    }
    let (logger, message) = (call.child(Role::Object)?, argument(call, 0)?);
    let text = known_text(unit, message)?;
    let values = Vec::from_iter(call.arguments().skip(1));
    let places = text.matches("{}").count() - text.matches("\\{}").count() + text.matches("\\\\{}").count();
    // SLF4J gives a lone exception to the overload that fills in nothing, but its trace is logged.
    if places == values.len() || !takes_braces(unit, call, logger, places) {
        return None;
    }
    // A lone array is spread over the placeholders.
    if let [only] = values[..]
        && unit.type_of(only).is_some_and(|found| found.dimensions > 0)
    {
        return None;
    }
    let counts = format!(
        "The message has {places} `{{}}` for {} argument{}",
        values.len(),
        if values.len() == 1 { "" } else { "s" }
    );
    if places > values.len() {
        let title = "A `{}` of the log message is never filled".to_owned();
        let finding = Finding::new(message, title, format!("{counts}."));
        // In `"sold {}" + name`, the `+` was meant to be a comma.
        return Some(match terms(message)[..] {
            [words, value]
                if (places, values.len()) == (1, 0)
                    && words.kind() == Kind::String
                    && words.text().contains("{}")
                    && !value.is_constant()
                    && !has_comment(message.text())
                    // An array would be spread over the placeholders.
                    && unit.type_of(value).is_none_or(|held| held.dimensions == 0)
                    && !may_be_exception(unit, value) =>
            {
                finding.with_fix(message.range(), format!("{}, {}", words.text(), value.text()))
            }
            _ => finding,
        });
    }
    let spare = values[places];
    // A last exception needs no placeholder.
    if places + 1 == values.len() && may_be_exception(unit, spare) {
        return None;
    }
    let title = format!("{} never appears in the log", quote(spare.text()));
    let foreign = ["%s", "%d", "{0}"].into_iter().find(|other| text.contains(other));
    let evidence = match foreign {
        Some(other) => format!("This logger takes `{{}}`, and prints `{other}` as it stands."),
        None => format!("{counts}."),
    };
    let finding = Finding::new(message, title, evidence);
    let wanted = values.len() - usize::from(may_be_exception(unit, *values.last()?));
    let written = message.text();
    let repaired = match foreign {
        _ if message.kind() != Kind::String || written.starts_with("\"\"\"") => return Some(finding),
        Some(_) => written.replace("%s", "{}").replace("%d", "{}"),
        None if text.contains("{]") => written.replace("{]", "{}"),
        // A message that ends in a colon or an equals sign shows where the value belongs.
        None if text.trim_end().ends_with([':', '=']) => format!("{}{{}}\"", written.strip_suffix('"')?),
        // With one value and no place for it, it can only go at the end.
        None if places == 0 && !is_secret(spare) => {
            let words = written.strip_suffix('"')?.trim_end_matches(['.', ' ']);
            // An open bracket or quote shows that more is missing.
            if words.contains('\\') || words.ends_with(['"', '\'', '(', '[', '{', '<']) {
                return Some(finding);
            }
            format!("{words}{} {{}}\"", if words.ends_with(char::is_alphanumeric) { ":" } else { "" })
        }
        None => return Some(finding),
    };
    let fits =
        repaired.matches("{}").count() == wanted && !repaired.contains('%') && !repaired.contains("\\{");
    Some(if fits { finding.with_fix(message.range(), repaired) } else { finding })
}

/// Such a value is better left out of the call than put into the log.
fn is_secret(value: Node<'_>) -> bool {
    let code = value.text().to_lowercase();
    ["passw", "pwd", "secret", "token", "credential", "key", "authorization", "cookie"]
        .iter()
        .any(|word| code.contains(word))
}

/// The text of a message, with a mark for each value that is joined into it.
fn known_text<'t>(unit: &Unit<'t>, message: Node<'t>) -> Option<String> {
    let parts = terms(message);
    // A method that wraps the logger joins its caller's message to a prefix.
    let is_wrapper = |method: Node<'t>| {
        method.name() == message.passed_to().map_or("", Node::name)
            || method.parameters().any(|each| each.kind() == Kind::Varargs)
    };
    let is_joined = parts.len() > 1
        && parts.iter().any(|part| part.kind() == Kind::String)
        && !message.member().is_some_and(is_wrapper);
    // These may bring placeholders of their own.
    let is_data = |part: Node<'t>| {
        is_joined
            && !part.is_constant()
            && !part.text().contains("{}")
            && !is_named(part, &["msg", "format", "template", "pattern", "prefix"])
            && (part.kind() != Kind::Name || !is_named(part, &["message"]))
    };
    parts
        .iter()
        .map(|part| string_value(unit, *part).or_else(|| is_data(*part).then(|| "?".to_owned())))
        .collect()
}

fn may_be_exception<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    let Some(given) = unit.type_of(value) else {
        return !matches!(value.name(), "getMessage" | "getName" | "getId" | "size");
    };
    given.is("java.lang.Object")
        || given.is("null")
        || unit.is_assignable(&given, &Type::named("java.lang.Throwable")) != Some(false)
}

fn takes_braces<'t>(unit: &Unit<'t>, call: Node<'t>, logger: Node<'t>, places: usize) -> bool {
    let Some(class) = unit.type_of(logger).map(|found| found.name) else { return false };
    // Shaded copies keep the end of the package's name.
    if class.ends_with("slf4j.Logger") || class.ends_with("logging.log4j.Logger") {
        return !call.source().contains("FormatterLogger");
    }
    // Another logger shows its style by a message with braces, if it has SLF4J's overloads as well.
    let takes_objects = || {
        unit.callee(call).is_some_and(|callee| {
            callee.parameter(0).is_some_and(|first| first.is("java.lang.String"))
                && callee.parameter(1).is_some_and(|second| second.is("java.lang.Object"))
        })
    };
    simple_name(&class).ends_with("Logger")
        && (places > 0 || call.source().contains("{}\", "))
        && takes_objects()
}
