//! `if (ready); { … }`: a semicolon is the whole body, and what looks like the body always runs.

use super::statements::{following, indentation};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "stray-semicolon",
    family: "missing-exit",
    title: "A semicolon is the whole body of an `if` or a loop",
    why: "The code after it runs once, whatever the condition.",
    example: [
        "void open(boolean isReady, Runnable door) {\n    if (isReady); {\n        door.run();\n    }\n}",
        "void open(boolean isReady, Runnable door) {\n    if (isReady) {\n        door.run();\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.95,
    suppressed_by: &["EmptyIf", "EmptyControlStatement", "StatementWithEmptyBody"],
    looks_at: &[Kind::If, Kind::While, Kind::For, Kind::ForEach],
    find,
};

fn find<'t>(_: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
    let semicolon = statement.children().last().filter(|last| last.text() == ";")?;
    let word = statement.keyword();
    if word == "do" || statement.children().any(|each| each.text() == "else") {
        return None;
    }
    let next = following(statement).next()?;
    let is_indented = indentation(next)
        .zip(indentation(statement))
        .is_some_and(|(inner, outer)| inner.len() > outer.len() && inner.starts_with(outer));
    // A loop may do all its work in its header.
    let has_body = next.kind() == Kind::Block || is_indented;
    if !has_body && word != "if" {
        return None;
    }
    let finding = Finding::new(
        semicolon,
        format!("The semicolon ends this `{word}`"),
        format!("What follows it is not part of the `{word}`."),
    );
    Some(if next.kind() == Kind::Block {
        finding.with_fix(semicolon.range(), String::new())
    } else {
        finding
    })
}
