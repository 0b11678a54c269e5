//! Which variable an expression names, and where else the file names it.

use rustc_hash::FxHashMap;

use super::scope::Variable;
use super::types::Type;
use super::unit::Unit;
use crate::java::{Kind, Node, Role};

impl<'t> Unit<'t> {
    /// The local variable, parameter or field of this file that `name` or `this.name` refers to.
    pub fn variable_of(&self, expression: Node<'t>) -> Option<&Variable<'t>> {
        let expression = expression.without_parentheses();
        if expression.child(Role::Object).is_some_and(|object| object.kind() == Kind::This)
            && expression.kind() == Kind::FieldAccess
        {
            let fields = self.visible_variables(expression.name(), expression).filter(|each| each.is_field());
            return fields.max_by_key(|field| field.declaration.ancestors().count());
        }
        self.variable(expression)
    }

    /// Every `name` and `other.name` in the file that may refer to a field, in source order.
    pub fn field_uses(&self, field: &Variable<'t>) -> Vec<Node<'t>> {
        let by_name = self.mentions.get_or_init(|| {
            let mut by_name: FxHashMap<&str, Vec<Node<'t>>> = FxHashMap::default();
            for node in self.tree.root().descendants() {
                match node.kind() {
                    Kind::FieldAccess => by_name.entry(node.name()).or_default().push(node),
                    Kind::Name if node.is_expression() => by_name.entry(node.text()).or_default().push(node),
                    _ => {}
                }
            }
            by_name
        });
        let refers = |node: &Node<'t>| {
            self.variable_of(*node).map_or(node.kind() == Kind::FieldAccess, |found| found.name == field.name)
        };
        by_name.get(field.name.text()).into_iter().flatten().copied().filter(refers).collect()
    }

    /// Whether a value is known to be of this class or interface, given by its qualified name.
    pub fn is_a(&self, value: Node<'t>, class: &str) -> bool {
        self.type_of(value).is_some_and(|found| self.as_supertype(&found, class).is_some())
    }

    /// The one-based line on which a node starts.
    pub fn line(&self, node: Node<'t>) -> u32 {
        let ends =
            self.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', self.tree.text().as_bytes()).collect());
        ends.partition_point(|end| *end < node.range().start) as u32 + 1
    }

    pub(in crate::java) fn declares(&self, class: &str) -> bool {
        self.declarations.classes.iter().any(|own| own.name == class)
    }

    /// Whether a class declares that such a method can return null.
    pub(in crate::java) fn is_nullable_method(&self, class: &str, name: &str, arity: usize) -> bool {
        self.hierarchy(&Type::named(class)).types.iter().filter_map(|each| self.class(&each.name)).any(
            |class| {
                class.get().named(name).iter().any(|member| {
                    member.marks.nullable && member.parameters.as_ref().is_some_and(|own| own.len() == arity)
                })
            },
        )
    }
}
