//! A message has placeholders that its method does not fill: those of another library, or ones that an
//! apostrophe has quoted.

use super::constants::string_value;
use super::operands::{argument, is_static_call};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "foreign-placeholder",
    family: "format",
    title: "A placeholder is never filled",
    why: "Each library has its own: `{}` in SLF4J, `%s` in Guava, `{0}` in `MessageFormat`, and none in \
          the JDK's exceptions.",
    example: [
        "String describe(String name) {\n    return MessageFormat.format(\"can't sell {0}\", name);\n}",
        "String describe(String name) {\n    return MessageFormat.format(\"cannot sell {0}\", name);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &["PreconditionsInvalidPlaceholder", "OrphanedFormatString"],
    looks_at: &[Kind::Call, Kind::New],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let checks = ["checkArgument", "checkState", "checkNotNull"];
    let is_guava = is_static_call(unit, call, "com.google.common.base.Preconditions", &checks);
    let is_message_format = is_static_call(unit, call, "java.text.MessageFormat", &["format"]);
    let is_exception = call.kind() == Kind::New
        && call.callee_name().ends_with("Exception")
        && unit.type_of(call).is_some_and(|class| class.name.starts_with("java."));
    let message =
        argument(call, usize::from(is_guava)).filter(|_| is_guava || is_message_format || is_exception)?;
    let text = string_value(unit, message)?;
    let count = call.arguments().count() - 1 - usize::from(is_guava);
    let report = |mark: &str, evidence: &str| {
        Some(Finding::new(message, format!("`{mark}` is not filled in here"), evidence.to_owned()))
    };
    if is_message_format {
        if text.split('\'').step_by(2).any(|open| open.contains("{}")) {
            return report(
                "{}",
                "`MessageFormat` wants a number between the braces, and throws without one.",
            );
        }
        // Between two apostrophes, braces may be meant as text.
        let unclosed = text.rsplit('\'').next().filter(|_| text.matches('\'').count() % 2 == 1)?;
        let mark =
            (0..count).map(|position| format!("{{{position}}}")).find(|mark| unclosed.contains(mark))?;
        return report(&mark, "A single apostrophe quotes all that follows it. Write it twice.");
    }
    let marks: &[&str] = if is_guava { &["{}", "%d"] } else { &["{}", "%s", "%d"] };
    // With nothing to fill in, braces may be what the message is about.
    let mark = marks
        .iter()
        .find(|mark| text.contains(**mark) && (count > 0 || **mark != "{}" || text.ends_with(": {}")))?;
    if is_exception {
        return report(mark, "The exception keeps its message as it stands.");
    }
    let finding = report(mark, "Guava fills only `%s`, and appends the other values in brackets.")?;
    let fixed = message.text().replace("{}", "%s").replace("%d", "%s");
    let fits = message.kind() == Kind::String && fixed.matches("%s").count() == count;
    Some(if fits { finding.with_fix(message.range(), fixed) } else { finding })
}
