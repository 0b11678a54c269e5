//! The calls in a piece of code, and what they are made on.

use crate::java::flow::body_around;
pub(super) use crate::java::flow::surroundings;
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

/// The method in which a node runs. `None` in a lambda, a constructor or an initializer.
pub(super) fn method_around(node: Node<'_>) -> Option<Node<'_>> {
    body_around(node)?.parent().filter(|owner| owner.kind() == Kind::Method)
}

/// The one method of the classes around it that a call or a method reference names.
pub(super) fn own_method(call: Node<'_>) -> Option<Node<'_>> {
    let (object, name) = match call.kind() {
        Kind::Call => (call.child(Role::Object), call.name()),
        Kind::MethodReference => (call.parts().next(), call.leaves().last()?.text()),
        _ => return None,
    };
    if object.is_some_and(|object| object.leaves().last().is_none_or(|last| last.kind() != Kind::This)) {
        return None;
    }
    let members = call.ancestors().filter(|outer| outer.kind() == Kind::ClassBody).flat_map(Node::parts);
    let mut namesakes = members.filter(|member| member.kind() == Kind::Method && member.name() == name);
    namesakes.next().filter(|_| namesakes.next().is_none())
}
