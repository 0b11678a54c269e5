//! `if (reader != null) writer.close();`: one value is tested for null, and its look-alike is used.

use super::shapes::{earlier, nearby, presence_test, sole_statement};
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
    looks_at: &[Kind::If, Kind::Ternary],
    find,
};

/// How much of the guarded code is read.
const MAX_NODES: usize = 300;

fn find<'t>(unit: &Unit<'t>, branch: Node<'t>) -> Option<Finding> {
    let condition = branch.child(Role::Condition)?.without_parentheses();
    let (tested, if_null) = presence_test(condition)?;
    let name = accessed_name(tested)?;
    let previous = earlier(unit, branch).next().filter(|previous| previous.kind() == Kind::Local);
    // The value that the line before has fetched is the one that wants a check.
    let is_fresh = |node: Node<'t>| {
        unit.variable(node).is_some_and(|variable| {
            Some(variable.declaration) == previous
                && variable
                    .initializer()
                    .is_some_and(|value| value.kind() == Kind::Call && !value.has_code(tested))
        })
    };
    let guarded = match (branch.kind(), if_null) {
        (Kind::Ternary, _) => branch.child(if if_null { Role::Else } else { Role::Then })?,
        _ if branch.child(Role::Else).is_some() => return None,
        (_, false) => sole_statement(branch.child(Role::Then)?)?,
        // After an early exit, only a plain `return` or a fresh value shows what the check was for.
        (_, true) => {
            branch
                .child(Role::Then)?
                .statements()
                .pop()
                .filter(|last| matches!(last.kind(), Kind::Throw | Kind::Return))?;
            branch.next_sibling().filter(|next| {
                previous.is_some()
                    || next.kind() == Kind::Return && next.parts().next().and_then(accessed_name).is_some()
            })?
        }
    };
    let is_tested_value = |node: &Node<'t>| node.is_expression() && accessed_name(*node) == Some(name);
    if guarded.descendants().take(MAX_NODES).any(|node| is_tested_value(&node)) {
        return None;
    }
    let member = branch.member()?;
    let around = || nearby(unit, branch, member);
    let is_copied = around().any(|other| other.index() < branch.index() && other.hash() == condition.hash());
    // The check has a purpose if anything after it uses the value, other than the same check again.
    let is_used_later = around().filter(is_tested_value).any(|node| {
        node.index() >= condition.indices().end && node.parent().map(Node::hash) != Some(condition.hash())
    });
    // A local may well be there only to be tested, as the result of `putIfAbsent` is.
    let is_only_tested =
        unit.variable_of(tested).is_none_or(|variable| variable.declaration.kind() != Kind::Local)
            && around().filter(is_tested_value).count() == 1;
    let is_getter = tested.kind() == Kind::Call;
    let used = guarded.descendants().take(MAX_NODES).filter(|node| node.is_expression()).find(|&node| {
        let is_exposed = node.is_dereferenced()
            || node.parent_kind() == Kind::Return
            || (is_copied || is_getter) && node.passed_to().is_some();
        let is_of_same_class =
            || unit.type_of(tested).zip(unit.type_of(node)).is_some_and(|(a, b)| a.name == b.name);
        let is_for_fresh =
            node.is_dereferenced() && (is_copied || !if_null) && is_fresh(node) && is_of_same_class()
                // `node.parent() != null` is a question about `node` itself.
                && !tested.has_code(node);
        is_for_fresh
            || is_exposed
                && !is_used_later
                && (is_copied || is_only_tested)
                && (!if_null || branch.kind() == Kind::Ternary || node.parent_kind() == Kind::Return)
                && (!is_getter || is_of_same_class())
                && is_peer(unit, tested, node, is_copied)
    })?;
    // One that is tested or assigned here as well has been thought of.
    let is_handled = |node: Node<'t>| {
        null_test(node).is_some_and(|other| other.subject.hash() == used.hash())
            || !is_copied && node.is_written() && node.hash() == used.hash()
    };
    if around().any(is_handled) || unit.variable(used).is_some_and(|own| branch.contains(own.name)) {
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
    let finding = Finding::new(
        condition,
        format!("{tested_text} is checked, but {used_text} is used"),
        format!("Line {} uses {used_text} unchecked, and does not use {tested_text}.", unit.line(used)),
    );
    // A copied test between the fetching of a value and its use can only have been meant for that value.
    let is_certain = is_copied && !if_null && is_fresh(used) && condition.kind() == Kind::Binary;
    Some(if is_certain { finding.with_fix(tested.range(), used.text().to_owned()) } else { finding })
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
