//! Finds a path that leaves a function without giving back what it took.

use super::calls::surroundings;
use crate::detect::quote;
use crate::java::flow::Step;
use crate::java::{Kind, Node, Role, Unit, is_logging, starts_with_word};

/// Each costs a pass over the function.
const MAX_EXITS_TRIED: usize = 16;

/// Methods that run someone else's code, which may throw anything.
const CALLBACKS: [&str; 10] =
    ["run", "call", "invoke", "proceed", "apply", "accept", "doFilter", "execute", "handle", "process"];

/// Methods whose job is to throw on bad input.
const CHECKS: [&str; 5] = ["parse", "orElseThrow", "requireNonNull", "checkArgument", "checkState"];

/// The `return`, `throw` or failing call by which the function can end after `taken` with none of
/// `releases` done. `is_moot` accepts the outcomes of conditions under which nothing is held.
pub(super) fn skipping_exit<'t>(
    unit: &Unit<'t>,
    taken: Node<'t>,
    releases: &[Node<'t>],
    is_moot: impl Fn(Node<'t>, bool) -> bool,
) -> Option<Node<'t>> {
    let function = unit.function(taken)?;
    let ends = Vec::from_iter(releases.iter().map(|release| releasing_statement(*release, taken)));
    let stops = |step: Step<'t>| match step {
        Step::Begin(node) | Step::Done(node) => ends.contains(&node),
        Step::Throws(node) => node == taken || releases.contains(&node) || !can_fail(unit, node),
        Step::Assume(condition, outcome) => is_moot(condition, outcome),
        _ => false,
    };
    let leaves = |step: &Step<'t>| matches!(step, Step::Exit | Step::Escape);
    let reached = function.reachable(Some(Step::Done(taken)), stops);
    reached.iter().find(|step| leaves(step))?;
    // An exit after the last release is the path on which the caller is meant to get it.
    let last = releases.iter().map(|release| release.index()).max()?;
    let mut exits = Vec::from_iter(reached.into_iter().filter_map(|step| match step {
        Step::Done(node) if node.kind() == Kind::Return => Some((node, step)),
        Step::Throws(node) if !stops(step) => Some((node, step)),
        _ => None,
    }));
    exits.retain(|(node, _)| (taken.index()..last).contains(&node.index()));
    exits.sort_by_key(|(node, _)| (node.kind().is_invocation(), node.index()));
    let mut exits = exits.into_iter().take(MAX_EXITS_TRIED);
    exits.find(|(_, step)| function.reachable(Some(*step), stops).iter().any(leaves)).map(|(node, _)| node)
}

/// A `finally`, or an `if` that does not jump, is trusted to release whenever that is needed.
fn releasing_statement<'t>(release: Node<'t>, taken: Node<'t>) -> Node<'t> {
    let jumps = |code: Node<'t>| {
        code.descendants().any(|inner| matches!(inner.kind(), Kind::Return | Kind::Throw | Kind::Jump))
    };
    let is_trusted = |outer: &Node<'t>| match outer.kind() {
        Kind::Block => outer.parent_kind() == Kind::Finally,
        Kind::If => !jumps(*outer),
        // Code that runs later is handed the duty.
        Kind::Lambda | Kind::ClassBody => true,
        _ => false,
    };
    release
        .ancestors()
        .take_while(|outer| !outer.contains(taken))
        .filter(is_trusted)
        .last()
        .unwrap_or(release)
}

/// Nearly any call can throw in theory. These are the ones that do in practice.
fn can_fail<'t>(unit: &Unit<'t>, node: Node<'t>) -> bool {
    node.kind() == Kind::Throw
        || node.child(Role::Object).is_some() && starts_with_word(node.name(), &CALLBACKS)
        || starts_with_word(node.name(), &CHECKS)
        || node.kind().is_invocation() && unit.callee(node).is_some_and(|callee| !callee.throws.is_empty())
        || node.kind() == Kind::Call && (runs_own_throw(node) || runs_unknown_code(unit, node))
}

/// Whether a call is to a method of the same class that has a `throw`.
fn runs_own_throw(call: Node<'_>) -> bool {
    let is_own = call.child(Role::Object).is_none_or(|object| object.kind() == Kind::This);
    let members = call.enclosing(&[Kind::ClassBody]).filter(|_| is_own).into_iter().flat_map(Node::parts);
    members
        .filter(|member| member.kind() == Kind::Method && member.name() == call.name())
        .any(|method| method.descendants().any(|node| node.kind() == Kind::Throw))
}

/// Whether a call asks an interface of the organization's to do something, such as to save an order.
fn runs_unknown_code<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    !starts_with_word(call.name(), &["get", "is", "has", "set", "size"])
        && !is_logging(call)
        && unit.summary(call).is_some_and(|method| !method.has_body)
}

/// Whether a release is only there for a failure, so that success is meant to keep what was taken.
pub(super) fn is_on_failure(release: Node<'_>, taken: Node<'_>) -> bool {
    surroundings(release).any(|outer| outer.kind() == Kind::Catch && !outer.contains(taken))
}

/// A sentence on how an exit skips a release.
pub(super) fn describe_skip<'t>(unit: &Unit<'t>, exit: Node<'t>, release: Node<'t>) -> String {
    let (line, skipped) =
        (unit.line(exit), format!("{} on line {}", quote(release.text()), unit.line(release)));
    match exit.kind() {
        Kind::Return => format!("The `return` on line {line} leaves before {skipped}."),
        Kind::Throw => format!("The `throw` on line {line} leaves before {skipped}."),
        _ => format!("If `{}` throws on line {line}, {skipped} is skipped.", exit.callee_name()),
    }
}
