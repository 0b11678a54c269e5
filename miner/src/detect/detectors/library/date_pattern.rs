//! A date pattern has a letter in the wrong case, which stands for another field.

use super::constants::string_value;
use super::operands::argument;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "date-pattern",
    family: "format",
    title: "A date pattern names the wrong field",
    why: "The case of each letter matters in a date pattern, and the wrong field often looks right on \
          the day of the test.",
    example: [
        "String day(Date date) {\n    return new SimpleDateFormat(\"YYYY-MM-dd\").format(date);\n}",
        "String day(Date date) {\n    return new SimpleDateFormat(\"yyyy-MM-dd\").format(date);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.92,
    suppressed_by: &["MisusedWeekYear", "MisusedDayOfYear", "SuspiciousDateFormat"],
    looks_at: &[Kind::Call, Kind::New, Kind::Annotation],
    find,
};

fn find<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Finding> {
    let pattern = match simple_name(node.callee_name()) {
        "SimpleDateFormat" | "ofPattern" | "forPattern" | "appendPattern" | "applyPattern" => {
            argument(node, 0)?
        }
        "getInstance" if node.child(Role::Object)?.text() == "FastDateFormat" => argument(node, 0)?,
        "format" if node.child(Role::Object)?.text() == "DateFormatUtils" => argument(node, 1)?,
        "JsonFormat" | "DateTimeFormat" | "JSONField" => {
            node.descendants().find(|each| each.kind() == Kind::String)?
        }
        _ => return None,
    };
    let text = string_value(unit, pattern)?;
    // Text between apostrophes is printed as it stands.
    let letters = Vec::from_iter(text.split('\'').step_by(2).flat_map(str::bytes));
    let fields =
        Vec::from_iter(letters.chunk_by(|a, b| a == b).map(|run| run[0]).filter(u8::is_ascii_alphabetic));
    let has = |any: &str| any.bytes().any(|letter| fields.contains(&letter));
    let has_run = |run: &str| fields.windows(run.len()).any(|window| window == run.as_bytes());
    // In Joda-Time's `forPattern`, `Y` is the year of the era.
    let (wrong, meaning, right) = if has("Y") && has("Md") && !has("w") && node.name() != "forPattern" {
        ('Y', "the year of the week, which differs around New Year", 'y')
    } else if has("D") && has("M") && !has("d") {
        ('D', "the day of the year", 'd')
    } else if !has("M") && ["ymd", "dmy", "mdy"].into_iter().any(has_run) {
        ('m', "the minute, not the month", 'M')
    } else if has_run("HMs") || has_run("hMs") || fields.ends_with(b"HM") {
        ('M', "the month, not the minute", 'm')
    } else if has_run("HmS") && !has("s") {
        ('S', "the fraction of a second", 's')
    } else if has("h") && has("d") && !has("aBH") {
        ('h', "the hour from 1 to 12, and nothing tells morning from afternoon", 'H')
    } else {
        return None;
    };
    let title = format!("The date pattern has `{wrong}` where `{right}` is meant");
    let finding = Finding::new(pattern, title, format!("In {}, `{wrong}` is {meaning}.", quote(&text)));
    // The letter must stand for one field only, and in no quoted text. A twelve-hour clock may be meant.
    let is_certain = pattern.kind() == Kind::String
        && matches!(wrong, 'Y' | 'D')
        && !text.contains("DDD")
        && !text.split('\'').skip(1).step_by(2).any(|quoted| quoted.contains(wrong))
        && !(has("Y") && has("D"));
    Some(match is_certain {
        true => finding.with_fix(pattern.range(), pattern.text().replace(wrong, &right.to_string())),
        false => finding,
    })
}
