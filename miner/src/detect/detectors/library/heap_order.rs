//! A priority queue is iterated as if that gave its elements in order.

use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "heap-order",
    family: "other-pitfall",
    title: "A priority queue is iterated for its order",
    why: "Only `poll` and `peek` follow the priority. The iterator gives the order of the heap, so sort \
          a copy first.",
    example: [
        "void rank(PriorityQueue<String> queue, List<String> ranking) {\n    for (String name : queue) {\n        ranking.add(name);\n    }\n}",
        "void rank(PriorityQueue<String> queue, List<String> ranking) {\n    while (!queue.isEmpty()) {\n        ranking.add(queue.poll());\n    }\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.72,
    suppressed_by: &[],
    looks_at: &[Kind::ForEach, Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Finding> {
    let queue = match node.kind() {
        Kind::ForEach => node.child(Role::Value)?,
        _ => node.child(Role::Object).filter(|_| matches!(node.name(), "iterator" | "stream"))?,
    };
    let variable = unit.variable_of(queue)?;
    let is_heap = |name: &str| matches!(simple_name(name), "PriorityQueue" | "PriorityBlockingQueue");
    if !is_heap(&unit.type_of(queue)?.name) && !is_heap(variable.initializer()?.callee_name()) {
        return None;
    }
    let member = node.member()?;
    if member.descendants().any(|call| call.kind() == Kind::Call && call.name().starts_with("sort")) {
        return None;
    }
    // Searching, summing and removing work in any order.
    let keeps_order = |each: &Node<'t>| match each.name() {
        "add" => each.child(Role::Object).is_some_and(|list| unit.is_a(list, "java.util.List")),
        "put" => each.arguments().any(|value| value.kind() == Kind::Update || is_counter(unit, value)),
        _ => false,
    };
    let is_unconditional = |each: &Node<'t>| {
        each.enclosing(&[Kind::If, Kind::While, Kind::For, Kind::ForEach])
            .is_some_and(|outer| outer.kind().is_loop())
    };
    let in_loop = |body: Node<'t>| body.descendants().filter(is_unconditional).find(keeps_order);
    let ordered = match node.name() {
        _ if node.kind() == Kind::ForEach => in_loop(node)?,
        "stream" => node.receiver_of().filter(|next| matches!(next.name(), "limit" | "skip"))?,
        _ => in_loop(
            std::iter::successors(node.enclosing(&[Kind::Local]), |each| each.next_sibling())
                .find(|each| each.kind().is_loop())?,
        )?,
    };
    let evidence = format!(
        "The `{}` on line {} depends on the order in which the elements come.",
        ordered.name(),
        unit.line(ordered)
    );
    Some(Finding::new(queue, format!("{} is not iterated by priority", quote(queue.text())), evidence))
}

fn is_counter<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    let local = unit.variable(value).filter(|variable| !variable.is_field());
    local.is_some_and(|variable| {
        variable.initializer().is_some_and(|start| start.kind() == Kind::Integer)
            && unit.uses(variable).into_iter().any(Node::is_written)
    })
}
