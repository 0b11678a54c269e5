//! A loop that only reads and tests, and so leaves nothing behind.

use super::statements::{is_plain, is_query};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "idle-loop",
    family: "lost-value",
    title: "A loop has no effect",
    why: "A `return`, or the statement that does the work, is probably missing.",
    example: [
        "String first(List<String> names) {\n    for (String name : names) {\n        if (name.isEmpty()) {\n            continue;\n        }\n    }\n    return \"\";\n}",
        "String first(List<String> names) {\n    for (String name : names) {\n        if (name.isEmpty()) {\n            continue;\n        }\n        return name;\n    }\n    return \"\";\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &["StatementWithEmptyBody"],
    looks_at: &[Kind::For, Kind::ForEach],
    find,
};

fn is_idle(statement: Node<'_>) -> bool {
    match statement.kind() {
        Kind::Block | Kind::If => statement
            .parts()
            .all(|part| if part.role() == Role::Condition { is_plain(part) } else { is_idle(part) }),
        Kind::Local => is_plain(statement),
        Kind::Jump => statement.parts().next().is_none() && statement.keyword() != "yield",
        _ => false,
    }
}

fn find<'t>(_: &Unit<'t>, repeated: Node<'t>) -> Option<Finding> {
    let body = repeated.child(Role::Body).filter(|body| is_idle(*body))?;
    // A counter that is declared outside is the loop's result.
    let own = repeated.declared_name().or_else(|| repeated.child_of_kind(Kind::Local)?.declared_name())?;
    let changes_other = repeated
        .descendants()
        .any(|part| part.is_written() && part.is_expression() && part.hash() != own.hash());
    let is_header_busy = repeated.kind() == Kind::For
        && repeated.descendants().any(|part| part.kind() == Kind::Call && !is_query(part));
    // Without a test, it may be there to load or drain what it walks. A comment says what is to come.
    let has_test = body.descendants().any(|part| part.kind() == Kind::If);
    (has_test && !changes_other && !is_header_busy && !body.text().contains("TODO")).then(|| {
        let evidence = format!(
            "Its body tests {}, but assigns nothing, returns nothing and only calls getters.",
            quote(own.text())
        );
        Finding::new(own, "This loop has no effect".to_owned(), evidence)
    })
}
