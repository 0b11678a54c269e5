//! `log.info("user={}, order={}", order, user)`: the values stand under each other's labels.

use super::shapes::is_repeatable;
use super::spelling::{accessed_name, key_of};
use super::swapped_arguments::with_swap;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, is_logging};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "swapped-log-arguments",
    family: "wrong-name",
    title: "A message prints values under the wrong labels",
    why: "Whoever reads the message is misled.",
    example: [
        "void paid(Logger log, String user, String order) {\n    log.info(\"Paid: user={}, order={}\", order, user);\n}",
        "void paid(Logger log, String user, String order) {\n    log.info(\"Paid: user={}, order={}\", user, order);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.9,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

const MAX_VALUES: usize = 30;

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let is_format = matches!(call.name(), "format" | "printf");
    if !is_format && !is_logging(call) {
        return None;
    }
    let mut arguments = call.arguments().skip_while(|each| literal_text(*each).is_none());
    let (message, values) = (literal_text(arguments.next()?)?, Vec::from_iter(arguments));
    let message = if is_format { message.replace("%s", "{}").replace("%d", "{}") } else { message };
    let mut labels = Vec::from_iter(message.split("{}").map(label_of));
    labels.pop();
    // Where the counts differ, the mistake is a missing value. A log call may add its exception.
    if !(labels.len()..=labels.len() + usize::from(!is_format)).contains(&values.len())
        || values.len() > MAX_VALUES
    {
        return None;
    }
    let fits = |label: usize, value: usize| {
        let wanted = key_of(labels[label]);
        wanted.len() > 1 && accessed_name(values[value]).is_some_and(|name| key_of(name).ends_with(&wanted))
    };
    let is_astray =
        |at: usize| !fits(at, at) && !values[at].text().to_ascii_lowercase().contains(&key_of(labels[at]));
    let mut misplaced = (0..labels.len()).filter(|&label| is_astray(label)).filter_map(|label| {
        Some((label, (0..labels.len()).find(|&value| fits(label, value) && is_astray(value))?))
    });
    // One label alone may be a word of the sentence.
    let (label, value) = misplaced.next()?;
    misplaced.find(|(_, other)| *other != value)?;
    let finding = Finding::new(
        values[label],
        format!("{} is printed as `{}`", quote(values[label].text()), labels[label]),
        format!("{} belongs there, and is printed as `{}`.", quote(values[value].text()), labels[value]),
    );
    // A format's conversions may not suit the other value, and a last argument may be taken for the exception.
    let is_plain = |at: usize| {
        is_repeatable(values[at])
            && unit.type_of(values[at]).is_some()
            && !unit.is_a(values[at], "java.lang.Throwable")
    };
    let is_certain = !is_format && label < value && fits(value, label) && is_plain(label) && is_plain(value);
    Some(if is_certain { with_swap(finding, values[label], values[value]) } else { finding })
}

/// The text of a string literal, or of several that are joined.
fn literal_text(node: Node<'_>) -> Option<String> {
    let mut text = String::new();
    let mut pending = vec![node];
    while let Some(part) = pending.pop() {
        match part.kind() {
            Kind::String => text.push_str(part.text().trim_matches('"')),
            Kind::Binary => pending.extend([part.child(Role::Right)?, part.child(Role::Left)?]),
            _ => return None,
        }
    }
    Some(text)
}

/// The word just before a placeholder.
fn label_of(before: &str) -> &str {
    let before = before.trim_end_matches([' ', '=', ':', '[', '(', '\'', '<']);
    before.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default()
}
