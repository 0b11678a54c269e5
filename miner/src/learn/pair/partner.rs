//! Finds calls to which a commit gave the call that they need, such as the `clear()` of a `set()`.

use std::cmp::Reverse;

use crate::java::flow::{Pairing, body_around, pairing};
use crate::java::{Kind, Node, Role, Unit, is_incidental, is_logging, starts_with_word};
use crate::model::Order;

/// A method with more calls was seldom changed for the sake of one, and comparing them is quadratic.
const MAX_CALLS: usize = 300;

pub(super) struct Partners<'a, 'b> {
    pub call: Node<'a>,
    pub order: Order,
    pub needed: Node<'b>,
}

/// Whether a method of this name undoes or ends what an earlier call began. One that carries the work
/// out, as `send` or `commit` does, is rightly skipped after a failure.
pub(super) fn may_finish(name: &str) -> bool {
    const ENDING: [&str; 29] = [
        "clean",
        "cleanup",
        "clear",
        "close",
        "decrement",
        "deregister",
        "destroy",
        "detach",
        "disconnect",
        "dispose",
        "end",
        "exit",
        "finish",
        "free",
        "leave",
        "pop",
        "recycle",
        "release",
        "remove",
        "reset",
        "restore",
        "resume",
        "shutdown",
        "stop",
        "unbind",
        "unlock",
        "unregister",
        "unset",
        "unsubscribe",
    ];
    // As in `readUnlock` and `writeEndObject`, the word may come second.
    let rest = name.trim_start_matches(char::is_lowercase);
    starts_with_word(name, &ENDING) || starts_with_word(rest, &["Unlock", "End"])
}

/// Whether a call can bring a duty to make another. Every user of a stream reads or writes it, and only
/// the one who opened it may flush or close it.
fn may_begin(call: Node<'_>, needed: Node<'_>) -> bool {
    const USING: [&str; 7] = ["read", "write", "print", "println", "append", "send", "flush"];
    !matches!(needed.name(), "flush" | "close") || !starts_with_word(call.name(), &USING)
}

/// Mining takes only a second call on the same object or class, with no arguments of its own. A
/// person who `vouches` for the edit may pair any two, in either order.
pub(super) fn partners<'a, 'b>(
    before: (&Unit<'a>, Node<'a>),
    after: (&Unit<'b>, Node<'b>),
    vouches: bool,
) -> Vec<Partners<'a, 'b>> {
    let (old, new) = (calls(before.1), calls(after.1));
    if new.len() > MAX_CALLS || old.len() > MAX_CALLS {
        return Vec::new();
    }
    let is_added = |needed: &Node<'b>| {
        let is_alike = |call: Node<'_>| receiver(call) == receiver(*needed);
        let is_same = |call: Node<'_>| is_alike(call) && call.name() == needed.name();
        let gains = |wanted: &dyn Fn(Node<'_>) -> bool| {
            new.iter().filter(|call| wanted(**call)).count()
                > old.iter().filter(|call| wanted(**call)).count()
        };
        gains(&is_same) && gains(&is_alike) || vouches && gains(&|call| is_same(call) && is_in_finally(call))
    };
    let pair = |needed: Node<'b>| {
        let order = |call: Node<'_>| if call.index() < needed.index() { Order::After } else { Order::Before };
        let is_related = |call: &Node<'b>| match vouches {
            true => kinship(*call, needed) > (false, 0, 0) || is_in_finally(needed) || old.len() == 1,
            false => {
                is_statement(*call)
                    && order(*call) == Order::After
                    && receiver(*call) == receiver(needed)
                    && shared_arguments(*call, needed) == needed.arguments().count()
            }
        };
        // A call that came with the needed one competes too, or its partner would go to a bystander.
        let others = new
            .iter()
            .copied()
            .filter(|call| call.name() != needed.name() && body_around(*call) == body_around(needed));
        // Of equally likely ones, that which begins the work comes first.
        let call = others
            .filter(is_related)
            .max_by_key(|call| (kinship(*call, needed), is_statement(*call), Reverse(call.index())))
            .filter(|call| vouches || may_begin(*call, needed))?;
        let (order, was) =
            (order(call), *twins(&old, call).get(twins(&new, call).iter().position(|twin| *twin == call)?)?);
        let is_mended = pairing(after.0, call, order, &twins(&new, needed)) == Pairing::Met
            && (vouches || pairing(before.0, was, order, &twins(&old, needed)) != Pairing::Met);
        is_mended.then_some(Partners { call: was, order, needed })
    };
    let is_step = |call: &Node<'b>| {
        is_statement(*call)
            && (vouches || receiver(*call).is_some() && (may_finish(call.name()) || is_in_finally(*call)))
    };
    let mut found: Vec<Partners<'a, 'b>> = Vec::new();
    for each in new.iter().copied().filter(is_step).filter(is_added).filter_map(pair) {
        if found.iter().all(|other| (other.call, other.needed.hash()) != (each.call, each.needed.hash())) {
            found.push(each);
        }
    }
    found
}

fn calls(member: Node<'_>) -> Vec<Node<'_>> {
    let all = member.descendants().filter(|node| node.kind() == Kind::Call);
    all.filter(|call| !is_logging(*call) && !call.parent().is_some_and(is_incidental)).collect()
}

fn twins<'t>(all: &[Node<'t>], like: Node<'_>) -> Vec<Node<'t>> {
    all.iter().copied().filter(|call| call.hash() == like.hash()).collect()
}

fn receiver(call: Node<'_>) -> Option<u64> {
    call.child(Role::Object).map(Node::hash)
}

fn is_statement(call: Node<'_>) -> bool {
    call.parent_kind() == Kind::ExpressionStatement
}

fn is_in_finally(call: Node<'_>) -> bool {
    call.ancestors().any(|outer| outer.kind() == Kind::Finally)
}

fn shared_arguments(call: Node<'_>, needed: Node<'_>) -> usize {
    needed.arguments().filter(|argument| call.has_code(*argument)).count()
}

/// Whether two calls have one receiver, how many arguments they share, and how alike their names end:
/// `removeTaskId` undoes `setTaskId`, and not `setJobId`.
fn kinship(call: Node<'_>, needed: Node<'_>) -> (bool, usize, usize) {
    let [a, b] = [call, needed].map(|each| each.name().bytes().rev());
    let ending = a.zip(b).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    let is_same_receiver = receiver(call).is_some() && receiver(call) == receiver(needed);
    (is_same_receiver, shared_arguments(call, needed), if ending > 2 { ending } else { 0 })
}
