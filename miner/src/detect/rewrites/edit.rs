//! The two sides of a rule, with the questions that recognizing its kind asks of them.

use crate::java::pattern::{Pattern, hole_of};
use crate::java::{Fragment, Node, Role};
use crate::model::Form;

pub(super) struct Edit<'p> {
    pub pattern: &'p Pattern,
    pub patch: &'p Fragment,
    /// The first node of the defect.
    pub old: Node<'p>,
    /// The first node of the patch.
    pub new: Node<'p>,
    /// The defect uses something deprecated, and the patch does not.
    pub is_deprecated: bool,
}

pub(super) fn count(side: &Fragment, wanted: impl Fn(Node<'_>) -> bool) -> usize {
    side.nodes().filter(|node| wanted(*node)).count()
}

impl<'p> Edit<'p> {
    pub fn is_form(&self, node: Node<'_>, form: Form) -> bool {
        hole_of(node)
            .and_then(|hole| self.pattern.rule.holes.get(hole))
            .is_some_and(|hole| hole.is == Some(form))
    }

    /// The patch brings a constant of its own, or changes an operator.
    pub fn changes_values(&self) -> bool {
        let is_value = |node: &Node<'_>| {
            node.is_expression() && node.is_constant() || node.role() == Role::Operator && node.text() != "!"
        };
        self.patch
            .nodes()
            .filter(is_value)
            .any(|value| self.pattern.defect.nodes().all(|other| other.hash() != value.hash()))
    }

    /// Both sides call the same method or constructor.
    pub fn keeps_call(&self) -> bool {
        let (old, new) = (self.old, self.new);
        old.kind().is_invocation() && old.kind() == new.kind() && old.callee_name() == new.callee_name()
    }

    /// The one argument that the patch adds to the call, if that is all that it does to it.
    pub fn added_argument(&self) -> Option<Node<'p>> {
        let (old, new) = (self.old, self.new);
        let receiver = |call: Node<'p>| call.child(Role::Object).map(Node::hash);
        if !self.keeps_call()
            || receiver(old) != receiver(new)
            || new.arguments().count() != old.arguments().count() + 1
        {
            return None;
        }
        let mut added =
            new.arguments().filter(|argument| old.arguments().all(|kept| kept.hash() != argument.hash()));
        added.next().filter(|_| added.next().is_none())
    }
}
