//! An optional request parameter has a primitive type, which cannot say that it is absent.

use super::annotations::{any_of, element};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "optional-primitive",
    family: "other-pitfall",
    title: "An optional request parameter is a primitive",
    why: "Give it a `defaultValue`, or use the boxed type.",
    example: [
        "void list(@RequestParam(required = false) int page) {\n    show(page);\n}",
        "void list(@RequestParam(required = false) Integer page) {\n    show(page);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.9,
    suppressed_by: &[],
    looks_at: &[Kind::Parameter],
    find,
};

fn find<'t>(_: &Unit<'t>, parameter: Node<'t>) -> Option<Finding> {
    // Spring gives an absent `boolean` the value false.
    let written = parameter
        .child(Role::Type)
        .filter(|written| written.kind() == Kind::Primitive && written.text() != "boolean")?;
    let annotation = any_of(parameter, &["RequestParam", "RequestHeader", "CookieValue", "PathVariable"])?;
    if element(annotation, &["required"])?.text() != "false"
        || element(annotation, &["defaultValue"]).is_some()
    {
        return None;
    }
    let evidence = format!(
        "Spring cannot pass null as `{}`, so a request without it fails with status 500.",
        written.text()
    );
    Some(Finding::new(written, format!("`{}` cannot be left out", parameter.name()), evidence))
}
