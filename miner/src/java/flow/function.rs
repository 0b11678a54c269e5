//! The questions that detectors ask about the paths through one function.

use std::cell::OnceCell;
use std::rc::Rc;

use super::graph::{ENTRY, EXIT, Graph, Step};
use super::lists::Lists;
use super::solver::solve;
use super::values::{State, Value, Values};
use crate::java::{Kind, Node, Role, Unit};

/// A method, constructor, initializer or lambda.
pub(crate) struct Function<'t> {
    graph: Graph<'t>,
    body: Node<'t>,
    /// For each node of the body, the reachable steps in which it is done.
    done: Lists,
    values: OnceCell<Option<Vec<Option<State<'t>>>>>,
}

/// The body of the function in which a node runs. A field's initializer is one too.
pub(crate) fn body_around(node: Node<'_>) -> Option<Node<'_>> {
    std::iter::once(node).chain(node.ancestors()).find(|outer| match outer.parent_kind() {
        Kind::Method | Kind::Constructor | Kind::Lambda => outer.role() == Role::Body,
        Kind::ClassBody | Kind::EnumMembers => true,
        _ => false,
    })
}

impl<'t> Unit<'t> {
    /// The function in which a node runs. `None` if that is too large to follow.
    pub fn function(&self, at: Node<'t>) -> Option<Rc<Function<'t>>> {
        let body = body_around(at)?;
        self.functions
            .borrow_mut()
            .entry(body.index())
            .or_insert_with(|| Function::of(body).map(Rc::new))
            .clone()
    }

    /// What is known of an expression just as it is evaluated. `None` if no execution gets there, or
    /// if the function is too large to follow.
    pub fn value(&self, expression: Node<'t>) -> Option<Value<'t>> {
        let function = self.function(expression)?;
        let values = function.states_at(self, expression)?.map(|state| Values(self).value(state, expression));
        values.reduce(|a, b| a.join(Some(&b)))
    }

    /// What a simple condition always comes to, given the nulls and literals that its variables hold.
    pub fn outcome(&self, condition: Node<'t>) -> Option<bool> {
        let function = self.function(condition)?;
        let outcomes =
            function.states_at(self, condition)?.map(|state| Values(self).outcome(state, condition));
        outcomes.reduce(|a, b| a.filter(|_| a == b))?
    }

    /// Whether two expressions name the same variable, field or getter, with or without `this.`.
    pub fn is_same_slot(&self, a: Node<'t>, b: Node<'t>) -> bool {
        Values(self).slot(a).is_some_and(|slot| Some(slot) == Values(self).slot(b))
    }
}

impl<'t> Function<'t> {
    fn of(body: Node<'t>) -> Option<Self> {
        let graph = Graph::of(body)?;
        let mut done = Vec::with_capacity(graph.by_order.len());
        for &step in &graph.by_order {
            if let Step::Done(node) = graph.steps[step] {
                done.push(((node.index() - body.index()) as usize, step));
            }
        }
        Some(Self { graph, body, done: Lists::of(body.indices().len(), &done), values: OnceCell::new() })
    }

    fn steps_of(&self, node: Node<'t>) -> &[usize] {
        if self.body.contains(node) { &self.done[(node.index() - self.body.index()) as usize] } else { &[] }
    }

    fn states_at(&self, unit: &Unit<'t>, node: Node<'t>) -> Option<impl Iterator<Item = &State<'t>>> {
        let states =
            self.values.get_or_init(|| solve(&self.graph, &Values(unit), [(ENTRY, State::default())]));
        let states = states.as_ref()?;
        Some(self.steps_of(node).iter().filter_map(|step| states[*step].as_ref()))
    }

    /// Whether some path reaches a `return` or the function's end.
    pub fn can_return(&self) -> bool {
        !self.graph.predecessors[EXIT].is_empty()
    }

    /// Whether some path evaluates an expression, or runs a statement to its end without jumping out.
    /// A `return`, `throw`, `break` or `continue` counts as completed when it is reached.
    pub fn completes(&self, node: Node<'t>) -> bool {
        !self.steps_of(node).is_empty()
    }

    /// The steps that can follow `after` (or the function's start) on some path, loops aside in the
    /// order in which they run. A step that `stops` accepts is listed, and ends its path.
    ///
    /// This answers questions of liveness ("is it read before it is written again?") and of
    /// obligation ("can `Exit` or `Escape` be reached without the release?").
    pub fn reachable(&self, after: Option<Step<'t>>, stops: impl Fn(Step<'t>) -> bool) -> Vec<Step<'t>> {
        let Graph { steps, successors, by_order, .. } = &self.graph;
        let starts = match after {
            None => &[ENTRY],
            Some(Step::Done(node)) => self.steps_of(node),
            Some(other) => &Vec::from_iter(by_order.iter().copied().filter(|step| steps[*step] == other)),
        };
        let mut pending = Vec::from_iter(starts.iter().flat_map(|step| &successors[*step]).copied());
        let (mut is_reached, mut count) = (vec![false; steps.len()], 0);
        while let Some(step) = pending.pop() {
            if !std::mem::replace(&mut is_reached[step], true) {
                count += 1;
                if !stops(steps[step]) {
                    successors[step].iter().for_each(|next| pending.push(*next));
                }
            }
        }
        let mut reached = Vec::with_capacity(count);
        reached.extend(by_order.iter().filter(|step| is_reached[**step]).map(|step| steps[*step]));
        reached
    }
}
