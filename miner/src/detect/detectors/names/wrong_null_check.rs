//! `if (reader != null) writer.close();`: one value is tested for null, and its look-alike is used.

use super::shapes::{nearby, sole_statement};
use super::spelling::{accessed_name, is_look_alike};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, Variable, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "wrong-null-check",
    family: "wrong-name",
    title: "A null check tests another value than the one that is used",
    why: "The value that is used is not protected, and the code is skipped for the wrong reason.",
    example: [
        "void clear(List<String> newOrders, List<String> oldOrders) {\n    if (newOrders != null) {\n        oldOrders.clear();\n    }\n}",
        "void clear(List<String> newOrders, List<String> oldOrders) {\n    if (oldOrders != null) {\n        oldOrders.clear();\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.75,
    suppressed_by: &[],
    looks_at: &[Kind::If],
    find,
};

fn find<'t>(unit: &Unit<'t>, branch: Node<'t>) -> Option<Finding> {
    let condition = branch.child(Role::Condition)?.without_parentheses();
    let test = null_test(condition)
        .filter(|_| condition.kind() != Kind::InstanceOf && branch.child(Role::Else).is_none())?;
    let (tested, name) = (test.subject, accessed_name(test.subject)?);
    let only = sole_statement(branch.child(Role::Then)?)?;
    let guarded = match test.if_null {
        false => only,
        // After an early exit, only a plain `return` shows what the check was for.
        true if matches!(only.kind(), Kind::Throw | Kind::Return) => {
            branch.next_sibling().filter(|next| {
                next.kind() == Kind::Return && next.parts().next().and_then(accessed_name).is_some()
            })?
        }
        true => return None,
    };
    let member = branch.member()?;
    let around = || nearby(unit, branch, member);
    let is_tested_value = |node: &Node<'t>| node.is_expression() && accessed_name(*node) == Some(name);
    // The check has a purpose if anything after it uses the value.
    if around().filter(is_tested_value).any(|node| node.index() >= condition.indices().end) {
        return None;
    }
    let is_copied = around().any(|other| other.index() < branch.index() && other.hash() == condition.hash());
    // A local or a getter may well be there only to be tested, as the result of `putIfAbsent` is.
    let is_only_tested =
        unit.variable_of(tested).is_some_and(|variable| variable.declaration.kind() != Kind::Local)
            && around().filter(is_tested_value).count() == 1;
    if !is_copied && !is_only_tested {
        return None;
    }
    let used = guarded.descendants().filter(|node| node.is_expression()).find(|&node| {
        let is_exposed = node.is_dereferenced()
            || node.parent_kind() == Kind::Return
            || is_copied && node.passed_to().is_some();
        is_exposed && is_peer(unit, tested, node, is_copied)
    })?;
    // One that is tested or assigned here as well has been thought of.
    let is_handled = |node: Node<'t>| {
        null_test(node).is_some_and(|other| other.subject.hash() == used.hash())
            || !is_copied && node.is_written() && node.hash() == used.hash()
    };
    if around().any(is_handled) {
        return None;
    }
    // The same test that guarded the same value before is a rule of this method.
    let guards_it_too = |other: Node<'t>| {
        other != branch
            && other.kind() == Kind::If
            && other.child(Role::Condition).map(Node::hash) == branch.child(Role::Condition).map(Node::hash)
            && other.has_code(used)
    };
    if around().any(guards_it_too) {
        return None;
    }
    let (tested_text, used_text) = (quote(tested.text()), quote(used.text()));
    Some(Finding::new(
        condition,
        format!("{tested_text} is checked, but {used_text} is used"),
        format!(
            "Line {} uses {used_text} unchecked, and nothing after the check uses {tested_text}.",
            unit.line(used)
        ),
    ))
}

/// Whether two values are declared alike, so that one could be written for the other.
fn is_peer<'t>(unit: &Unit<'t>, tested: Node<'t>, used: Node<'t>, is_copied: bool) -> bool {
    let (Some(a), Some(b)) = (accessed_name(tested), accessed_name(used)) else { return false };
    let is_alike = match (unit.variable_of(tested), unit.variable_of(used)) {
        (Some(a), Some(b)) => a.declaration.kind() == b.declaration.kind(),
        (None, None) => tested
            .child(Role::Object)
            .zip(used.child(Role::Object))
            .is_some_and(|(a, b)| a.hash() == b.hash()),
        _ => false,
    };
    let is_same_type = || unit.type_of(tested).is_some_and(|own| Some(own) == unit.type_of(used));
    is_alike && a != b && !used.is_constant() && (is_look_alike(a, b) || is_copied && is_same_type())
        // What is created in its declaration needs no check.
        && unit.variable_of(used).and_then(Variable::initializer).is_none_or(|value| value.kind() != Kind::New)
}
