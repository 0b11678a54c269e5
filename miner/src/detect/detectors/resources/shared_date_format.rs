//! A `SimpleDateFormat` or `Calendar` that all threads share, and that is used with no lock.

use super::locks::shared_field;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "shared-date-format",
    family: "concurrency",
    title: "A static date format or calendar is shared between threads",
    why: "It keeps its working state in fields, so calls at the same time give wrong dates or throw. Use `java.time`, or make one for each call.",
    example: [
        "static final DateFormat DAY = DateFormat.getDateInstance();\n\nString day(Date date) {\n    return DAY.format(date);\n}",
        "String day(Date date) {\n    return DateFormat.getDateInstance().format(date);\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &["DateFormatConstant", "UnsynchronizedStaticFormatter"],
    looks_at: &[Kind::Call],
    find,
};

/// Each of these writes to the object.
const CHANGING: [&str; 7] = ["format", "parse", "setTime", "setTimeInMillis", "set", "add", "applyPattern"];

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let object = call.child(Role::Object).filter(|_| CHANGING.contains(&call.name()))?;
    let (field, sharing) = shared_field(unit, call)?;
    // A subclass may have made itself safe.
    let is_subclass = field.initializer().is_some_and(|value| {
        value.kind() == Kind::New && !matches!(value.callee_name(), "SimpleDateFormat" | "GregorianCalendar")
    });
    let held = unit.type_of(object)?;
    let is_unsafe = [
        "java.text.DateFormat",
        "java.text.SimpleDateFormat",
        "java.util.Calendar",
        "java.util.GregorianCalendar",
    ]
    .iter()
    .any(|class| held.is(class));
    if !is_unsafe || is_subclass {
        return None;
    }
    let evidence = format!(
        "It is a `{}` in {sharing}, declared on line {}, and `{}` is called here with no lock.",
        simple_name(&held.name),
        unit.line(field.name),
        call.name()
    );
    let finding = Finding::new(object, format!("`{}` is shared by all threads", field.name.text()), evidence);
    Some(Finding { cause: Some(field.name.range().start), ..finding })
}
