//! Carries facts forward through a graph until they stop changing.

use std::collections::BTreeSet;

use super::graph::{Graph, Step};

/// Real code settles within a few rounds of its deepest loop.
const MAX_VISITS_PER_STEP: usize = 40;

pub(super) trait Analysis<'t> {
    type State: Clone + PartialEq;

    /// What holds after a step. `None` if no execution gets past it.
    fn transfer(&self, step: Step<'t>, before: &Self::State) -> Option<Self::State>;

    /// What holds where two paths meet.
    fn join(&self, a: &Self::State, b: &Self::State) -> Self::State;
}

/// The state before each step, which is `None` where no execution arrives. `starts` are steps with
/// the state before them. The result is `None` if the states do not settle.
pub(super) fn solve<'t, A: Analysis<'t>>(
    graph: &Graph<'t>,
    analysis: &A,
    starts: impl IntoIterator<Item = (usize, A::State)>,
) -> Option<Vec<Option<A::State>>> {
    let (mut states, mut pending) = (vec![None; graph.steps.len()], BTreeSet::new());
    // What each step last passed on. A join is worked out afresh from those, so that what an early
    // round believed of a branch does not outlive that round.
    let mut passed: Vec<Option<A::State>> = vec![None; graph.steps.len()];
    let mut seeds: Vec<Option<A::State>> = vec![None; graph.steps.len()];
    for (step, state) in starts {
        seeds[step] = Some(state);
        pending.insert(graph.order[step]);
    }
    for _ in 0..graph.steps.len() * MAX_VISITS_PER_STEP {
        let Some(step) = pending.pop_first().map(|position| graph.by_order[position]) else {
            return Some(states);
        };
        let arriving = graph.predecessors[step].iter().map(|from| &passed[*from]).chain([&seeds[step]]);
        states[step] = arriving.flatten().cloned().reduce(|a, b| analysis.join(&a, &b));
        let after = states[step].as_ref().and_then(|before| analysis.transfer(graph.steps[step], before));
        if after != passed[step] {
            passed[step] = after;
            pending.extend(graph.successors[step].iter().map(|next| graph.order[*next]));
        }
    }
    None
}
