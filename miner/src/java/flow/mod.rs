//! Follows the result of a call through its method, to see whether it is looked after.
//!
//! Extraction, vetting and matching all ask this one question, so a guard that is learned always
//! reproduces the fixes behind it. A check on any path to the use counts: missing a
//! defect is cheaper than a wrong comment.

mod checks;
mod function;
mod graph;
mod lists;
mod null_test;
mod nullness;
mod origin;
mod pairing;
mod releases;
mod resources;
mod solver;
mod values;

pub(crate) use checks::is_tested_before;
pub(crate) use function::{Function, body_around};
pub(crate) use graph::Step;
pub(crate) use null_test::{defaults_to_null, null_test};
pub(crate) use nullness::{is_null_ruled_out, may_be_null};
pub(crate) use origin::{has_open_key, is_from_outside, is_search};
pub(crate) use pairing::{Pairing, pairing};
pub(crate) use releases::{is_caught_by, is_on_failure, skipping_exit, surroundings};
pub(crate) use resources::{Fate, fate, is_closeable, is_closing, is_pipe, is_system_resource, outermost};
pub(crate) use values::{Null, Value, bare};

use super::resolve::scope::Variable;
use super::resolve::unit::Unit;
use super::syntax::tree::{Kind, Node, Role};
use crate::model::Obligation;

/// Quicker than `contains` for a text as short as a name.
fn has_part(name: &str, parts: &[&[u8]]) -> bool {
    let capitals = name.bytes().enumerate().filter(|(_, byte)| byte.is_ascii_uppercase());
    capitals.into_iter().any(|(at, _)| parts.iter().any(|part| name.as_bytes()[at..].starts_with(part)))
}

impl Obligation {
    /// Whether a node could be part of meeting this obligation, which lets extraction skip most methods.
    #[inline]
    pub fn is_hinted_by(self, node: Node<'_>) -> bool {
        // No word below is shorter, and most tokens are.
        let token = if node.is_leaf() && node.range().len() >= "null".len() { node.text() } else { "" };
        match self {
            Self::NotNull => token == "null" || has_part(token, &[b"Null", b"Empty", b"Blank"]),
            Self::LongEnough => matches!(token, "length" | "size") || has_part(token, &[b"Empty"]),
            Self::Found => {
                node.role() == Role::Operator && matches!(node.text(), "<" | ">" | ">=" | "<=" | "==" | "!=")
            }
            Self::Present => token == "isPresent" || token == "isEmpty",
            // A resource counts twice, so that it outweighs the `finally` that it replaces.
            Self::Closed => {
                matches!(node.kind(), Kind::Finally | Kind::Resource) || node.role() == Role::Resources
            }
        }
    }
}

pub(crate) enum Status<'t> {
    Taken,
    Neglected {
        /// The first use that fails.
        at: Node<'t>,
        /// Methods that were asked earlier about the same things, such as `containsKey` before a
        /// `get`. They may or may not make the use safe.
        asked: Vec<&'t str>,
    },
    /// The result is not used in a way that needs this obligation, or leaves the method.
    Unneeded,
}

pub(crate) fn status<'t>(unit: &Unit<'t>, origin: Node<'t>, obligation: Obligation) -> Status<'t> {
    match obligation {
        Obligation::Closed => resources::status(unit, origin),
        _ => checks::status(unit, origin, obligation),
    }
}

/// The outermost expression with the same value: past parentheses and casts.
pub(crate) fn carrier(node: Node<'_>) -> Node<'_> {
    match node.parent() {
        Some(parent)
            if parent.kind() == Kind::Cast
                || parent.kind() == Kind::Parenthesized && parent.is_expression() =>
        {
            carrier(parent)
        }
        _ => node,
    }
}

/// The local variable that a value is stored in.
pub(crate) fn holder<'t>(unit: &Unit<'t>, value: Node<'t>) -> Option<Variable<'t>> {
    let value = carrier(value);
    let parent = value.parent()?;
    let name = match (parent.kind(), value.role()) {
        (Kind::Declarator | Kind::Resource, Role::Value) => parent.child(Role::Name)?,
        (Kind::Assignment, Role::Right) if parent.operator() == "=" => parent.child(Role::Left)?,
        _ => return None,
    };
    unit.variable(name).filter(|variable| !variable.is_field()).cloned()
}
