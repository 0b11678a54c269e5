//! Restricts each hole to what its examples have in common, and no further.

use std::collections::BTreeSet;

use super::{MIN_DECISIONS, Member, decisions};
use crate::java::{Fragment, print};
use crate::learn::pair::{Filler, Outcome, Slot};
use crate::model::{Form, Hole, Rule, Shape, WhenNull};

/// An argument seen with more types than this is taken to accept any.
const MAX_LISTED_TYPES: usize = 2;

fn is_constant(slot: &Slot) -> bool {
    matches!(slot.filler, Filler::Literal(_) | Filler::Constant)
}

/// Where four in five examples have a constant in a hole, that is what the edit is about, and the
/// rest would only loosen it.
pub(super) fn without_outliers(mut members: Vec<Member<'_>>) -> Vec<Member<'_>> {
    for position in 0..members[0].slots.len() {
        let constants = members.iter().filter(|member| is_constant(&member.slots[position])).count();
        if constants * 5 >= members.len() * 4 {
            members.retain(|member| is_constant(&member.slots[position]));
        }
    }
    members
}

/// Everything that the examples have in common: a literal that never varies is no hole at all.
pub(super) fn tightened(mut rule: Rule, members: &[Member<'_>]) -> Rule {
    for (position, first) in members[0].slots.iter().enumerate() {
        if let Filler::Literal(text) = &first.filler
            && members.iter().all(|member| member.slots[position].filler == first.filler)
        {
            let name = format!("${}", position + 1);
            fill(&mut rule, &name, text);
            rule.holes.remove(&name);
        }
    }
    rule
}

/// Only types, and the constants that the patch calls a method on.
pub(super) fn loosened(mut rule: Rule) -> Rule {
    for (name, hole) in &mut rule.holes {
        hole.calls = None;
        if hole.is != Some(Form::Caught) {
            hole.is = hole
                .is
                .filter(|_| rule.patch.starts_with(&format!("{name}.")) && !rule.defect.starts_with(name))
                .and(Some(Form::Constant));
        }
    }
    rule.holes.retain(|_, hole| *hole != Hole::default());
    rule
}

pub(super) fn rule(shape: &Shape, members: &[Member<'_>], is_typed: bool) -> Rule {
    let mut rule = Rule::of_shape(shape);
    for position in 0..members[0].slots.len() {
        let slots: Vec<&Slot> = members.iter().map(|member| &member.slots[position]).collect();
        let name = format!("${}", position + 1);
        let same = slots.iter().all(|slot| slot.filler == slots[0].filler).then_some(&slots[0].filler);
        let hole = Hole {
            // Whatever a call is given, it needs the other.
            types: if is_typed && (shape.needs.is_none() || slots[0].is_subject) {
                types(&slots)
            } else {
                BTreeSet::new()
            },
            is: form(&slots),
            calls: match same {
                Some(Filler::Call(method)) if !slots[0].is_subject => Some(method.to_string()),
                _ => None,
            },
            declares: match &slots[0].filler {
                Filler::Declared(name) => Some(name.to_string()),
                _ => None,
            },
        };
        if hole != Hole::default() {
            rule.holes.insert(name, hole);
        }
    }
    if is_typed {
        restrict_context(&mut rule, members);
        rule.when_null = agreed_exit(members);
    }
    rule
}

/// What two thirds of the fixes do for a null, if it was decided more than once and none does otherwise.
fn agreed_exit(members: &[Member<'_>]) -> Option<WhenNull> {
    let examples = members.iter().map(|member| &member.example);
    let telling = Vec::from_iter(examples.filter(|example| example.pair.when_null.is_some()));
    let exit = &telling.first()?.pair.when_null;
    let agree = telling.iter().all(|example| example.pair.when_null == *exit)
        && telling.len() * 3 >= members.len() * 2
        && decisions(telling.iter().copied()) >= MIN_DECISIONS;
    exit.clone().filter(|_| agree)
}

fn fill(rule: &mut Rule, hole: &str, literal: &str) {
    for side in [&mut rule.defect, &mut rule.patch, &mut rule.needs_before, &mut rule.needs_after] {
        if let Some(fragment) = Fragment::parse(side) {
            *side = print(&fragment.roots(), &mut |node| (node.text() == hole).then(|| literal.to_owned()));
        }
    }
}

fn form(slots: &[&Slot]) -> Option<Form> {
    if slots[0].filler == Filler::Caught {
        Some(Form::Caught)
    } else if slots.iter().all(|slot| matches!(slot.filler, Filler::Literal(_))) {
        Some(Form::Literal)
    } else {
        slots.iter().all(|slot| is_constant(slot)).then_some(Form::Constant)
    }
}

fn types(slots: &[&Slot]) -> BTreeSet<String> {
    let mut seen: BTreeSet<String> =
        slots.iter().filter_map(|slot| slot.declared.as_deref()).map(str::to_owned).collect();
    if seen.len() > MAX_LISTED_TYPES && !slots[0].is_subject {
        seen.retain(|name| name.ends_with("[]"));
        seen.insert("java.lang.Object".to_owned());
    }
    seen
}

fn restrict_context(rule: &mut Rule, members: &[Member<'_>]) {
    let pairs = || members.iter().map(|member| member.example.pair);
    let new_types: BTreeSet<&str> = pairs()
        .filter_map(|pair| match &pair.outcome {
            Outcome::NewType(name) => Some(name.as_str()),
            Outcome::SameType | Outcome::Unknown => None,
        })
        .collect();
    if !pairs().any(|pair| pair.outcome == Outcome::SameType) {
        rule.contexts = pairs().map(|pair| pair.context.to_string()).collect();
        rule.new_type = new_types.first().filter(|_| new_types.len() == 1).map(|name| (*name).to_owned());
    }
    // An earlier call stops being an excuse once it has failed in half of the fixes.
    let is_common = |asked: &&smol_str::SmolStr| {
        pairs().filter(|pair| pair.asked.contains(asked)).count() * 2 >= members.len().max(4)
    };
    rule.despite =
        pairs().flat_map(|pair| &pair.asked).filter(is_common).map(|asked| asked.to_string()).collect();
}
