//! Questions about the code around a match that several kinds of rewrite ask.

use crate::java::{Kind, Node};

pub(crate) fn within_function(site: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    site.ancestors().take_while(|outer| !matches!(outer.kind(), Kind::Lambda | Kind::ClassBody))
}

pub(crate) fn enclosing_catch(site: Node<'_>) -> Option<Node<'_>> {
    within_function(site).find(|outer| outer.kind() == Kind::Catch)
}

pub(crate) fn is_sum(node: Node<'_>) -> bool {
    node.kind() == Kind::Binary && node.operator() == "+"
}

pub(crate) fn sums<'t>(nodes: impl Iterator<Item = Node<'t>>) -> usize {
    nodes.filter(|node| is_sum(*node)).count()
}
