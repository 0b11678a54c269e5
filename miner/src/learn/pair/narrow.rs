//! Narrows the difference between two versions of a method to its smallest edits.

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::java::{Kind, Node, Role, is_constant_name, is_incidental};

/// Longer runs of statements do not recur.
const MAX_RUN: usize = 5;

/// Aligning the statements of a hunk is quadratic, and a larger one is a rewrite, not a fix.
const MAX_HUNK: usize = 40;

/// The share of names that two statements need in common to be one statement, edited.
const MIN_LIKENESS: f64 = 0.4;

pub(super) enum Edit<'a, 'b> {
    /// An expression or a run of statements became another.
    Replace { before: Vec<Node<'a>>, after: Vec<Node<'b>> },
    /// The statement that undoes `open` moved into a `finally`.
    Release { open: Node<'a>, close: Node<'a> },
    /// A `catch` gained one statement.
    Handle { clause: Node<'a>, added: Node<'b> },
}

impl<'a> Edit<'a, '_> {
    /// Where it starts in the earlier code.
    pub fn place(&self) -> Node<'a> {
        match self {
            Self::Replace { before, .. } => before[0],
            Self::Release { open: place, .. } | Self::Handle { clause: place, .. } => *place,
        }
    }
}

#[derive(Default)]
pub(super) struct Edits<'a, 'b> {
    pub found: Vec<Edit<'a, 'b>>,
    /// The method changed in other ways too.
    pub has_others: bool,
}

pub(super) fn narrow<'a, 'b>(before: Node<'a>, after: Node<'b>) -> Edits<'a, 'b> {
    let mut edits = Edits::default();
    edits.node(before, after);
    edits
}

fn significant(block: Node<'_>) -> Vec<Node<'_>> {
    block.statements().into_iter().filter(|statement| !is_incidental(*statement)).collect()
}

fn hashes(nodes: &[Node<'_>]) -> Vec<u64> {
    nodes.iter().map(|node| node.hash()).collect()
}

impl<'a, 'b> Edits<'a, 'b> {
    fn replace(&mut self, before: &[Node<'a>], after: &[Node<'b>]) {
        self.found.push(Edit::Replace { before: before.to_vec(), after: after.to_vec() });
    }

    fn node(&mut self, a: Node<'a>, b: Node<'b>) {
        let is_list = |node: Node<'_>| matches!(node.kind(), Kind::Block | Kind::SwitchGroup);
        let differs = |role: Role| a.child(role).map(Node::hash) != b.child(role).map(Node::hash);
        if a.hash() == b.hash() {
        } else if a.is_expression() && b.is_expression() {
            self.has_others |= !self.expression(a, b);
        } else if is_list(a) || is_list(b) {
            self.statements(&significant(a), &significant(b));
        } else if a.kind() != b.kind() || a.is_leaf() {
            self.has_others = true;
        } else if a.kind() == Kind::Local && differs(Role::Type) && initializers(a) != initializers(b) {
            // Neither half of this change compiles without the other.
            self.replace(&[a], &[b]);
        } else if let Some(added) = added_to_catch(a, b) {
            self.found.push(Edit::Handle { clause: a, added });
        } else {
            self.parts(a, b);
        }
    }

    /// Compares the parts that play the same role in both nodes.
    fn parts(&mut self, a: Node<'a>, b: Node<'b>) {
        let mut old: Vec<Node<'a>> = a.parts().filter(|part| part.kind() != Kind::Modifiers).collect();
        for new in b.parts().filter(|part| part.kind() != Kind::Modifiers) {
            let same_place = |old: &Node<'_>| {
                old.role() == new.role()
                    && (new.role() != Role::Other || new.is_expression() || old.kind() == new.kind())
            };
            match old
                .iter()
                .position(|old| old.hash() == new.hash())
                .or_else(|| old.iter().position(same_place))
            {
                Some(position) => self.node(old.remove(position), new),
                None => self.has_others = true,
            }
        }
        self.has_others |= !old.is_empty();
    }

    /// False if the difference means nothing without the expression around it, as when one
    /// variable became another.
    fn expression(&mut self, a: Node<'a>, b: Node<'b>) -> bool {
        let (a, b) = (a.without_parentheses(), b.without_parentheses());
        if a.hash() == b.hash() {
            return true;
        }
        let mut inner = Edits::default();
        if a.kind() == b.kind() && inner.operands(a, b) {
            self.found.append(&mut inner.found);
            self.has_others |= inner.has_others;
            return true;
        }
        let stands_alone = match a.kind() {
            Kind::Call | Kind::New | Kind::Binary | Kind::Unary | Kind::Ternary | Kind::Cast => true,
            Kind::FieldAccess => is_constant_name(a.name()),
            _ => false,
        };
        if stands_alone {
            self.replace(&[a], &[b]);
        }
        stands_alone
    }

    /// Narrows into the operands, if the operation is the same and each change stands alone.
    fn operands(&mut self, a: Node<'a>, b: Node<'b>) -> bool {
        if a.is_leaf() || a.children().count() != b.children().count() {
            return false;
        }
        let changed: Vec<_> = a.children().zip(b.children()).filter(|(a, b)| a.hash() != b.hash()).collect();
        let is_only = changed.len() == 1;
        changed.into_iter().all(|(a, b)| match (a.kind(), b.kind()) {
            (Kind::Arguments, Kind::Arguments) => self.operands(a, b),
            (Kind::Block, Kind::Block) | (Kind::ClassBody, Kind::ClassBody) => {
                self.node(a, b);
                true
            }
            _ => {
                a.is_expression()
                    && b.is_expression()
                    && (is_only || likeness(a, b) > 0.0)
                    && self.expression(a, b)
            }
        })
    }

    fn statements(&mut self, before: &[Node<'a>], after: &[Node<'b>]) {
        for operation in capture_diff_slices(Algorithm::Myers, &hashes(before), &hashes(after)) {
            match operation.as_tag_tuple() {
                (DiffTag::Equal, ..) => {}
                (DiffTag::Replace, old, new) if old.len().max(new.len()) <= MAX_HUNK => {
                    let opener = old.start.checked_sub(1).map(|previous| before[previous]);
                    self.hunk(opener, &before[old], &after[new]);
                }
                _ => self.has_others = true,
            }
        }
    }

    fn hunk(&mut self, opener: Option<Node<'a>>, before: &[Node<'a>], after: &[Node<'b>]) {
        if let Some(release) = opener.and_then(|open| release(open, before, after[0])) {
            return self.found.push(release);
        }
        let one_for_one =
            before.len() == after.len() && before.iter().zip(after).all(|(a, b)| a.kind() == b.kind());
        let mut aligned = Vec::new();
        let mut rest = after;
        for &a in before {
            let alike = |b: &Node<'_>| {
                a.kind() == b.kind() && (one_for_one && before.len() == 1 || likeness(a, *b) >= MIN_LIKENESS)
            };
            if let Some(position) = rest.iter().position(alike) {
                aligned.push((a, rest[position]));
                rest = &rest[position + 1..];
            }
        }
        if aligned.len() < before.len().max(after.len()) {
            match before.len().max(after.len()) <= MAX_RUN {
                true => self.replace(before, after),
                false => self.has_others = true,
            }
        }
        for (a, b) in aligned {
            self.node(a, b);
        }
    }
}

fn initializers(local: Node<'_>) -> Vec<u64> {
    local.parts().filter_map(|declarator| declarator.child(Role::Value)).map(Node::hash).collect()
}

/// The share of names and literals that two nodes have in common.
fn likeness(a: Node<'_>, b: Node<'_>) -> f64 {
    let words = |node: Node<'_>| -> FxHashSet<u64> {
        node.leaves().filter(|leaf| leaf.kind() != Kind::Token).map(Node::hash).collect()
    };
    let (a, b) = (words(a), words(b));
    a.intersection(&b).count() as f64 / a.union(&b).count().max(1) as f64
}

fn added_to_catch<'b>(a: Node<'_>, b: Node<'b>) -> Option<Node<'b>> {
    let parameter = |clause: Node<'_>| {
        clause.child_of_kind(Kind::CatchParameter)?.child_of_kind(Kind::CatchTypes).map(Node::hash)
    };
    if parameter(a)? != parameter(b)? {
        return None;
    }
    let (old, new) = (hashes(&significant(a.child(Role::Body)?)), significant(b.child(Role::Body)?));
    let added = new.iter().find(|statement| !old.contains(&statement.hash()))?;
    (new.len() == old.len() + 1 && added.kind() == Kind::ExpressionStatement).then_some(*added)
}

/// `open; …; close;` became `open; try { … } finally { close; }`, with both on the same object.
fn release<'a, 'b>(open: Node<'a>, before: &[Node<'a>], wrapper: Node<'b>) -> Option<Edit<'a, 'b>> {
    let cleanup = significant(wrapper.child_of_kind(Kind::Finally)?.child_of_kind(Kind::Block)?);
    let close = *before.iter().skip(1).find(|statement| hashes(&cleanup) == [statement.hash()])?;
    let subject = |statement: Node<'_>| {
        let call = statement.parts().next().filter(|_| statement.kind() == Kind::ExpressionStatement)?;
        call.child(Role::Object).map(Node::hash)
    };
    (subject(open)? == subject(close)?).then_some(Edit::Release { open, close })
}
