//! Double-checked locking: a field that is tested for null, and tested again under a lock.

use super::calls::{is_alike, surroundings};
use crate::java::{Kind, Node, Role, null_test};

/// The null test, outside any lock, that comes before the locked test and this assignment.
pub(super) fn unlocked_test(assignment: Node<'_>) -> Option<Node<'_>> {
    let field = assignment.child(Role::Left)?;
    let lock = surroundings(assignment).filter(|outer| outer.kind() == Kind::Synchronized).last()?;
    let test_in = |statement| {
        let condition = Node::child(statement, Role::Condition).filter(|_| statement.kind() == Kind::If)?;
        condition
            .descendants()
            .find(|part| null_test(*part).is_some_and(|test| test.is_exact && is_alike(test.subject, field)))
    };
    lock.descendants().find_map(test_in)?;
    if surroundings(lock).last()?.parent()?.has_modifier("synchronized") {
        return None;
    }
    let earlier = lock.parent()?.parts().take_while(|statement| *statement != lock);
    surroundings(lock).chain(earlier).find_map(test_in)
}
