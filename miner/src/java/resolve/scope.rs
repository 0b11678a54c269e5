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

pub(super) struct Scopes<'t> {
    by_name: FxHashMap<&'t str, Vec<Variable<'t>>>,
}

impl<'t> Scopes<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        let mut by_name: FxHashMap<&str, Vec<Variable<'_>>> = FxHashMap::default();
        let names = tree.root().descendants().filter(|node| node.kind() == Kind::Name);
        for variable in names.filter_map(declared_by) {
            by_name.entry(variable.name.text()).or_default().push(variable);
        }
        Self { by_name }
    }

    /// The variables called `name` that can be seen from `at`.
    pub fn visible(&self, name: &str, at: Node<'t>) -> impl Iterator<Item = &Variable<'t>> {
        let named = self.by_name.get(name).into_iter().flatten();
        named.filter(move |variable| variable.scope.contains(&at.index()) || variable.name == at)
    }

    pub fn innermost(&self, name: &str, at: Node<'t>) -> Option<&Variable<'t>> {
        self.visible(name, at).max_by_key(|variable| (variable.name == at, variable.scope.start))
    }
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
