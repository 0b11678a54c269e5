//! Whether the calls inside a patch run the overloads that the rule's examples ran.

use super::Trial;
use super::surroundings::prints;
use crate::detect::quote;
use crate::java::{Kind, Node, Problem, Role, Type, Unit};
use crate::model::Form;

impl<'a, 'b> Trial<'_, 'a, 'b> {
    /// `old` is all the code that the patch replaces, and `call` is a part of the patch.
    pub(super) fn call_problem(&self, old: &[Node<'a>], call: Node<'b>) -> Option<Problem> {
        if !call.kind().is_invocation() || old.iter().any(|kept| kept.hash() == call.hash()) {
            return None;
        }
        if self.misses_cause(call) {
            return Some(Problem::WrongType("java.lang.Throwable".to_owned()));
        }
        (self.unboxes_into_other_overload(old, call) || self.takes_array_differently(old, call)).then(|| {
            Problem::Unproven(format!("{} may then be another overload.", quote(call.callee_name())))
        })
    }

    /// The caught exception goes to a constructor that takes it for a value to show or to keep.
    fn misses_cause(&self, call: Node<'b>) -> bool {
        let is_caught = |argument: Node<'b>| {
            self.new.variable(argument).is_some_and(|found| found.declaration.kind() == Kind::CatchParameter)
        };
        let adds_cause = self.pattern.rule.holes.values().any(|hole| hole.is == Some(Form::Caught));
        let Some(position) = call.arguments().position(is_caught).filter(|_| adds_cause) else {
            return false;
        };
        let is_value = |parameter: &Type| {
            self.new.is_assignable(parameter, &Type::named("java.lang.Throwable")) == Some(false)
        };
        let overloads = self.new.possible_overloads(call);
        call.kind() == Kind::New
            && !overloads.is_empty()
            && overloads.iter().all(|each| is_value(&each.parameters[position]))
            // Its one constructor for any detail takes an exception as the cause.
            && !self.new.type_of(call).is_some_and(|made| made.is("java.lang.AssertionError"))
    }

    /// The patch keeps a call, and gives it a primitive for an object. The opposite is what one writes
    /// to choose an overload.
    fn unboxes_into_other_overload(&self, old: &[Node<'a>], call: Node<'b>) -> bool {
        let receiver = call.child(Role::Object).map(Node::hash);
        let is_kept = |was: &&Node<'a>| {
            was.kind() == call.kind()
                && was.callee_name() == call.callee_name()
                && was.child(Role::Object).map(Node::hash) == receiver
                && was.arguments().count() == call.arguments().count()
        };
        let Some(&was) = old.iter().find(is_kept).filter(|_| !prints(self.new, call)) else { return false };
        let (before, after) = (self.old.possible_overloads(was), self.new.possible_overloads(call));
        was.arguments().zip(call.arguments()).enumerate().any(|(position, (old, new))| {
            let (was_box, new) = (self.old.type_of(old).filter(is_box).is_some(), self.new.type_of(new));
            let [took_object, takes_primitive] =
                [(&before, false), (&after, true)].map(|(overloads, wanted)| {
                    overloads.iter().any(|each| each.parameters[position].is_primitive() == wanted)
                });
            was_box && new.is_none_or(|new| new.is_primitive()) && took_object && takes_primitive
        })
    }

    /// An array or a `null` that was one value is now taken for several, or the other way round, as
    /// in `String.valueOf(chars)` or `Arrays.asList(parts)`. A rule about arrays means that.
    fn takes_array_differently(&self, old: &[Node<'a>], call: Node<'b>) -> bool {
        let mut types = self.pattern.rule.holes.values().flat_map(|hole| &hole.types);
        let is_special = |argument: &Node<'b>| {
            self.new.type_of(*argument).is_some_and(|found| found.dimensions > 0 || found.is("null"))
        };
        !types.any(|name| name.ends_with("[]"))
            && call.arguments().filter(is_special).any(|now| {
                let was = old.iter().find(|was| was.hash() == now.hash() && was.is_expression());
                let taken = was
                    .and_then(|was| is_taken_as_array(self.old, *was))
                    .zip(is_taken_as_array(self.new, now));
                taken.is_some_and(|(was, now)| was != now)
                    || now.kind() == Kind::Null && is_ambiguous(self.new, call)
            })
    }
}

fn is_box(of: &Type) -> bool {
    !of.is_primitive() && of.unboxed().is_primitive()
}

fn is_ambiguous<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    call.arguments().all(|argument| unit.type_of(argument).is_some())
        && unit.possible_overloads(call).len() > 1
}

/// `None` where that cannot be told, or the code uses it as an array by itself.
fn is_taken_as_array<'t>(unit: &Unit<'t>, value: Node<'t>) -> Option<bool> {
    let Some(call) = value.passed_to() else {
        return (value.parent()?.operator() == "+").then_some(false);
    };
    let position = call.arguments().position(|argument| argument == value)?;
    unit.possible_overloads(call).iter().map(|each| each.parameters[position].dimensions > 0).max()
}
