//! Whether a patch evaluates the code in its holes as often, in the order and on the conditions that
//! the defect does.

use crate::detect::quote;
use crate::java::pattern::matcher::Match;
use crate::java::pattern::{Pattern, atoms, hole_of};
use crate::java::summary::Impact;
use crate::java::{Kind, Node, Problem, Role, Unit};
use crate::model::Form;

/// A hole that the defect binds.
struct Filling<'p, 't> {
    name: &'p str,
    code: Vec<Node<'t>>,
    /// Where it stands in the defect, and in the patch.
    old: Vec<Node<'p>>,
    new: Vec<Node<'p>>,
}

impl<'t> Filling<'_, 't> {
    fn impact(&self, unit: &Unit<'t>) -> Impact {
        self.code.iter().map(|node| unit.impact(*node)).max().unwrap_or(Impact::Constant)
    }

    fn quoted(&self) -> String {
        quote(self.code.first().map_or("", |node| node.text()))
    }
}

/// What may go wrong. `None` if something surely does.
pub(crate) fn problems<'t>(unit: &Unit<'t>, pattern: &Pattern, found: &Match<'t>) -> Option<Vec<Problem>> {
    let (old, new) = (atoms(&pattern.defect), atoms(pattern.patch.as_ref()?));
    let mut fillings: Vec<Filling<'_, 't>> = Vec::new();
    for name in old.iter().filter_map(|atom| hole_of(*atom)) {
        if fillings.iter().all(|other| other.name != name) {
            let [old, new] = [&old, &new]
                .map(|side| Vec::from_iter(side.iter().copied().filter(|atom| hole_of(*atom) == Some(name))));
            fillings.push(Filling { name, code: found.binding(name)?.to_vec(), old, new });
        }
    }
    let mut doubts = Vec::new();
    for (position, each) in fillings.iter().enumerate() {
        let code = each.quoted();
        if each.old.len() != each.new.len() {
            let change = if each.new.len() > each.old.len() { "more" } else { "less" };
            match each.impact(unit) {
                Impact::Action => return None,
                Impact::Unknown => doubts.push(format!("{code} would then run {change} often.")),
                _ => {}
            }
        }
        let [was_deferred, is_deferred] = [&each.old, &each.new]
            .map(|places| places.iter().any(|at| at.enclosing(&[Kind::Lambda]).is_some()));
        if was_deferred != is_deferred && each.code.iter().any(|statement| returns(*statement)) {
            return None;
        }
        if changes_condition(unit, pattern, each) {
            doubts.push(format!("{code} would then run on other conditions."));
        }
        if let Some(passed) = fillings[position + 1..].iter().find(|later| is_overtaken(unit, each, later)) {
            doubts.push(format!("{} would then be evaluated before {code}.", passed.quoted()));
        }
        if trusts_capitals(unit, pattern, each) {
            doubts.push(format!("Make sure that {code} is never null."));
        }
    }
    Some(doubts.into_iter().map(Problem::Unproven).collect())
}

/// A `return` in a lambda leaves only the lambda.
fn returns(code: Node<'_>) -> bool {
    let is_own = |exit: Node<'_>| {
        exit.enclosing(&[Kind::Lambda, Kind::Method]).is_none_or(|function| !code.contains(function))
    };
    code.descendants().any(|node| node.kind() == Kind::Return && is_own(node))
}

fn changes_condition<'t>(unit: &Unit<'t>, pattern: &Pattern, filling: &Filling<'_, 't>) -> bool {
    // Statements are what a guard or a loop is there to control.
    if filling.new.is_empty()
        || pattern.keeps_defect()
        || !filling.code.iter().all(|code| code.is_expression())
    {
        return false;
    }
    match [&filling.old, &filling.new].map(|places| places.iter().all(|at| is_conditional(*at))) {
        // What was skipped may be what would have thrown.
        [true, false] => filling.impact(unit) >= Impact::Query,
        [false, true] => filling.impact(unit) >= Impact::Unknown,
        _ => false,
    }
}

/// Whether the rule's own code may skip this part of it.
fn is_conditional(part: Node<'_>) -> bool {
    std::iter::once(part).chain(part.ancestors()).any(|inner| match inner.role() {
        Role::Then | Role::Else => true,
        Role::Right => inner.parent().is_some_and(|outer| matches!(outer.operator(), "&&" | "||")),
        Role::Body => inner.parent_kind() == Kind::Lambda || inner.parent_kind().is_loop(),
        _ => false,
    })
}

/// Whether the patch evaluates `later` first, and either could tell.
fn is_overtaken<'t>(unit: &Unit<'t>, earlier: &Filling<'_, 't>, later: &Filling<'_, 't>) -> bool {
    let start = |filling: &Filling<'_, 't>| filling.new.first().map(|at| at.index());
    let disturbs = |actor: &Filling<'_, 't>, other: &Filling<'_, 't>| {
        let written = actor.code.iter().flat_map(|code| code.descendants()).filter(|node| node.is_written());
        actor.impact(unit) >= Impact::Unknown && other.impact(unit) >= Impact::Field
            || written.into_iter().any(|target| other.code.iter().any(|code| code.has_code(target)))
    };
    start(earlier).zip(start(later)).is_some_and(|(earlier, later)| later < earlier)
        && (disturbs(earlier, later) || disturbs(later, earlier))
}

/// The patch makes a call on what the rule takes for a constant, and only its name says that it is.
fn trusts_capitals<'t>(unit: &Unit<'t>, pattern: &Pattern, filling: &Filling<'_, 't>) -> bool {
    let [was_receiver, is_receiver] =
        [&filling.old, &filling.new].map(|places| places.iter().any(|at| at.is_dereferenced()));
    pattern.rule.holes.get(filling.name).is_some_and(|hole| hole.is == Some(Form::Constant))
        && is_receiver
        && !was_receiver
        && !filling.code.iter().all(|code| unit.is_settled(*code))
}
