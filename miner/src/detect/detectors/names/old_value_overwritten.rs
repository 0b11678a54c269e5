//! `this.state = state; if (this.state != state) …`: the old value is wanted just after it was replaced.

use super::shapes::later;
use super::spelling::accessed_name;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, is_logging};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "old-value-overwritten",
    family: "wrong-name",
    title: "The old value is read after it was replaced",
    why: "Keep the old value in a variable, or assign the new one afterwards.",
    example: [
        "String state;\n\nvoid enter(Logger log, String next) {\n    state = next;\n    log.info(\"From {} to {}\", state, next);\n}",
        "String state;\n\nvoid enter(Logger log, String next) {\n    log.info(\"From {} to {}\", state, next);\n    state = next;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.9,
    suppressed_by: &[],
    looks_at: &[Kind::Assignment],
    find,
};

/// How many statements ahead the old value is looked for.
const MAX_DISTANCE: usize = 3;

fn find<'t>(unit: &Unit<'t>, assignment: Node<'t>) -> Option<Finding> {
    let (target, value) = (assignment.child(Role::Left)?, assignment.child(Role::Right)?);
    let statement = assignment.parent().filter(|statement| statement.parent_kind() == Kind::Block)?;
    if assignment.operator() != "="
        || value.kind() != Kind::Name
        || value.is_constant()
        || target.hash() == value.hash()
    {
        return None;
    }
    let name = accessed_name(target)?;
    for next in later(statement).take(MAX_DISTANCE) {
        let code = match next.kind() {
            Kind::If => next.child(Role::Condition)?,
            Kind::ExpressionStatement | Kind::Local | Kind::Return => next,
            _ => return None,
        };
        // Either may change again, here or in a method of this class.
        let changes = |node: Node<'t>| {
            node.is_written() && (accessed_name(node) == Some(name) || node.hash() == value.hash())
                || node.kind() == Kind::Lambda
                || node.kind() == Kind::ClassBody
        };
        if code.descendants().any(changes) {
            return None;
        }
        let beside = |old: Node<'t>| {
            let outer = old.passed_to().or(old.parent())?;
            let contrasts = matches!(outer.operator(), "==" | "!=" | "<" | ">" | "-")
                || matches!(outer.name(), "equals" | "firePropertyChange")
                || is_logging(outer) && tells_of_change(outer);
            outer
                .parts()
                .chain(outer.arguments())
                .find(|new| contrasts && new.hash() == value.hash() && new.is_expression())
        };
        let is_target = |node: &Node<'t>| {
            node.is_expression() && accessed_name(*node) == Some(name) && unit.is_same_slot(*node, target)
        };
        if let Some(old) = code.descendants().filter(is_target).find(|old| beside(*old).is_some()) {
            return Some(Finding::new(
                old,
                format!("{} already equals `{}` here", quote(old.text()), value.text()),
                format!("Line {} has assigned the one to the other.", unit.line(assignment)),
            ));
        }
        if next.descendants().any(|node| changes(node) || node.kind() == Kind::Call && !is_logging(node)) {
            return None;
        }
    }
    None
}

/// Any other message may just print one value twice.
fn tells_of_change(log: Node<'_>) -> bool {
    let text = log.text().to_ascii_lowercase();
    ["} to ", "->", "=>", "old", "previous"].iter().any(|words| text.contains(words))
}
