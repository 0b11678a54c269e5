//! Finds a path that leaves a function without giving back what it took.

use super::{Step, body_around};
use crate::java::{Kind, Node, Role, Type, Unit, is_logging, starts_with_word};

/// Each costs a pass over the function.
const MAX_EXITS_TRIED: usize = 16;

/// Methods that run someone else's code, which may throw anything.
const CALLBACKS: [&str; 10] =
    ["run", "call", "invoke", "proceed", "apply", "accept", "doFilter", "execute", "handle", "process"];

/// Methods whose job is to throw on bad input.
const CHECKS: [&str; 5] = ["parse", "orElseThrow", "requireNonNull", "checkArgument", "checkState"];

/// The `return`, `throw` or failing call by which the function can end after `taken` with none of
/// `releases` done. `is_moot` accepts the outcomes of conditions under which nothing is held.
/// `taken` is the function's body for a duty that it has from its start.
pub(crate) fn skipping_exit<'t>(
    unit: &Unit<'t>,
    taken: Node<'t>,
    releases: &[Node<'t>],
    is_moot: impl Fn(Node<'t>, bool) -> bool,
) -> Option<Node<'t>> {
    skipping_exit_given(unit, taken, releases, &[], is_moot)
}

/// The same, where the calls in `failing` are taken to throw too.
pub(super) fn skipping_exit_given<'t>(
    unit: &Unit<'t>,
    taken: Node<'t>,
    releases: &[Node<'t>],
    failing: &[Node<'t>],
    is_moot: impl Fn(Node<'t>, bool) -> bool,
) -> Option<Node<'t>> {
    let function = unit.function(taken)?;
    let ends = Vec::from_iter(releases.iter().map(|release| releasing_statement(*release, taken)));
    let fails = |node: Node<'t>| {
        node != taken && !releases.contains(&node) && (failing.contains(&node) || can_fail(unit, node))
    };
    let stops = |step: Step<'t>| match step {
        Step::Begin(node) | Step::Done(node) => ends.contains(&node),
        // The graph lets any exception pass a narrow `catch`, so one that is caught is followed apart.
        Step::Throws(node) => !fails(node) || catching_clause(unit, node).is_some(),
        Step::Assume(condition, outcome) => is_moot(condition, outcome),
        _ => false,
    };
    let leaves = |step: &Step<'t>| matches!(step, Step::Exit | Step::Escape);
    let start = (body_around(taken) != Some(taken)).then_some(Step::Done(taken));
    let reached = function.reachable(start, stops);
    // An exit after the last release is the path on which the caller is meant to get it.
    let last = releases.iter().map(|release| release.index()).max()?;
    let mut exits = Vec::from_iter(reached.into_iter().filter_map(|step| match step {
        Step::Done(node) if node.kind() == Kind::Return => Some((node, step)),
        Step::Throws(node) if fails(node) => {
            Some((node, catching_clause(unit, node).map_or(step, Step::Begin)))
        }
        _ => None,
    }));
    exits.retain(|(node, _)| (taken.index()..last).contains(&node.index()));
    exits.sort_by_key(|(node, _)| (node.kind().is_invocation(), node.index()));
    let mut exits = exits.into_iter().take(MAX_EXITS_TRIED);
    exits.find(|(_, step)| function.reachable(Some(*step), stops).iter().any(leaves)).map(|(node, _)| node)
}

/// The `catch` that takes all that a call declares.
fn catching_clause<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Node<'t>> {
    // A `finally` runs before any `catch` further out, so the graph must lead the way from there.
    let mut is_past_finally = false;
    let attempts = surroundings(call).filter(|outer| outer.kind() == Kind::Try).take_while(|attempt| {
        !std::mem::replace(&mut is_past_finally, attempt.child_of_kind(Kind::Finally).is_some())
    });
    let parts = attempts.flat_map(|attempt| {
        let is_inside = attempt.child_of_kind(Kind::Catch).is_some_and(|first| call.index() < first.index());
        attempt.parts().filter(move |part| is_inside && part.kind() == Kind::Catch)
    });
    let mut clauses = parts.peekable();
    clauses.peek().filter(|_| call.kind().is_invocation())?;
    let declared = unit.callee(call).map(|callee| callee.throws).filter(|all| !all.is_empty())?;
    clauses.find(|clause| declared.iter().all(|thrown| is_caught_by(unit, *clause, thrown)))
}

pub(crate) fn is_caught_by<'t>(unit: &Unit<'t>, clause: Node<'t>, thrown: &Type) -> bool {
    let types =
        clause.child_of_kind(Kind::CatchParameter).and_then(|each| each.child_of_kind(Kind::CatchTypes));
    let mut caught = types.into_iter().flat_map(Node::parts);
    caught.any(|written| unit.is_assignable(thrown, &unit.written_type(written)) == Some(true))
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
pub(super) fn can_fail<'t>(unit: &Unit<'t>, node: Node<'t>) -> bool {
    // The encodings that code names are always there.
    let is_real = |thrown: &Type| !thrown.is("java.io.UnsupportedEncodingException");
    node.kind() == Kind::Throw
        || node.child(Role::Object).is_some() && starts_with_word(node.name(), &CALLBACKS)
        || starts_with_word(node.name(), &CHECKS)
        || node.kind().is_invocation()
            && unit.callee(node).is_some_and(|callee| callee.throws.iter().any(is_real))
        || node.kind() == Kind::Call && runs_fallible_code(unit, node)
}

/// Whether a call runs a method of the organization's that has a `throw`, or asks one of its interfaces
/// to do something, such as to save an order.
fn runs_fallible_code<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    let is_command =
        || !starts_with_word(call.name(), &["get", "is", "has", "set", "size"]) && !is_logging(call);
    unit.summary(call).is_some_and(|method| method.has_throw || !method.has_body && is_command())
}

/// Whether a release is only there for a failure, so that success is meant to keep what was taken.
pub(crate) fn is_on_failure(release: Node<'_>, taken: Node<'_>) -> bool {
    surroundings(release).any(|outer| outer.kind() == Kind::Catch && !outer.contains(taken))
}

/// The nodes around one, out to the body of its own method or lambda.
pub(crate) fn surroundings(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let body = body_around(node);
    node.ancestors().take_while(move |outer| body.is_some_and(|body| body.contains(*outer)))
}
