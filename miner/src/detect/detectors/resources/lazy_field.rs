//! Double-checked locking: a field that is tested for null, and tested again under a lock.

use super::calls::{is_alike, surroundings};
use crate::detect::Finding;
use crate::java::{Kind, Node, Role, Variable, null_test};

/// The null test, outside any lock, that comes before the locked test and this assignment.
pub(super) fn unlocked_test(assignment: Node<'_>) -> Option<Node<'_>> {
    let field = assignment.child(Role::Left)?;
    let lock = surroundings(assignment).filter(|outer| outer.kind() == Kind::Synchronized).last()?;
    let test_in = |statement| null_test_in(statement, field);
    lock.descendants().find_map(test_in)?;
    if surroundings(lock).last()?.parent()?.has_modifier("synchronized") {
        return None;
    }
    let earlier = lock.parent()?.parts().take_while(|statement| *statement != lock);
    surroundings(lock).chain(earlier).find_map(test_in)
}

/// The part of an `if` statement's condition that compares a field with null.
pub(super) fn null_test_in<'t>(statement: Node<'t>, field: Node<'_>) -> Option<Node<'t>> {
    let condition = statement.child(Role::Condition).filter(|_| statement.kind() == Kind::If)?;
    condition
        .descendants()
        .find(|part| null_test(*part).is_some_and(|test| test.is_exact && is_alike(test.subject, field)))
}

/// A finding at a field's declaration, with the edit that makes it `volatile` if it stands alone.
pub(super) fn make_volatile(field: &Variable<'_>, title: String, evidence: String) -> Finding {
    let finding = Finding::new(field.name, title, evidence);
    let is_alone = field.declaration.parts().filter(|part| part.kind() == Kind::Declarator).count() == 1;
    match field.declaration.child(Role::Type).filter(|_| is_alone) {
        Some(written) => finding.with_fix(written.range(), format!("volatile {}", written.text())),
        None => finding,
    }
}
