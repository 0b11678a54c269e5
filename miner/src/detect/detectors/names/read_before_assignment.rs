//! A constructor reads a field, itself or through a method or an inner class, before it assigns it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::shapes::{class_members, run_at_once};
use super::spelling::accessed_name;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, Variable, null_test};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "read-before-assignment",
    family: "unset-field",
    title: "A field is read before the constructor assigns it",
    why: "At that point it is still null, 0 or false. Assign it first.",
    example: [
        "String name;\nString title;\n\nShop(String owner) {\n    title = \"Shop of \" + name;\n    name = owner;\n}",
        "String name;\nString title;\n\nShop(String owner) {\n    name = owner;\n    title = \"Shop of \" + name;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.9,
    suppressed_by: &[],
    looks_at: &[Kind::Constructor],
    find,
};

/// How many calls deep a read is looked for.
const MAX_DEPTH: usize = 3;

fn find<'t>(unit: &Unit<'t>, constructor: Node<'t>) -> Option<Finding> {
    let (body, class) = (constructor.child(Role::Body)?, constructor.enclosing(&[Kind::ClassBody])?);
    // Another constructor has run by then.
    if body.child_of_kind(Kind::ConstructorCall).is_some_and(|call| call.child_of_kind(Kind::This).is_some())
    {
        return None;
    }
    let mut pending = FxHashMap::default();
    for target in run_at_once(body)
        .filter(|node| node.is_written() && node.parent().is_some_and(|own| own.operator() == "="))
    {
        let Some(field) = unit.variable_of(target).filter(|field| field.is_field()) else { continue };
        // In a loop, the read may be of the round before.
        if field.initializer().is_none()
            && !field.declaration.has_modifier("static")
            && field.name.enclosing(&[Kind::ClassBody]) == Some(class)
            && !target.ancestors().any(|outer| outer.kind().is_loop())
        {
            pending.entry(field.name.index()).or_insert(target);
        }
    }
    if pending.is_empty() {
        return None;
    }
    let mut walk = Walk { unit, class, pending, entered: FxHashSet::default() };
    // The initializers run first, and may assign fields too.
    for initializer in
        class_members(class).filter(|member| matches!(member.kind(), Kind::Block | Kind::Field))
    {
        let early = walk.first_read(initializer, 1).filter(|early| early.through.is_none());
        if let Some(Early { read, assignment, .. }) = early.filter(|_| initializer.kind() == Kind::Field) {
            return Some(Finding::new(
                read,
                format!("`{}` is read before it is assigned", accessed_name(read)?),
                format!(
                    "Initializers run before the constructor, which assigns it on line {}.",
                    unit.line(assignment)
                ),
            ));
        }
    }
    let Early { read, through, assignment } = walk.first_read(body, 0)?;
    let (name, line) = (accessed_name(read)?, unit.line(assignment));
    let (at, evidence) = match through {
        None => (read, format!("The constructor assigns it only on line {line}.")),
        Some(call) => (
            if call.kind() == Kind::New { read } else { call },
            format!(
                "Line {} calls `{}`, which reads it on line {}. The constructor assigns it only on line {line}.",
                unit.line(call),
                call.callee_name(),
                unit.line(read)
            ),
        ),
    };
    Some(Finding::new(at, format!("`{name}` is read before it is assigned"), evidence))
}

struct Early<'t> {
    read: Node<'t>,
    /// The constructor's call that leads there.
    through: Option<Node<'t>>,
    assignment: Node<'t>,
}

struct Walk<'u, 't> {
    unit: &'u Unit<'t>,
    class: Node<'t>,
    /// The constructor's assignment of each field that nothing has written yet, by the field's name node.
    pending: FxHashMap<u32, Node<'t>>,
    entered: FxHashSet<u32>,
}

impl<'t> Walk<'_, 't> {
    fn first_read(&mut self, code: Node<'t>, depth: usize) -> Option<Early<'t>> {
        for node in run_at_once(code) {
            // A method's branch may be for later calls only.
            let is_sure = || depth == 0 || !is_conditional(node, code);
            if node.kind().is_invocation() && depth < MAX_DEPTH && !self.pending.is_empty() {
                for callee in self.code_run_by(node) {
                    let early = self.first_read(callee, depth + 1).filter(|_| is_sure());
                    if let Some(early) = early.filter(|early| !self.asks_which_field(node, early.read)) {
                        return Some(Early { through: Some(node), ..early });
                    }
                }
            }
            let Some(field) = node.is_expression().then(|| self.unit.variable_of(node)).flatten() else {
                continue;
            };
            let Some(&assignment) = self.pending.get(&field.name.index()) else { continue };
            // Code that tests the field for null expects it to be unset.
            if node.is_written() || node.passed_to().or(node.parent()).and_then(null_test).is_some() {
                self.pending.remove(&field.name.index());
            } else if is_sure() {
                return Some(Early { read: node, through: None, assignment });
            }
        }
        None
    }

    /// A method that is given one field may compare it with another. That works while the other is null.
    fn asks_which_field(&self, call: Node<'t>, read: Node<'t>) -> bool {
        read.passed_to().is_some_and(|test| test.name() == "equals")
            && call.arguments().any(|given| self.unit.variable_of(given).is_some_and(Variable::is_field))
    }

    /// The body of a method of this object, or the initializers of an inner class. Each is given once.
    fn code_run_by(&mut self, call: Node<'t>) -> Vec<Node<'t>> {
        let is_own = call.child(Role::Object).is_none_or(|object| object.kind() == Kind::This);
        if !is_own || call.kind() == Kind::Call && call.enclosing(&[Kind::ClassBody]) != Some(self.class) {
            return Vec::new();
        }
        let (name, count) = (call.callee_name(), call.arguments().count());
        let takes_call = |member: &Node<'t>| member.parameters().count() == count;
        let namesakes = class_members(self.class)
            .filter(|member| member.name() == name && !member.has_modifier("static"));
        let found = Vec::from_iter(namesakes.filter(|member| {
            member.kind() == Kind::Class || member.kind() == Kind::Method && takes_call(member)
        }));
        let [callee] = found[..] else { return Vec::new() };
        match callee.child(Role::Body).filter(|_| self.entered.insert(callee.index())) {
            Some(body) if callee.kind() == Kind::Class => body
                .parts()
                .filter(|member| {
                    member.kind() == Kind::Field || member.kind() == Kind::Constructor && takes_call(member)
                })
                .collect(),
            body => Vec::from_iter(body),
        }
    }
}

fn is_conditional(node: Node<'_>, code: Node<'_>) -> bool {
    let mut path = std::iter::once(node).chain(node.ancestors()).take_while(|outer| *outer != code);
    path.any(|outer| {
        matches!(outer.role(), Role::Then | Role::Else)
            || matches!(outer.kind(), Kind::Catch | Kind::SwitchBlock)
    })
}
