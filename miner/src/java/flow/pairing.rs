//! Whether one call has another before it, or after it, on every path through its function.
//!
//! Nearly any call can throw in theory, and a rule that counted them all would ask for a `finally`
//! around a getter. So an exception is a path where the call fails in practice, or where the author
//! has written a `catch` for it.

use super::releases::can_fail;
use super::{Function, Step, bare, holder, is_caught_by, null_test, surroundings};
use crate::java::{Kind, Node, Role, Type, Unit, starts_with_word};
use crate::model::Order;

/// Each costs a pass over the function.
const MAX_PASSES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pairing<'t> {
    Met,
    /// No path gets to the call, or its function is too large to follow.
    Unknown,
    /// With the `return`, `throw` or failing call that leaves without the needed call, if one does.
    Skipped(Option<Node<'t>>),
}

/// Whether every path to `start`, or from it out of its function, runs one of `needed`.
pub(crate) fn pairing<'t>(
    unit: &Unit<'t>,
    start: Node<'t>,
    order: Order,
    needed: &[Node<'t>],
) -> Pairing<'t> {
    let arrival = match order {
        Order::Before if start.kind().is_statement() => Step::Begin(start),
        _ => Step::Done(start),
    };
    let Some(function) = unit.function(start) else { return Pairing::Unknown };
    let all = function.reachable(None, |_| false);
    if !all.contains(&arrival) {
        return Pairing::Unknown;
    }
    let mut paths = Paths { unit, function: &function, needed, ends: Vec::new() };
    paths.ends.extend(
        needed
            .iter()
            .flat_map(|call| paths.trusted_statement(*call, start))
            .map(Step::Begin)
            .collect::<Vec<_>>(),
    );
    paths.ends.extend(paths.ruled_out(start, arrival, &all));
    if order == Order::Before {
        return if paths.following(None).contains(&arrival) { Pairing::Skipped(None) } else { Pairing::Met };
    }
    let reached = paths.following(Some(arrival));
    if !leaves(&reached) {
        return Pairing::Met;
    }
    let mut exits = Vec::from_iter(reached.into_iter().filter_map(|step| match step {
        Step::Done(node) if node.kind() == Kind::Return => Some((node, step)),
        Step::Throws(node) if !paths.stops(step) => Some((node, step)),
        _ => None,
    }));
    exits.sort_by_key(|(node, _)| (node.kind().is_invocation(), node.index()));
    let mut exits = exits.into_iter().take(MAX_PASSES);
    Pairing::Skipped(exits.find(|(_, step)| leaves(&paths.following(Some(*step)))).map(|(node, _)| node))
}

impl<'t> Unit<'t> {
    /// Whether the function with this body always runs one of `needed` before it returns. One that
    /// tests something first is trusted to know when the call is needed.
    pub fn always_runs(&self, body: Node<'t>, needed: &[Node<'t>]) -> bool {
        let Some(function) = self.function(body).filter(|_| !needed.is_empty()) else { return false };
        let guards = needed.iter().flat_map(|call| surroundings(*call)).filter(|outer| {
            let mut tests = outer.child(Role::Condition).into_iter().flat_map(Node::descendants);
            outer.kind() == Kind::If && tests.any(|test| null_test(test).is_some())
        });
        let paths =
            Paths { unit: self, function: &function, needed, ends: guards.map(Step::Begin).collect() };
        !paths.following(None).contains(&Step::Exit)
    }
}

fn leaves(steps: &[Step<'_>]) -> bool {
    steps.iter().any(|step| matches!(step, Step::Exit | Step::Escape))
}

/// The paths that have not run a needed call yet.
struct Paths<'a, 't> {
    unit: &'a Unit<'t>,
    function: &'a Function<'t>,
    needed: &'a [Node<'t>],
    /// Steps that no such path takes, or that are as good as the call.
    ends: Vec<Step<'t>>,
}

impl<'t> Paths<'_, 't> {
    fn following(&self, start: Option<Step<'t>>) -> Vec<Step<'t>> {
        let (mut reached, mut starts) = (Vec::new(), vec![start]);
        for pass in 0..MAX_PASSES {
            let Some(&start) = starts.get(pass) else { break };
            for step in self.function.reachable(start, |step| self.stops(step)) {
                reached.push(step);
                // The graph lets any exception pass a narrow `catch`, so one that is caught is followed apart.
                let Step::Throws(node) = step else { continue };
                for clause in
                    handlers(node).filter(|clause| !self.is_needed(node) && self.may_reach(node, *clause))
                {
                    if !starts.contains(&Some(Step::Begin(clause))) {
                        starts.push(Some(Step::Begin(clause)));
                    }
                }
            }
        }
        reached
    }

    fn stops(&self, step: Step<'t>) -> bool {
        match step {
            Step::Done(node) => self.needed.contains(&node),
            Step::Throws(node) => self.is_needed(node) || !self.fails(node) || self.is_caught(node),
            _ => self.ends.contains(&step),
        }
    }

    fn is_needed(&self, node: Node<'t>) -> bool {
        self.needed.iter().any(|call| call.contains(node))
    }

    fn fails(&self, node: Node<'t>) -> bool {
        can_fail(self.unit, node) || self.unit.throws_in_file(node)
    }

    /// What a `throw` or a call throws. `None` if that is not known.
    fn thrown(&self, node: Node<'t>) -> Option<Vec<Type>> {
        match node.kind() {
            Kind::Throw => Some(vec![self.unit.type_of(node.parts().next()?)?]),
            _ => Some(self.unit.callee(node)?.throws),
        }
    }

    fn is_caught(&self, node: Node<'t>) -> bool {
        let thrown = self.thrown(node).filter(|all| !all.is_empty()).unwrap_or_else(|| vec![unchecked()]);
        thrown.iter().all(|each| handlers(node).any(|clause| is_caught_by(self.unit, clause, each)))
    }

    fn may_reach(&self, node: Node<'t>, clause: Node<'t>) -> bool {
        self.fails(node)
            || !starts_with_word(node.name(), &["get", "is", "set"])
                && (self.thrown(node).is_none() || is_caught_by(self.unit, clause, &unchecked()))
    }

    /// A statement that knows when its call is needed: `if (lock != null) lock.unlock();`,
    /// `if (lock.isHeld()) lock.unlock();`, or a loop over what the loop around `start` went over.
    fn trusted_statement(&self, call: Node<'t>, start: Node<'t>) -> Option<Node<'t>> {
        let is_subject = |value: Node<'t>| {
            start.has_code(value)
                || holder(self.unit, start).is_some_and(|held| held.name.hash() == value.hash())
        };
        let receiver =
            |call: Node<'t>| call.child(Role::Object).filter(|_| call.kind() == Kind::Call).map(Node::hash);
        let asks_subject = |test: Node<'t>| {
            null_test(test).is_some_and(|test| is_subject(bare(test.subject)))
                || test != call && receiver(test).is_some() && receiver(test) == receiver(call)
        };
        let source =
            |each: Node<'t>| each.child(Role::Value).filter(|_| each.kind() == Kind::ForEach).map(Node::hash);
        let is_trusted = |outer: &Node<'t>| match outer.kind() {
            Kind::If => {
                outer
                    .child(Role::Condition)
                    .is_some_and(|condition| condition.descendants().any(asks_subject))
                    && !outer
                        .descendants()
                        .any(|inner| matches!(inner.kind(), Kind::Return | Kind::Throw | Kind::Jump))
            }
            Kind::ForEach => surroundings(start).any(|first| source(first) == source(*outer)),
            _ => false,
        };
        surroundings(call).take_while(|outer| !outer.contains(start)).filter(is_trusted).last()
    }

    /// The outcomes of conditions that cannot go with `start`: the opposite of a test that led to it,
    /// its own failure, as of `tryLock()`, and a flag that is raised beside it being down.
    fn ruled_out(&self, start: Node<'t>, arrival: Step<'t>, all: &[Step<'t>]) -> Vec<Step<'t>> {
        let outcomes = Vec::from_iter(all.iter().filter_map(|step| match *step {
            Step::Assume(condition, outcome) => Some((condition, outcome)),
            _ => None,
        }));
        let changes = Vec::from_iter(all.iter().filter_map(|step| match *step {
            Step::Done(node) if matches!(node.kind(), Kind::Assignment | Kind::Update) => {
                Some((node, node.parts().next()?))
            }
            _ => None,
        }));
        let says_the_same = |a: Node<'t>, b: Node<'t>| {
            let between = a.index().min(b.index())..a.index().max(b.index());
            a != b
                && a.hash() == b.hash()
                && !changes
                    .iter()
                    .any(|(change, target)| between.contains(&change.index()) && a.has_code(*target))
        };
        let repeated = outcomes.iter().filter(|(test, _)| {
            test.index() < start.index() && outcomes.iter().any(|(other, _)| says_the_same(*test, *other))
        });
        let leading = Vec::from_iter(repeated.take(MAX_PASSES).filter(|(test, outcome)| {
            !self.function.reachable(None, |step| step == Step::Assume(*test, *outcome)).contains(&arrival)
        }));
        let block = surroundings(start).find(|outer| outer.kind() == Kind::Block);
        let is_raised = |flag: Node<'t>| {
            changes.iter().any(|(change, target)| {
                target.hash() == flag.hash()
                    && change.child(Role::Right).is_some_and(|value| value.text() == "true")
                    && change.parent().and_then(Node::parent) == block
            })
        };
        let result = holder(self.unit, start).map(|variable| variable.name.hash());
        let is_result = |value: Node<'t>| value == start || Some(value.hash()) == result;
        let is_moot = |(test, outcome): &&(Node<'t>, bool)| {
            leading.iter().any(|(known, went)| went != outcome && says_the_same(*known, *test))
                || !outcome && (is_result(*test) || is_raised(*test))
                || null_test(*test)
                    .is_some_and(|test| test.if_null == *outcome && is_result(bare(test.subject)))
        };
        outcomes.iter().filter(is_moot).map(|(test, outcome)| Step::Assume(*test, *outcome)).collect()
    }
}

fn unchecked() -> Type {
    Type::named("java.lang.RuntimeException")
}

/// The clauses of the nearest `try` that guards a node. A `finally` runs before any further out.
fn handlers(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let guards = move |attempt: Node<'_>| {
        attempt.child_of_kind(Kind::Catch).is_some_and(|first| node.index() < first.index())
    };
    let nearest = surroundings(node).find(|outer| {
        outer.kind() == Kind::Try && (guards(*outer) || outer.child_of_kind(Kind::Finally).is_some())
    });
    nearest
        .filter(|attempt| guards(*attempt))
        .into_iter()
        .flat_map(Node::parts)
        .filter(|part| part.kind() == Kind::Catch)
}
