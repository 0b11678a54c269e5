//! Whether the code around a patch still means what it did, once a value in it has another type.
//!
//! It may well compile: `ids.remove(Integer.valueOf(text))` takes an `int` too, as a position.

use super::{Pair, Trial};
use crate::detect::quote;
use crate::java::{Kind, Node, Problem, Role, Type, Unit, is_logging};

const STRING: &str = "java.lang.String";

/// One value whose type is known before and after the patch, and differs.
struct Retyping {
    old: Type,
    new: Type,
}

fn is_number(of: &Type) -> bool {
    of.unboxed().is_primitive()
}

impl Retyping {
    fn only_boxes(&self) -> bool {
        self.old.unboxed() == self.new.unboxed()
    }

    /// An `int` for a `long` is boxed and printed as something else.
    fn is_other_number(&self) -> bool {
        is_number(&self.old) && is_number(&self.new) && !self.only_boxes()
    }

    fn keeps_primitive(&self) -> bool {
        self.old.is_primitive() == self.new.is_primitive()
    }
}

impl<'a, 'b> Trial<'_, 'a, 'b> {
    /// What may go wrong where a value is used. `is_patch` says that it is the patch itself.
    pub(super) fn use_problem(&self, (was, now): Pair<'a, 'b>, is_patch: bool) -> Option<Problem> {
        if !was.is_expression() || !now.is_expression() {
            return None;
        }
        let (old, new) = (self.old.type_of(was), self.new.type_of(now));
        if old == new && (old.is_some() || !is_patch) {
            return None;
        }
        let stops_joining =
            was.operator() == "+" && now.operator() == "+" && old.as_ref().is_some_and(|old| old.is(STRING));
        let change = old.zip(new).map(|(old, new)| Retyping { old, new });
        let note = match was.passed_to().zip(now.passed_to()) {
            _ if stops_joining => "The `+` may then add numbers, where it now joins text.".to_owned(),
            Some((_, call)) if !self.suits_call((was, now), change.as_ref())? => {
                format!("{} may then take it differently, or be another overload.", quote(called(call)))
            }
            None if !self.suits((was, now), change.as_ref()?)? => {
                "The value then has another type, which may not suit its use.".to_owned()
            }
            _ => return None,
        };
        Some(Problem::Unproven(note))
    }

    /// Only a call or an assignment can be the body of a lambda that gives no value.
    pub(super) fn lambda_problem(&self, (was, now): Pair<'a, 'b>) -> Option<Problem> {
        let lambda = now.parent().filter(|outer| outer.kind() == Kind::Lambda)?;
        if !was.is_statement_expression() || now.is_statement_expression() {
            return None;
        }
        match returns_value(self.new, lambda) {
            Some(true) => None,
            Some(false) => Some(Problem::Misplaced("statement")),
            None => Some(Problem::Unproven("That fits only if the lambda gives a value.".to_owned())),
        }
    }

    /// Earlier fixes put the patch to this very use. That stands in for classes that are out of sight.
    fn has_precedent(&self, was: Node<'a>) -> bool {
        self.pattern.rule.contexts.contains(self.old.context_of(was).as_str())
    }

    fn is_subtype(&self, change: &Retyping) -> bool {
        change.keeps_primitive()
            && !change.new.is_primitive()
            && self.new.is_assignable(&change.new, &change.old) == Some(true)
            && keeps_arguments(change)
    }

    fn suits_call(&self, (was, now): Pair<'a, 'b>, change: Option<&Retyping>) -> Option<bool> {
        let call = now.passed_to()?;
        let position = call.arguments().position(|argument| argument == now)?;
        let (before, after) =
            (self.old.possible_overloads(was.passed_to()?), self.new.possible_overloads(call));
        let parameter = after.first().map(|first| &first.parameters[position]);
        let is_same = before.len() == after.len()
            && after
                .iter()
                .all(|each| before.contains(each) && Some(&each.parameters[position]) == parameter);
        let is_shown = prints(self.new, call) || is_logging(call);
        let Some(change) = change else {
            let keeps_call = now.kind().is_invocation() && was.callee_name() == now.callee_name();
            return Some(
                is_shown || keeps_call || if after.is_empty() { self.has_precedent(was) } else { is_same },
            );
        };
        Some(if change.is_other_number() {
            is_same && parameter.is_some_and(Type::is_primitive)
        } else if is_shown && change.old.dimensions == change.new.dimensions {
            true
        } else if after.is_empty() {
            change.keeps_primitive() && self.has_precedent(was)
        } else {
            is_same
        })
    }

    fn suits(&self, (was, now): Pair<'a, 'b>, change: &Retyping) -> Option<bool> {
        let (parent, new) = (now.parent()?, &change.new);
        let fits = |from: &Type, to: &Type| self.new.is_assignable(from, to) == Some(true);
        let is_alike = change.only_boxes() || self.is_subtype(change);
        let other = || {
            let is_other = |part: &Node<'b>| *part != now && part.role() != Role::Condition;
            self.new.type_of(parent.parts().find(is_other)?)
        };
        Some(match (parent.kind(), now.role()) {
            (Kind::ExpressionStatement, _) | (_, Role::Condition) | (Kind::Assignment, Role::Left) => true,
            (Kind::Parenthesized, _) => match parent.parent_kind() {
                _ if parent.is_expression() => true,
                Kind::Synchronized => !new.is_primitive(),
                Kind::Switch => change.only_boxes(),
                _ => true,
            },
            (Kind::Call | Kind::FieldAccess, Role::Object) => self.suits_member((was, now), change)?,
            // A primitive in one branch unboxes the other, which may be null.
            (Kind::Ternary, _) if is_number(&change.old) || is_number(new) => other().is_some_and(|other| {
                let is_box = is_number(&other) && !other.is_primitive();
                !is_box && (change.only_boxes() || other.is_primitive() && is_number(new))
            }),
            (Kind::Ternary, _) => true,
            (Kind::Binary, _) => match (parent.operator(), other()) {
                ("==" | "!=", Some(other)) if other.is("null") => true,
                ("==" | "!=", Some(other)) if other.is_primitive() => is_number(new),
                ("==" | "!=", _) => self.is_subtype(change),
                ("+", Some(other)) if other.is(STRING) => !change.is_other_number(),
                ("+", _) if new.is(STRING) => !is_number(&change.old),
                // A narrower number overflows sooner, and divides without a fraction.
                _ => is_number(new) && fits(&change.old.unboxed(), &new.unboxed()),
            },
            (Kind::ForEach, _) => {
                let (old, new) = (self.old.element_of(&change.old), self.new.element_of(new));
                old == new || old.zip(new).is_some_and(|(old, new)| self.is_subtype(&Retyping { old, new }))
            }
            (Kind::Cast, _) => {
                let target = self.new.type_of(parent)?;
                is_alike || fits(new, &target) || new.is_primitive() && target.is_primitive()
            }
            (Kind::Lambda, _) => is_alike || returns_value(self.new, parent) == Some(false),
            (Kind::Assignment, _) if parent.operator() != "=" => is_alike || !change.is_other_number(),
            _ => match self.new.expected_type(now) {
                Some(expected) if change.is_other_number() => expected.is_primitive(),
                // A type that is known not to fit is a compile error. For one out of sight, the rule vouches.
                Some(_) => true,
                // The uses of a `var` are looked at in their turn.
                None => {
                    is_alike || parent.parent().and_then(|local| local.child(Role::Type)).is_some_and(is_var)
                }
            },
        })
    }

    /// Whether the value's new type has the member that is selected from it, in the same sense.
    fn suits_member(&self, (was, now): Pair<'a, 'b>, change: &Retyping) -> Option<bool> {
        let (old, new) = (was.parent()?, now.parent()?);
        if self.new.callee(new).is_none() {
            return Some(self.is_subtype(change) || change.new.dimensions > 0 || self.has_precedent(was));
        }
        // A lambda's parameters take their types from the receiver's, and their uses are not typed here.
        if new.arguments().any(|each| matches!(each.kind(), Kind::Lambda | Kind::MethodReference)) {
            return Some(keeps_arguments(change));
        }
        if new.kind() != Kind::Call {
            return Some(true);
        }
        Some(match (&self.old.possible_overloads(old)[..], &self.new.possible_overloads(new)[..]) {
            ([before], [after]) => before
                .parameters
                .iter()
                .zip(&after.parameters)
                .all(|(a, b)| a.is_primitive() == b.is_primitive()),
            _ => true,
        })
    }
}

fn is_var(written: Node<'_>) -> bool {
    written.text() == "var"
}

fn called(call: Node<'_>) -> &str {
    if call.kind() == Kind::ConstructorCall { call.keyword() } else { call.callee_name() }
}

/// A diamond and a raw type have no arguments to compare.
fn keeps_arguments(change: &Retyping) -> bool {
    let mut pairs = change.old.arguments.iter().zip(&change.new.arguments);
    pairs.all(|(old, new)| old == new)
}

/// The overloads of these methods all write their argument as text, and alike unless it is an array.
pub(super) fn prints<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    const PRINTERS: [&str; 5] = [
        "java.lang.StringBuilder",
        "java.lang.StringBuffer",
        "java.io.PrintStream",
        "java.io.PrintWriter",
        STRING,
    ];
    call.kind() == Kind::Call
        && matches!(call.name(), "append" | "print" | "println" | "valueOf")
        && call.arguments().count() == 1
        && unit.receiver_type(call).is_some_and(|receiver| PRINTERS.contains(&receiver.name.as_str()))
}

/// Whether a lambda must give a value, if it stands for one of the JDK's interfaces.
fn returns_value<'t>(unit: &Unit<'t>, lambda: Node<'t>) -> Option<bool> {
    let target = unit.expected_type(lambda)?;
    let name = target.name.as_str();
    let is_known = name.starts_with("java.util.function.")
        || matches!(name, "java.lang.Runnable" | "java.util.Comparator" | "java.util.concurrent.Callable");
    is_known.then(|| !name.ends_with("Consumer") && !name.ends_with("Runnable"))
}
