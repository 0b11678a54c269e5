//! Whether control can reach the end of a statement, by the compiler's rules (JLS 14.22).

use super::tree::{Kind, Node, Role};

impl Node<'_> {
    /// False if javac would refuse a statement after this one.
    pub fn can_complete(self) -> bool {
        let part = |role: Role| self.child(role).is_none_or(Node::can_complete);
        let ends = |code: Node<'_>| code.parts().last().is_none_or(Node::can_complete);
        match self.kind() {
            Kind::Return | Kind::Throw | Kind::Jump => false,
            Kind::Block | Kind::Synchronized | Kind::Catch | Kind::Finally => ends(self),
            Kind::If => part(Role::Then) || part(Role::Else),
            Kind::Labeled => ends(self) || self.is_left_by_break(),
            Kind::While | Kind::For => {
                let condition = self.child(Role::Condition).map(Node::without_parentheses);
                condition.is_some_and(|condition| condition.text() != "true") || self.is_left_by_break()
            }
            Kind::Try => {
                let mut catches = self.parts().filter(|clause| clause.kind() == Kind::Catch);
                (part(Role::Body) || catches.any(Node::can_complete))
                    && self.child_of_kind(Kind::Finally).is_none_or(Node::can_complete)
            }
            Kind::Switch => {
                let arms = Vec::from_iter(self.child(Role::Body).into_iter().flat_map(Node::parts));
                let has_default = (arms.iter().flat_map(|arm| arm.parts()))
                    .any(|label| label.kind() == Kind::SwitchLabel && label.keyword() == "default");
                !has_default
                    || arms.last().is_none_or(|last| ends(*last))
                    || arms.iter().any(|arm| arm.kind() == Kind::SwitchRule && ends(*arm))
                    || self.is_left_by_break()
            }
            _ => true,
        }
    }

    fn is_left_by_break(self) -> bool {
        let mut breaks =
            self.descendants().filter(|node| node.kind() == Kind::Jump && node.keyword() == "break");
        breaks.any(|jump| jump.jump_target().is_some_and(|target| target.index() == self.index()))
    }

    /// The statement that a `break` or `continue` leaves or repeats, or the `switch` of a `yield`.
    pub fn jump_target(self) -> Option<Self> {
        let label = self.parts().next().filter(|_| self.keyword() != "yield");
        let mut around =
            self.ancestors().take_while(|outer| !matches!(outer.kind(), Kind::Lambda | Kind::ClassBody));
        around.find(|outer| match (label, self.keyword()) {
            (Some(label), _) => outer.kind() == Kind::Labeled && outer.keyword() == label.text(),
            (None, "yield") => outer.kind() == Kind::Switch,
            (None, keyword) => outer.kind().is_loop() || keyword == "break" && outer.kind() == Kind::Switch,
        })
    }

    /// Whether an `else` that was written after this statement would belong to an `if` inside it.
    pub fn would_take_else(self) -> bool {
        match self.kind() {
            Kind::If => self.child(Role::Else).is_none_or(Node::would_take_else),
            Kind::While if self.keyword() == "do" => false,
            Kind::While | Kind::For | Kind::ForEach | Kind::Labeled => {
                self.parts().last().is_some_and(Node::would_take_else)
            }
            _ => false,
        }
    }
}
