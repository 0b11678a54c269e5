//! A `java.time` value is asked for a field, unit or zone that its type does not have.

use super::constants::{origin, string_value};
use super::operands::argument;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "missing-time-field",
    family: "other-pitfall",
    title: "A date or time lacks the field that is asked of it",
    why: "It compiles, but throws `DateTimeException` every time. Convert the value first, with `atZone` \
          or `atStartOfDay`, or use a type that has the field.",
    example: [
        "Instant due(Instant sold) {\n    return sold.plus(1, java.time.temporal.ChronoUnit.MONTHS);\n}",
        "Instant due(Instant sold) {\n    return sold.atZone(ZoneOffset.UTC).plusMonths(1).toInstant();\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.95,
    suppressed_by: &[
        "TemporalAccessorGetChronoField",
        "FromTemporalAccessor",
        "DurationGetTemporalUnit",
        "InstantTemporalUnit",
    ],
    looks_at: &[Kind::Call],
    find,
};

const DATE: u8 = 1;
const TIME: u8 = 2;
const ZONE: u8 = 4;

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if !matches!(
        call.name(),
        "format" | "parse" | "plus" | "minus" | "truncatedTo" | "until" | "between" | "get" | "from"
    ) {
        return None;
    }
    let (receiver, first) = (call.child(Role::Object)?, argument(call, 0)?);
    let class = |value: Node<'t>| Some(unit.type_of(value)?.name.strip_prefix("java.time.")?.to_owned());
    let named = || Some(unit.class_of_qualifier(receiver)?.strip_prefix("java.time.")?.to_owned());
    let (own, asked, is_lacking) = match call.name() {
        "format" => {
            let (value, formatter) = if class(receiver)? == "format.DateTimeFormatter" {
                (first, receiver)
            } else {
                (receiver, first)
            };
            let own = class(value)?;
            let is_lacking = match origin(unit, formatter).name() {
                "ISO_INSTANT" => own.starts_with("Local"),
                _ => printed(unit, formatter)? & !parts(&own)? != 0,
            };
            (own, formatter, is_lacking)
        }
        "parse" => {
            let (own, formatter) = (named().filter(|own| own.starts_with("Local"))?, argument(call, 1)?);
            let is_lacking = origin(unit, formatter).name() == "ISO_INSTANT"
                || parts(&own)? & !printed(unit, formatter)? != 0;
            (own, formatter, is_lacking)
        }
        "from" => {
            let (wanted, own) = (named()?, class(first)?);
            let is_lacking = if wanted == "Instant" {
                own.starts_with("Local")
            } else {
                parts(&wanted)? & !parts(&own)? != 0
            };
            (own, receiver, is_lacking)
        }
        "between" if receiver.text() == "Duration" => {
            (class(first).filter(|own| own == "LocalDate")?, receiver, true)
        }
        name => {
            let (value, step) =
                if name == "between" { (first, receiver) } else { (receiver, call.arguments().last()?) };
            let word = step.text().rsplit_once("ChronoUnit.")?.1;
            let is_long = matches!(word, "WEEKS" | "MONTHS" | "YEARS");
            let own = class(value)?;
            let is_lacking = match own.as_str() {
                "Duration" if name == "get" => !matches!(word, "SECONDS" | "NANOS"),
                "LocalDate" => matches!(word, "HOURS" | "MINUTES" | "SECONDS" | "MILLIS"),
                "Instant" | "Duration" | "LocalTime" => is_long,
                _ => is_long && name == "truncatedTo" && own.ends_with("DateTime"),
            };
            (own, step, is_lacking)
        }
    };
    let evidence =
        format!("{} needs more than a value of type `{own}` has.", quote(origin(unit, asked).text()));
    let evidence = match call.name() {
        "parse" => format!("{} does not give all that a `{own}` needs.", quote(origin(unit, asked).text())),
        _ => evidence,
    };
    let title = format!("`{}` always throws for this `{own}`", call.name());
    let finding = is_lacking.then(|| Finding::new(call, title, evidence))?;
    // Of a larger unit, the author may want only the part that a clock would show.
    Some(match own == "Duration" && call.name() == "get" && asked.name() == "MILLIS" {
        true => finding.with_fix(call.range(), format!("{}.toMillis()", receiver.text())),
        false => finding,
    })
}

/// What a class of `java.time` holds.
fn parts(class: &str) -> Option<u8> {
    match class {
        "Instant" => Some(0),
        "LocalDate" => Some(DATE),
        "LocalTime" => Some(TIME),
        "LocalDateTime" => Some(DATE | TIME),
        "ZonedDateTime" | "OffsetDateTime" => Some(DATE | TIME | ZONE),
        _ => None,
    }
}

/// What a formatter prints. `None` if it has a zone of its own, or optional sections.
fn printed<'t>(unit: &Unit<'t>, formatter: Node<'t>) -> Option<u8> {
    let source = origin(unit, formatter);
    match source.name() {
        "ISO_LOCAL_DATE" | "ISO_DATE" | "BASIC_ISO_DATE" => Some(DATE),
        "ISO_LOCAL_TIME" | "ISO_TIME" => Some(TIME),
        "ISO_LOCAL_DATE_TIME" | "ISO_DATE_TIME" => Some(DATE | TIME),
        "ISO_OFFSET_DATE_TIME" | "ISO_ZONED_DATE_TIME" | "RFC_1123_DATE_TIME" => Some(DATE | TIME | ZONE),
        "ofPattern" => {
            let pattern = string_value(unit, argument(source, 0)?).filter(|text| !text.contains('['))?;
            let letters = String::from_iter(pattern.split('\'').step_by(2));
            let kinds = [("yuYMdDE", DATE), ("HhkKmsAN", TIME), ("XxZzVO", ZONE)].into_iter();
            Some(
                kinds
                    .filter(|(any, _)| any.chars().any(|each| letters.contains(each)))
                    .map(|(_, part)| part)
                    .sum(),
            )
        }
        _ => None,
    }
}
