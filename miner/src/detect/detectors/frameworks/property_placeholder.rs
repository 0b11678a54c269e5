//! The placeholder in Spring's `@Value` is malformed, or has the text `null` as its default.

use super::annotations::{annotated, element, literal};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Unit, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "property-placeholder",
    family: "other-pitfall",
    title: "`@Value` injects other text than is meant",
    why: "A property is written `${name}`, and one that may be absent `${name:#{null}}`.",
    example: [
        "@Value(\"${shop.owner:null}\")\nString owner;",
        "@Value(\"${shop.owner:#{null}}\")\nString owner;",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::Annotation],
    find,
};

fn find<'t>(_: &Unit<'t>, annotation: Node<'t>) -> Option<Finding> {
    let value = element(annotation, &["value"]).filter(|_| simple_name(annotation.name()) == "Value")?;
    let text = literal(value)?;
    let is_unclosed = text.starts_with("${") && !text.contains('}');
    let lacks_dollar =
        text.starts_with('{') && text.contains('.') && !text.contains(['$', '#', '"', '\'', ',']);
    if is_unclosed || lacks_dollar {
        let evidence = format!("Spring injects the text {} as it stands.", quote(text));
        return Some(Finding::new(value, "This is not a placeholder".to_owned(), evidence));
    }
    // Code that compares with that text knows what it gets.
    if !text.starts_with("${") || !text.ends_with(":null}") || annotation.source().contains("\"null\"") {
        return None;
    }
    let evidence =
        "Without the property, the value is a string of four letters, which passes every test for null.";
    let finding = Finding::new(value, "The default is the text \"null\"".to_owned(), evidence.to_owned());
    // The fields of one class share the mistake.
    Some(Finding { cause: Some(annotated(annotation)?.parent()?.range().start), ..finding })
}
