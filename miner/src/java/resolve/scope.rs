//! The variables that a file declares, and where each can be seen.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::java::syntax::tree::{Kind, Node, Role, Tree};

#[derive(Clone)]
pub(crate) struct Variable<'t> {
    pub name: Node<'t>,
    /// The node that holds the variable's type: a field, local declaration, parameter or loop.
    pub declaration: Node<'t>,
    scope: Range<u32>,
}

impl<'t> Variable<'t> {
    pub fn is_field(&self) -> bool {
        self.declaration.kind() == Kind::Field
    }

    pub fn initializer(&self) -> Option<Node<'t>> {
        let declarator = self.name.parent()?;
        matches!(declarator.kind(), Kind::Declarator | Kind::Resource)
            .then(|| declarator.child(Role::Value))?
    }
}

/// A variable among those of its name.
struct Namesake<'t> {
    variable: Variable<'t>,
    /// The node from which it can be seen, or at which it is declared if that comes first.
    start: u32,
    /// How many come before, up to the last whose scope ends later than this one's.
    wider: usize,
}

pub(super) struct Scopes<'t> {
    /// By the hashes of their names, and then by their starts. A file can have thousands of variables called `i`.
    by_name: FxHashMap<u64, Vec<Namesake<'t>>>,
}

impl<'t> Scopes<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        let mut by_name: FxHashMap<u64, Vec<Namesake<'_>>> = FxHashMap::default();
        let names = tree.root().descendants().filter(|node| node.kind() == Kind::Name);
        for variable in names.filter_map(declared_by) {
            let start = variable.scope.start.min(variable.name.index());
            by_name.entry(variable.name.hash()).or_default().push(Namesake { variable, start, wider: 0 });
        }
        for all in by_name.values_mut() {
            all.sort_by_key(|each| each.start);
            for position in 1..all.len() {
                all[position].wider = up_to_open(all, position, all[position].variable.scope.end);
            }
        }
        Self { by_name }
    }

    fn in_scope(&self, name: u64, at: Node<'t>) -> impl Iterator<Item = &Variable<'t>> {
        let all = self.by_name.get(&name).map_or(&[][..], Vec::as_slice);
        let mut count = all.partition_point(|each| each.start <= at.index());
        let open = std::iter::from_fn(move || {
            count = up_to_open(all, count, at.index()).checked_sub(1)?;
            Some(&all[count].variable)
        });
        open.filter(move |variable| variable.scope.contains(&at.index()) || variable.name == at)
    }

    /// The variables with a name of this hash that can be seen from `at`, in source order.
    pub fn visible(&self, name: u64, at: Node<'t>) -> impl Iterator<Item = &Variable<'t>> {
        let mut found = Vec::from_iter(self.in_scope(name, at));
        found.sort_by_key(|variable| variable.name.index());
        found.into_iter()
    }

    pub fn innermost(&self, name: u64, at: Node<'t>) -> Option<&Variable<'t>> {
        self.in_scope(name, at).max_by_key(|each| (each.name == at, each.scope.start, each.name.index()))
    }
}

/// Of the first `count`, how many there are up to the last whose scope has not ended at a node.
fn up_to_open(all: &[Namesake<'_>], mut count: usize, node: u32) -> usize {
    while let Some(last) = all[..count].last().filter(|last| last.variable.scope.end <= node) {
        count = last.wider;
    }
    count
}

/// The variable that `name` declares, if it declares one.
pub(super) fn declared_by(name: Node<'_>) -> Option<Variable<'_>> {
    let parent = name.parent()?;
    let named = name.role() == Role::Name;
    let declaration = match parent.kind() {
        Kind::Declarator if named => parent.parent()?,
        Kind::Parameter | Kind::Resource | Kind::CatchParameter | Kind::ForEach | Kind::InstanceOf
            if named =>
        {
            parent
        }
        Kind::Lambda if name.role() == Role::Parameters => parent,
        Kind::Parameters | Kind::TypePattern => parent,
        _ => return None,
    };
    let enclosing = |kinds: &[Kind]| name.ancestors().find(|node| kinds.contains(&node.kind()));
    let until = match declaration.kind() {
        Kind::Field => {
            return Some(Variable { name, declaration, scope: enclosing(&[Kind::ClassBody])?.indices() });
        }
        Kind::ForEach => {
            return Some(Variable { name, declaration, scope: declaration.child(Role::Body)?.indices() });
        }
        Kind::Local => enclosing(&[Kind::Block, Kind::For, Kind::SwitchBlock])?,
        Kind::Resource => enclosing(&[Kind::Try])?.child(Role::Body)?,
        Kind::CatchParameter => enclosing(&[Kind::Catch])?,
        // A pattern's scope follows the flow of control; the rest of the block covers it.
        Kind::InstanceOf | Kind::TypePattern => enclosing(&[Kind::Block, Kind::SwitchRule, Kind::Field])?,
        _ => enclosing(&[Kind::Lambda, Kind::Method, Kind::Constructor, Kind::Class])?,
    };
    Some(Variable { name, declaration, scope: name.index()..until.indices().end })
}
