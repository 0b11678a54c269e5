//! Which overload javac would choose for a call (JLS 15.12.2).
//!
//! It tries the overloads first without boxing, then with it, and last with variable arguments. So
//! `ids.remove(id)` removes a value if `id` is an `Integer`, and a position if it is an `int`.

use super::members::Callee;
use super::types::{OBJECT, Type};
use super::unit::Unit;
use crate::java::syntax::tree::{Kind, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Plain,
    Boxing,
    Packing,
}

/// How one overload takes a call's arguments.
#[derive(Clone, PartialEq)]
pub(crate) struct Overload {
    /// The erased parameter that each argument fills.
    pub parameters: Vec<Type>,
    /// It packs its last arguments into an array.
    pub packs: bool,
}

impl Callee {
    /// The first phase in which it could take arguments of these types.
    pub(super) fn phase(&self, arguments: &[Type]) -> Phase {
        let is_whole = |(array, last): (&Type, &Type)| {
            let is_primitive = |of: &Type| of.element().is_some_and(|element| element.is_primitive());
            last.is("null")
                || last.dimensions >= array.dimensions && is_primitive(last) == is_primitive(array)
        };
        let passes_array = self.parameters.len() == arguments.len()
            && self.parameters.last().zip(arguments.last()).is_some_and(is_whole);
        let boxes = |(parameter, argument): (&Type, &Type)| {
            !argument.is("?") && parameter.is_primitive() != argument.is_primitive()
        };
        if self.varargs && !passes_array {
            Phase::Packing
        } else if self.parameters.iter().zip(arguments).any(boxes) {
            Phase::Boxing
        } else {
            Phase::Plain
        }
    }
}

impl<'t> Unit<'t> {
    /// The overloads that a call may run: one if it is certain, and none if its class is out of sight.
    pub fn possible_overloads(&self, call: Node<'t>) -> Vec<Overload> {
        let Some(receiver) = self.class_called_by(call) else { return Vec::new() };
        let arguments =
            Vec::from_iter(call.arguments().map(|node| self.type_of(node).unwrap_or_else(Type::unknown)));
        let is_typed = arguments.iter().all(|argument| !argument.is("?"));
        let mut all = Vec::new();
        for (callee, is_certain) in self.overloads(call, &receiver) {
            let phase = callee.phase(&arguments);
            let packs = phase == Phase::Packing;
            let filled = |position: usize| {
                let parameter = match packs {
                    true => callee.parameter(position),
                    false => callee.parameters.get(position).cloned(),
                };
                match parameter.filter(|parameter| !parameter.is("?")) {
                    Some(parameter) => Type { arguments: Vec::new(), ..parameter },
                    None => Type::named(OBJECT),
                }
            };
            if self.can_access(&callee.owner, callee.marks.visibility, call) {
                let overload = Overload { parameters: (0..arguments.len()).map(filled).collect(), packs };
                all.push((overload, phase, is_certain && is_typed));
            }
        }
        let mut possible = Vec::new();
        for (overload, phase, _) in &all {
            let is_beaten = all.iter().filter(|(.., is_sure)| *is_sure).any(|(rival, earlier, _)| {
                earlier < phase || earlier == phase && self.is_more_specific(rival, overload)
            });
            if !is_beaten && !possible.contains(overload) {
                possible.push(overload.clone());
            }
        }
        possible
    }

    fn class_called_by(&self, call: Node<'t>) -> Option<Type> {
        match call.kind() {
            Kind::ConstructorCall => {
                self.type_of(call.parts().find(|part| matches!(part.kind(), Kind::This | Kind::Super))?)
            }
            Kind::EnumConstant => self.enclosing_types(call).into_iter().next(),
            _ => self.receiver_type(call),
        }
    }

    fn is_more_specific(&self, one: &Overload, other: &Overload) -> bool {
        one != other
            && one.parameters.iter().zip(&other.parameters).all(|(narrow, wide)| {
                narrow.is_primitive() == wide.is_primitive() && self.is_assignable(narrow, wide) == Some(true)
            })
    }
}
