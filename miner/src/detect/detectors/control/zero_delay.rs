//! A pause whose length is a local variable that starts as zero and is never assigned.

use super::statements::local_named;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "zero-delay",
    family: "lost-value",
    title: "A pause is always zero",
    why: "The code does not wait at all. The variable was probably meant to be given a value.",
    example: [
        "void pause(long interval) throws InterruptedException {\n    long delay = 0;\n    Thread.sleep(delay);\n}",
        "void pause(long interval) throws InterruptedException {\n    long delay = interval;\n    Thread.sleep(delay);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.9,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let length =
        call.arguments().next().filter(|_| call.name().starts_with("sleep") || call.name() == "parkNanos")?;
    let variable = local_named(unit, length)?;
    let is_zero = variable.initializer()?.text().trim_end_matches(['l', 'L']) == "0";
    (is_zero && !unit.uses(variable).iter().any(|each| each.is_written())).then(|| {
        let evidence = format!("Nothing assigns it before line {} pauses for that long.", unit.line(call));
        Finding::new(variable.name, format!("{} stays zero", quote(length.text())), evidence)
    })
}
