//! Turns an edit into a shape: what it carries over unchanged, and its variables, become holes.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::narrow::Edit;
use super::parts::{can_be_carried, carried, filler, is_caught, is_created_with, is_variable, named_by};
use super::{Filler, Slot};
use crate::java::{Kind, Node, Role, Unit, print, words};
use crate::model::{Order, Shape, SkipReason};

/// Of either side, once its holes are cut. Larger shapes do not recur.
const MAX_TOKENS: usize = 80;

/// Of either side as written, to spare the work on edits that will be too large.
const MAX_NODES: usize = 1500;

/// A shape, and what each hole stands for.
pub(super) struct Cut<'a, 'b> {
    pub shape: Shape,
    holes: Vec<Hole<'a, 'b>>,
}

struct Hole<'a, 'b> {
    hash: u64,
    before: Option<Node<'a>>,
    after: Option<Node<'b>>,
    filler: Filler,
    /// A method that the defect calls on it.
    call: Option<Node<'a>>,
}

pub(super) struct Cutter<'u, 'a, 'b> {
    before: &'u Unit<'a>,
    after: &'u Unit<'b>,
    carried: FxHashSet<u64>,
    holes: Vec<Hole<'a, 'b>>,
    uses: BTreeSet<String>,
    imports: BTreeSet<String>,
    failure: Option<SkipReason>,
}

impl<'u, 'a, 'b> Cutter<'u, 'a, 'b> {
    pub fn new(before: &'u Unit<'a>, after: &'u Unit<'b>) -> Self {
        Self {
            before,
            after,
            carried: FxHashSet::default(),
            holes: Vec::new(),
            uses: BTreeSet::new(),
            imports: BTreeSet::new(),
            failure: None,
        }
    }

    pub fn edit(mut self, edit: &Edit<'a, 'b>) -> Result<Cut<'a, 'b>, SkipReason> {
        let (defect, patch) = match edit {
            Edit::Replace { before, after } => return self.replacement(before, after),
            Edit::Release { open, close } => {
                let subject = close.parts().next().and_then(|call| call.child(Role::Object));
                let arguments = [open, close]
                    .into_iter()
                    .filter_map(|statement| statement.parts().next())
                    .flat_map(Node::arguments);
                self.carried.extend(subject.into_iter().chain(arguments).map(Node::hash));
                let (open, body, close) = (self.defect(&[*open]), self.list(), self.defect(&[*close]));
                self.imports = self.uses.clone();
                (
                    format!("{open}\n{body};\n{close}"),
                    format!("{open}\ntry {{\n    {body};\n}} finally {{\n    {close}\n}}"),
                )
            }
            Edit::Handle { clause, added } => {
                let parameter = self.defect(&Vec::from_iter(clause.child_of_kind(Kind::CatchParameter)));
                let body = self.list();
                self.imports = self.uses.clone();
                let added = self.patch(&[*added]);
                (
                    format!("catch ({parameter}) {{\n    {body};\n}}"),
                    format!("catch ({parameter}) {{\n    {added}\n    {body};\n}}"),
                )
            }
        };
        self.finish(defect, patch)
    }

    pub fn replacement(mut self, before: &[Node<'a>], after: &[Node<'b>]) -> Result<Cut<'a, 'b>, SkipReason> {
        if size(before).max(size(after)) > MAX_NODES {
            return Err(SkipReason::EditTooLarge);
        }
        self.carried = carried(before, after);
        let (defect, patch) = (self.defect(before), self.patch(after));
        self.finish(defect, patch)
    }

    /// A call whose result has an obligation, on any receiver.
    pub fn origin(mut self, call: Node<'a>) -> Result<Cut<'a, 'b>, SkipReason> {
        self.carried.extend(call.child(Role::Object).map(Node::hash));
        // Without declarations, overloads cannot be taken to behave alike: `open(false)` may
        // return null where `open()` does not.
        let is_known = self.before.callee(call).is_some();
        self.carried
            .extend(call.arguments().filter(|argument| argument.kind() != Kind::Boolean).map(Node::hash));
        let defect = print(&[call], &mut |node| match node.kind() {
            Kind::Arguments if is_known => Some(format!("({})", self.list())),
            Kind::ClassBody => Some(String::new()),
            _ => self.defect_part(node, &[call]),
        });
        self.finish(defect.replace(" ($$", "($$"), String::new())
    }

    /// A call and the one that it needs, whatever they are made on and with.
    pub fn partners(
        mut self,
        call: Node<'a>,
        order: Order,
        needed: Node<'b>,
    ) -> Result<Cut<'a, 'b>, SkipReason> {
        self.carried.extend(call.child(Role::Object).into_iter().chain(call.arguments()).map(Node::hash));
        let defect = self.defect(&[call]);
        for input in needed.child(Role::Object).into_iter().chain(needed.arguments()) {
            // A constant says which thing is given back, and any other value is the place's own.
            if self.find(input).is_none() && can_be_carried(self.after, input) && !input.is_constant() {
                self.add(input.hash(), Filler::Expression);
            }
        }
        let patch = self.patch(&[needed]);
        let mut cut = self.finish(defect, patch)?;
        cut.shape.needs = Some(order);
        Ok(cut)
    }

    fn finish(self, defect: String, patch: String) -> Result<Cut<'a, 'b>, SkipReason> {
        if let Some(reason) = self.failure {
            return Err(reason);
        }
        if words(&defect).count().max(words(&patch).count()) > MAX_TOKENS {
            return Err(SkipReason::EditTooLarge);
        }
        let shape = Shape {
            defect,
            patch,
            obligation: None,
            needs: None,
            uses: Vec::from_iter(self.uses),
            imports: Vec::from_iter(self.imports),
        };
        Ok(Cut { shape, holes: self.holes })
    }

    fn add(&mut self, hash: u64, filler: Filler) -> usize {
        self.holes.push(Hole { hash, before: None, after: None, filler, call: None });
        self.holes.len() - 1
    }

    fn find(&self, node: Node<'_>) -> Option<usize> {
        self.holes.iter().position(|hole| hole.hash == node.hash())
    }

    fn list(&mut self) -> String {
        format!("$${}", self.add(0, Filler::Syntax) + 1)
    }

    fn defect(&mut self, roots: &[Node<'a>]) -> String {
        print(roots, &mut |node| self.defect_part(node, roots))
    }

    fn defect_part(&mut self, node: Node<'a>, roots: &[Node<'a>]) -> Option<String> {
        if node.kind() == Kind::Modifiers || self.failure.is_some() {
            return Some(String::new());
        }
        let is_open = roots.contains(&node) || node.parent_kind() == Kind::ExpressionStatement;
        let is_cut = is_variable(self.before, node)
            || is_created_with(node)
            || self.carried.contains(&node.hash()) && can_be_carried(self.before, node);
        if is_open || !is_cut {
            match named_by(self.before, node) {
                Ok(name) => self.uses.extend(name),
                Err(reason) => self.failure = Some(reason),
            }
            return None;
        }
        let position = self.find(node).unwrap_or_else(|| self.add(node.hash(), filler(self.before, node)));
        let hole = &mut self.holes[position];
        (hole.before, hole.call) = (hole.before.or(Some(node)), hole.call.or(node.receiver_of()));
        Some(spell(position, node))
    }

    fn patch(&mut self, roots: &[Node<'b>]) -> String {
        print(roots, &mut |node| self.patch_part(node, roots))
    }

    fn patch_part(&mut self, node: Node<'b>, roots: &[Node<'b>]) -> Option<String> {
        if node.kind() == Kind::Modifiers || self.failure.is_some() {
            return Some(String::new());
        }
        let is_variable = is_variable(self.after, node);
        let mut position = self.find(node).filter(|_| is_variable || can_be_carried(self.after, node));
        if position.is_none() && is_created_with(node) {
            // Moving to or from the diamond is incidental to the edit.
            position = self.holes.iter().rposition(|hole| hole.before.is_some_and(is_created_with));
        }
        if position.is_none() && is_variable {
            let filler = match self.after.variable(node) {
                Some(variable) if roots.iter().any(|root| root.contains(variable.name)) => {
                    Some(Filler::Declared(node.text().into()))
                }
                // Beside another exception it would be that one, renamed.
                Some(variable)
                    if variable.declaration.kind() == Kind::CatchParameter
                        && !self.holes.iter().any(|hole| hole.before.is_some_and(is_caught)) =>
                {
                    Some(Filler::Caught)
                }
                _ => None,
            };
            self.failure = self.failure.or(filler.is_none().then_some(SkipReason::LocalNames));
            position = filler.map(|filler| self.add(node.hash(), filler));
        }
        let Some(position) = position else {
            match named_by(self.after, node) {
                Ok(name) => self.imports.extend(name),
                Err(reason) => self.failure = Some(reason),
            }
            return None;
        };
        self.holes[position].after.get_or_insert(node);
        Some(spell(position, node))
    }
}

impl<'a, 'b> Cut<'a, 'b> {
    /// Resolves the holes' types, which may read other files.
    pub fn slots(&self, before: &Unit<'a>, after: &Unit<'b>) -> Result<Vec<Slot>, SkipReason> {
        let slot = |hole: &Hole<'a, 'b>| {
            let is_value = hole.before.filter(|node| node.is_expression());
            let declared =
                is_value.and_then(|node| before.type_of(node)).filter(|declared| !declared.is("null"));
            let now =
                hole.after.filter(|_| hole.filler == Filler::Variable).and_then(|node| after.type_of(node));
            if declared.as_ref().zip(now).is_some_and(|(was, now)| was.to_string() != now.to_string()) {
                return Err(SkipReason::HalfAChange);
            }
            let general = declared.map(|declared| match hole.call {
                Some(call) => before.declaring_type(&declared, call.name(), call.arguments().count()),
                None => declared,
            });
            Ok(Slot {
                filler: hole.filler.clone(),
                declared: general.map(|general| general.to_string().into()),
                is_subject: is_value.is_some_and(|value| {
                    hole.call.is_some() || matches!(value.parent().map_or("", Node::operator), "==" | "!=")
                }),
            })
        };
        self.holes.iter().map(slot).collect()
    }
}

fn size(nodes: &[Node<'_>]) -> usize {
    nodes.iter().map(|node| node.indices().len()).sum()
}

fn spell(position: usize, node: Node<'_>) -> String {
    match node.kind() {
        Kind::TypeArguments => format!("<${}>", position + 1),
        _ => format!("${}", position + 1),
    }
}
