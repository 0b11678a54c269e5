//! Small questions about a node that many detectors ask.

use super::tree::{Kind, Node, Role, Tree};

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

    /// A declaration's annotation of this simple name.
    pub fn annotation(self, name: &str) -> Option<Node<'t>> {
        self.annotations().find(|each| each.name().rsplit('.').next() == Some(name))
    }

    pub fn annotations(self) -> impl Iterator<Item = Node<'t>> {
        self.modifiers().chain(self.children()).filter(|each| each.kind() == Kind::Annotation)
    }

    /// The parameters of a method, constructor or record.
    pub fn parameters(self) -> impl Iterator<Item = Node<'t>> {
        let all = self.child(Role::Parameters).into_iter().flat_map(Node::parts);
        all.filter(|each| matches!(each.kind(), Kind::Parameter | Kind::Varargs))
    }

    /// The name that a parameter declares, or the first that a field or local declaration does.
    pub fn declared_name(self) -> Option<Node<'t>> {
        self.child(Role::Name).or_else(|| self.child_of_kind(Kind::Declarator)?.child(Role::Name))
    }

    /// The nearest node of one of these kinds around it.
    pub fn enclosing(self, kinds: &[Kind]) -> Option<Node<'t>> {
        self.ancestors().find(|outer| kinds.contains(&outer.kind()))
    }

    /// Whether it is the target of an assignment, `++` or `--`.
    pub fn is_written(self) -> bool {
        self.parent_kind() == Kind::Assignment && self.role() == Role::Left
            || self.parent_kind() == Kind::Update
    }

    pub fn enclosing_statement(self) -> Option<Node<'t>> {
        self.ancestors().find(|outer| outer.kind().is_statement())
    }

    /// Where the comments above it start: at the end of the code before it.
    pub fn start_with_comments(self) -> usize {
        let before = self.parent().into_iter().flat_map(Node::children).take_while(|each| *each != self);
        before.last().map_or(self.range().start, |previous| previous.range().end)
    }

    /// Whether it is an expression that may stand as a statement.
    pub fn is_statement_expression(self) -> bool {
        matches!(self.kind(), Kind::Call | Kind::New | Kind::Assignment | Kind::Update)
    }

    /// Whether a null here throws: it is a receiver or an array, or is iterated over or locked.
    pub fn is_dereferenced(self) -> bool {
        match self.parent_kind() {
            Kind::Parenthesized => self
                .parent()
                .is_some_and(|outer| outer.parent_kind() == Kind::Synchronized || outer.is_dereferenced()),
            Kind::Cast => self.role() == Role::Value && self.parent().is_some_and(Node::is_dereferenced),
            Kind::ForEach => self.role() == Role::Value,
            _ => self.role() == Role::Object,
        }
    }

    fn modifiers(self) -> impl Iterator<Item = Node<'t>> {
        self.child_of_kind(Kind::Modifiers).into_iter().flat_map(Node::children)
    }

    /// The word that a statement starts with.
    pub fn keyword(self) -> &'t str {
        self.children().next().map_or("", Node::text)
    }

    /// Whether the same code stands somewhere in it.
    pub fn has_code(self, code: Node<'_>) -> bool {
        self.descendants().any(|each| each.hash() == code.hash())
    }

    /// Whether a comment on its first line, or alone on the line above, says that it is as meant.
    pub fn is_waived(self) -> bool {
        const IGNORE: &str = "precfix:ignore";
        let (before, after) = self.source().split_at(self.range().start);
        let own = after.lines().next().unwrap_or_default();
        let above = before.rsplit('\n').nth(1).unwrap_or_default().trim_start();
        own.contains("NOSONAR")
            || own.contains(IGNORE)
            || above.starts_with('/') && (above.contains(IGNORE) || above.contains("noinspection"))
    }
}
