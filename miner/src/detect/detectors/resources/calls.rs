//! The calls in a piece of code, and what they are made on.

use crate::java::flow::body_around;
use crate::java::{Kind, Node, Role};

pub(super) fn calls_in(code: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    code.descendants().filter(|node| node.kind() == Kind::Call)
}

/// Whether two expressions are written alike, `this.` aside.
pub(super) fn is_alike(a: Node<'_>, b: Node<'_>) -> bool {
    fn words(node: Node<'_>) -> impl Iterator<Item = &str> {
        node.without_parentheses().leaves().map(Node::text).skip_while(|word| matches!(*word, "this" | "."))
    }
    words(a).eq(words(b))
}

/// Whether a node calls one of these methods on `object`.
pub(super) fn is_call_on(node: Node<'_>, object: Node<'_>, names: &[&str]) -> bool {
    node.kind() == Kind::Call
        && names.contains(&node.name())
        && node.child(Role::Object).is_some_and(|own| is_alike(own, object))
}

/// Whether a name holds one of these lower-case parts, in any case.
pub(super) fn mentions(name: &str, parts: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    parts.iter().any(|part| name.contains(part))
}

/// The nodes around one, out to the body of its own method or lambda.
pub(super) fn surroundings(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let body = body_around(node);
    node.ancestors().take_while(move |outer| body.is_some_and(|body| body.contains(*outer)))
}

/// The method in which a node runs. `None` in a lambda, a constructor or an initializer.
pub(super) fn method_around(node: Node<'_>) -> Option<Node<'_>> {
    body_around(node)?.parent().filter(|owner| owner.kind() == Kind::Method)
}
