//! A claim about a method's result that the method's other callers can bear out or refute.

use smol_str::SmolStr;

use crate::java::{Kind, Node, Unit};

/// What two calls must share to count as the same question.
#[derive(Clone, PartialEq)]
pub(crate) struct Subject {
    owner: SmolStr,
    pub method: SmolStr,
    arity: usize,
    /// The hash of its only argument, if that is fixed. One setting may be optional, and another not.
    key: Option<u64>,
}

impl Subject {
    pub fn of<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Self> {
        let owner =
            unit.callee(call).map(|callee| callee.owner).or_else(|| Some(unit.receiver_type(call)?.name))?;
        let is_key = |argument: &Node<'t>| {
            matches!(argument.kind(), Kind::String | Kind::ClassLiteral)
                || argument.is_constant() && !argument.kind().is_literal()
        };
        let arity = call.arguments().count();
        let key = call.arguments().next().filter(|argument| arity == 1 && is_key(argument)).map(Node::hash);
        Some(Self { owner, method: call.name().into(), arity, key })
    }
}

/// How much of a finding rests on the other callers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Grounds {
    /// The method plainly returns null, so they need only not contradict it.
    Plain,
    /// It returns null in cases that a caller may be able to rule out.
    Possible,
}

pub(crate) struct Belief {
    pub subject: Subject,
    pub grounds: Grounds,
    /// Where the call in question is, which must not count as a witness.
    pub offset: usize,
    /// A sentence on the callers that test the result, once they have been asked.
    pub support: Option<String>,
}
