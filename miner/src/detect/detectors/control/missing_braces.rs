//! A statement that is indented as part of an `if` or a loop that has no braces, and is not part of it.

use super::statements::{following, indentation};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "missing-braces",
    family: "missing-exit",
    title: "A statement is indented as if it were in the body above",
    why: "Braces are probably missing.",
    example: [
        "void close(boolean isOpen, Runnable flush, Runnable release) {\n    if (isOpen)\n        flush.run();\n        release.run();\n}",
        "void close(boolean isOpen, Runnable flush, Runnable release) {\n    if (isOpen) {\n        flush.run();\n        release.run();\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &["MisleadingIndentation", "SuspiciousIndentAfterControlStatement"],
    looks_at: &[Kind::If, Kind::While, Kind::For, Kind::ForEach],
    find,
};

fn find<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
    // After a jump, the next statement could not be meant for the same body.
    let body = statement.children().last().filter(|body| body.kind() == Kind::ExpressionStatement)?;
    let next = following(statement).next()?;
    let (outer, inner) = (indentation(statement)?, indentation(body)?);
    let is_misleading = inner.len() > outer.len() && inner.starts_with(outer) && indentation(next)? == inner;
    // Where all the rest is indented so, it is the `if` that is out of line.
    let returns_to_level = following(next).all(|later| indentation(later) != Some(inner))
        || following(next).any(|later| indentation(later) == Some(outer));
    let word = statement.keyword();
    (is_misleading && returns_to_level).then(|| {
        let evidence = format!(
            "The `{word}` on line {} has no braces, so it covers line {} alone.",
            unit.line(statement),
            unit.line(body)
        );
        Finding::new(
            next.leaves().next().unwrap_or(next),
            format!("This statement is not part of the `{word}` above"),
            evidence,
        )
    })
}
