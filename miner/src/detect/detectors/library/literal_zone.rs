//! A `SimpleDateFormat` writes or reads a literal `'Z'`, which says UTC, but works in the machine's zone.

use super::constants::string_value;
use super::operands::{argument, outermost};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "literal-zone",
    family: "format",
    title: "A date is marked `'Z'` but is not in UTC",
    why: "The time is off by the machine's offset from UTC. Call `setTimeZone` with UTC, or use the \
          pattern letter `X`.",
    example: [
        "String stamp(Date date) {\n    return new SimpleDateFormat(\"yyyy-MM-dd'T'HH:mm:ss'Z'\").format(date);\n}",
        "String stamp(Date date) {\n    return new SimpleDateFormat(\"yyyy-MM-dd'T'HH:mm:ssXXX\").format(date);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::New],
    find,
};

fn find<'t>(unit: &Unit<'t>, creation: Node<'t>) -> Option<Finding> {
    let pattern = argument(creation, 0).filter(|_| creation.callee_name() == "SimpleDateFormat")?;
    let text = string_value(unit, pattern).filter(|text| text.ends_with("'Z'") && text.contains("HH"))?;
    // The zone may be set anywhere in the file, or by a method that is given the format.
    let source = creation.source();
    if ["setTimeZone", "setCalendar", "TimeZone.setDefault"].iter().any(|call| source.contains(call))
        || outermost(creation).passed_to().is_some()
    {
        return None;
    }
    let evidence =
        format!("In {}, the `Z` is plain text, and nothing in this file sets the zone.", quote(&text));
    Some(Finding::new(pattern, "Local time is labelled as UTC".to_owned(), evidence))
}
