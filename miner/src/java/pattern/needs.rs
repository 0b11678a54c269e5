//! Whether a match has the calls that its rule needs before it and after it.
//!
//! Correct code often leaves the needed call to a helper, or to the callers of a private method. Both
//! are followed a short way.

use std::rc::Rc;
use std::sync::Arc;

use super::matcher::{Match, match_need};
use super::{Pattern, hole_of};
use crate::java::flow::{Pairing, bare, body_around, pairing};
use crate::java::{self, Fragment, Kind, Node, Role, Unit};
use crate::model::Order;

/// Methods that are followed from the match, into helpers or out to callers.
const MAX_DEPTH: usize = 2;

/// Each is a file to read.
const MAX_HELPERS: usize = 24;

/// Methods that have run their lambda by the time they return.
const RUN_AT_ONCE: [&str; 2] = ["forEach", "ifPresent"];

/// The first need that is not known to be met, with what became of it.
pub(crate) fn unmet<'p, 't>(
    unit: &Unit<'t>,
    pattern: &'p Pattern,
    found: &Match<'t>,
) -> Option<(Order, &'p Fragment, Pairing<'t>)> {
    pattern.needs.iter().find_map(|(order, call)| {
        let holes = call.leaves().filter_map(hole_of);
        let values = holes.filter_map(|hole| Some((hole, vec![spelling(found.binding(hole)?)]))).collect();
        let start = *if *order == Order::Before { found.nodes.first() } else { found.nodes.last() }?;
        let outcome = Need { pattern, order: *order, call, values, depth: 0 }.at(unit, start);
        (outcome != Pairing::Met).then_some((*order, call, outcome))
    })
}

#[derive(Clone)]
struct Need<'p> {
    pattern: &'p Pattern,
    order: Order,
    call: &'p Fragment,
    /// For each hole that the defect has bound, the ways to write its value in the method at hand.
    values: Vec<(&'p str, Vec<String>)>,
    depth: usize,
}

impl Need<'_> {
    fn at<'t>(&self, unit: &Unit<'t>, start: Node<'t>) -> Pairing<'t> {
        let Some(body) = body_around(start) else { return Pairing::Unknown };
        let mut needed = self.calls_in(unit, body);
        let outcome = pairing(unit, start, self.order, &needed);
        if !matches!(outcome, Pairing::Skipped(_)) {
            return outcome;
        }
        let is_on_its_side = |call: Node<'t>| (call.index() < start.index()) == (self.order == Order::Before);
        let helpers = self.helpers_in(unit, body, |call| is_on_its_side(call) && !start.contains(call));
        needed.extend(&helpers);
        let outcome = if helpers.is_empty() { outcome } else { pairing(unit, start, self.order, &needed) };
        if self.is_closed_by_try(unit, start) || self.is_met_outside(unit, body) {
            Pairing::Met
        } else {
            outcome
        }
    }

    fn calls_in<'t>(&self, unit: &Unit<'t>, body: Node<'t>) -> Vec<Node<'t>> {
        let has_values = |found: Match<'t>| {
            self.values
                .iter()
                .all(|(hole, ways)| found.binding(hole).is_some_and(|own| ways.contains(&spelling(own))))
        };
        let alike = body.descendants().filter(|node| node.kind() == self.call.first().kind());
        alike
            .filter(|node| match_need(unit, self.pattern, self.call, *node).is_some_and(has_values))
            .collect()
    }

    /// The statements whose call always makes the needed one.
    fn helpers_in<'t>(
        &self,
        unit: &Unit<'t>,
        body: Node<'t>,
        is_wanted: impl Fn(Node<'t>) -> bool,
    ) -> Vec<Node<'t>> {
        let is_step =
            |node: &Node<'t>| node.kind() == Kind::Call && node.parent_kind() == Kind::ExpressionStatement;
        let mut calls = Vec::from_iter(
            body.descendants().filter(is_step).filter(|call| self.depth < MAX_DEPTH && is_wanted(*call)),
        );
        // Checks come first in a method, and clean-ups last.
        if self.order == Order::After {
            calls.reverse();
        }
        calls
            .into_iter()
            .take(MAX_HELPERS)
            .filter(|call| self.is_made_by(unit, *call) == Some(true))
            .collect()
    }

    fn is_made_by<'t>(&self, unit: &Unit<'t>, call: Node<'t>) -> Option<bool> {
        let wanted =
            Some(self.call.first()).filter(|first| first.kind().is_invocation()).map(Node::callee_name);
        unit.with_helper(call, wanted, self.depth + 1 < MAX_DEPTH, |there| {
            let nodes = there.tree.root().descendants();
            nodes.filter(|method| method.kind() == Kind::Method && fits(call, *method)).any(|method| {
                let this = call.child(Role::Object).map(|object| (spelling(&[object]), "this".to_owned()));
                let need = self.renamed(passed(call, method).chain(this));
                method.child(Role::Body).is_some_and(|body| {
                    let needed =
                        [need.calls_in(there, body), need.helpers_in(there, body, |_| true)].concat();
                    there.always_runs(body, &needed)
                })
            })
        })
    }

    /// The same need in another method, where each first name of a pair is known by the second.
    fn renamed(&self, names: impl Iterator<Item = (String, String)>) -> Self {
        let mut need = Self { depth: self.depth + 1, ..self.clone() };
        for (here, there) in names {
            for ((_, old), (_, new)) in self.values.iter().zip(&mut need.values) {
                new.extend(old.contains(&here).then(|| there.clone()));
            }
        }
        need
    }

    /// `close()` is needed on a resource of a `try` around the match.
    fn is_closed_by_try<'t>(&self, unit: &Unit<'t>, start: Node<'t>) -> bool {
        let call = self.call.first();
        let closed = call.child(Role::Object).and_then(hole_of).filter(|_| call.name() == "close");
        let names = self.values.iter().filter(|(hole, _)| Some(*hole) == closed).flat_map(|(_, ways)| ways);
        let mut variables = names.flat_map(|name| unit.visible_variables(name, start));
        self.order == Order::After && variables.any(|variable| variable.declaration.kind() == Kind::Resource)
    }

    /// By the code around a lambda, or by every caller of a private method.
    fn is_met_outside<'t>(&self, unit: &Unit<'t>, body: Node<'t>) -> bool {
        let Some(owner) = body.parent() else { return false };
        if owner.kind() == Kind::Lambda {
            let runner = owner.passed_to().filter(|call| RUN_AT_ONCE.contains(&call.name()));
            let outer = if self.order == Order::Before { Some(owner) } else { runner };
            return outer.is_some_and(|outer| self.at(unit, outer) == Pairing::Met);
        }
        if owner.kind() != Kind::Method || !owner.has_modifier("private") || self.depth == MAX_DEPTH {
            return false;
        }
        let key = (Default::default(), owner.name());
        let read = || {
            java::parse_file(unit.tree.text().to_owned(), |member| {
                member.words().any(|word| word == owner.name())
            })
        };
        let tree = Rc::clone(unit.helpers.borrow_mut().entry(key).or_insert_with(|| Rc::new(read())));
        let whole = Unit::new(&tree, unit.classpath);
        if let Some(all) = unit.reread_summaries.get() {
            whole.reread_summaries.get_or_init(|| Arc::clone(all));
        }
        let is_use = |node: &Node<'_>| match node.kind() {
            Kind::Call => fits(*node, owner) && !owner.range().contains(&node.range().start),
            Kind::MethodReference => node.leaves().last().is_some_and(|name| name.text() == owner.name()),
            _ => false,
        };
        let uses = Vec::from_iter(tree.root().descendants().filter(is_use));
        !uses.is_empty()
            && uses.into_iter().all(|call| {
                let need =
                    self.renamed(passed(call, owner).map(|(argument, parameter)| (parameter, argument)));
                call.kind() == Kind::Call && need.at(&whole, call) == Pairing::Met
            })
    }
}

fn parameters(method: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    method.child(Role::Parameters).into_iter().flat_map(Node::parts)
}

fn fits(call: Node<'_>, method: Node<'_>) -> bool {
    call.name() == method.name() && call.arguments().count() == parameters(method).count()
}

/// Each argument, with the name of its parameter.
fn passed<'a>(call: Node<'a>, method: Node<'a>) -> impl Iterator<Item = (String, String)> {
    call.arguments()
        .zip(parameters(method))
        .map(|(argument, parameter)| (spelling(&[argument]), parameter.name().to_owned()))
}

/// The same for `key` and `this.key`, and for `KEY` and `Keys.KEY`.
fn spelling(nodes: &[Node<'_>]) -> String {
    let spelled = nodes.iter().map(|node| match bare(*node) {
        field if field.kind() == Kind::FieldAccess && (field.is_constant() || field.keyword() == "this") => {
            field.name().to_owned()
        }
        other => other.leaves().map(Node::text).collect(),
    });
    spelled.collect()
}
