//! Small questions about a node that many detectors ask.

use super::tree::{Kind, Node, Tree};

impl Tree {
    /// The innermost node that starts last at or before an offset.
    pub fn node_at(&self, offset: usize) -> Node<'_> {
        let next = self.entries.partition_point(|entry| entry.start as usize <= offset);
        self.node(next.saturating_sub(1) as u32)
    }
}

impl<'t> Node<'t> {
    /// Whether a declaration has a modifier such as `static`.
    pub fn has_modifier(self, keyword: &str) -> bool {
        self.modifiers().any(|modifier| modifier.text() == keyword)
    }

    fn modifiers(self) -> impl Iterator<Item = Node<'t>> {
        self.child_of_kind(Kind::Modifiers).into_iter().flat_map(Node::children)
    }

    /// Whether a comment on its first line, or alone on the line above, says that it is as meant.
    pub fn is_waived(self) -> bool {
        const IGNORE: &str = "precfix:ignore";
        let (before, after) = self.source().split_at(self.range().start);
        let own = after.lines().next().unwrap_or_default();
        let above = before.rsplit('\n').nth(1).unwrap_or_default().trim_start();
        own.contains("NOSONAR") || own.contains(IGNORE) || above.starts_with('/') && above.contains(IGNORE)
    }
}
