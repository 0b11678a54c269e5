//! Chooses how a test for null leaves: as the organization's fixes did, or as the method does already.

use crate::java::flow::{body_around, surroundings};
use crate::java::summary::Impact;
use crate::java::{Kind, Node, Role, Unit, is_incidental, null_test, simple_name, starts_with_word};
use crate::model::WhenNull;

/// Code whose name starts like this is there to refuse, so skipping it would let anything pass.
const CHECKS: [&str; 8] =
    ["check", "validate", "verify", "ensure", "assert", "require", "authorize", "authenticate"];

/// The statement that leaves before `next` when `name`, the result of `call`, is null.
pub(super) fn exit_before<'t>(
    unit: &Unit<'t>,
    next: Node<'t>,
    call: Node<'t>,
    name: &str,
    learned: Option<&WhenNull>,
) -> Option<String> {
    match learned {
        Some(WhenNull::Throw(class)) => throwing_exit(next, class, call),
        _ if !can_skip(unit, next, name) => None,
        Some(WhenNull::Skip) => quiet_exit(unit, next),
        None => earlier_exit(next),
    }
}

/// Whether an exit says nothing but that there is no result.
pub(crate) fn gives_nothing(exit: Node<'_>) -> bool {
    let is_empty = |result: Node<'_>| {
        matches!(result.text(), "null" | "false" | "0" | "-1" | "\"\"")
            || result.kind() == Kind::Call
                && result.arguments().next().is_none()
                && (result.name().starts_with("empty") || result.name() == "of")
    };
    exit.kind() == Kind::Return && exit.parts().all(is_empty) || exit.text() == "continue;"
}

/// Giving up without a word is sensible only if all that it skips needs the value, and refuses nothing.
fn can_skip<'t>(unit: &Unit<'t>, next: Node<'t>, name: &str) -> bool {
    let statements = next.parent().into_iter().flat_map(Node::parts);
    let rest = Vec::from_iter(statements.skip_while(|each| *each != next));
    let is_check = |code: Node<'_>| starts_with_word(code.name(), &CHECKS);
    let refuses = |node: Node<'_>| node.kind() == Kind::Throw || node.kind() == Kind::Call && is_check(node);
    // The exception rolls a transaction back, and a quiet exit would commit half of the work.
    let is_transaction = |outer: Node<'_>| outer.annotation("Transactional").is_some();
    // An `else` may be just what a missing value calls for.
    next.child(Role::Else).is_none()
        && !next.member().is_some_and(is_check)
        && !next.ancestors().any(is_transaction)
        && !rest.iter().flat_map(|statement| statement.descendants()).any(refuses)
        && all_need(unit, &rest, name)
}

/// Whether each statement after the first uses a variable, or one that was computed from it.
fn all_need<'t>(unit: &Unit<'t>, statements: &[Node<'t>], name: &str) -> bool {
    let mut names = vec![name];
    let acts = |node: Node<'t>| node.kind() == Kind::Call && unit.impact(node) > Impact::Query;
    statements.iter().enumerate().all(|(position, statement)| {
        let needs = position == 0 || statement.leaves().any(|word| names.contains(&word.text()));
        if needs && statement.kind() == Kind::Local {
            names.extend(statement.declared_name().map(Node::text));
        }
        let only_declares = statement.kind() == Kind::Local && !statement.descendants().any(acts);
        needs || only_declares || is_incidental(*statement)
    })
}

/// Whether a block is the body of a loop that moves on by itself. Any other may meet the same null for ever.
fn is_stepping_loop(block: Node<'_>) -> bool {
    block.parent().is_some_and(|owner| {
        owner.kind() == Kind::ForEach
            || owner.kind() == Kind::For && owner.child_of_kind(Kind::Update).is_some()
    })
}

/// The way out that all the earlier `if (x == null) …` of the block take.
fn earlier_exit(next: Node<'_>) -> Option<String> {
    let exit_for_null = |statement| {
        let condition = Node::child(statement, Role::Condition).filter(|_| statement.kind() == Kind::If)?;
        null_test(condition.without_parentheses()).filter(|test| test.if_null && test.is_exact)?;
        let [exit] = statement.child(Role::Then)?.statements()[..] else { return None };
        Some(exit)
    };
    let block = next.parent()?;
    let earlier = block.parts().take_while(|statement| *statement != next);
    let exit = agreed(earlier.filter_map(exit_for_null).filter(|exit| gives_nothing(*exit)))?;
    (exit.kind() == Kind::Return || is_stepping_loop(block)).then(|| exit.text().to_owned())
}

fn agreed<'t>(mut exits: impl Iterator<Item = Node<'t>>) -> Option<Node<'t>> {
    exits.next().filter(|first| exits.all(|other| other.hash() == first.hash()))
}

/// The way out of a loop's or a method's body that says nothing.
fn quiet_exit<'t>(unit: &Unit<'t>, next: Node<'t>) -> Option<String> {
    let block = next.parent()?;
    if is_stepping_loop(block) {
        // A loop that can say no is a check of every element.
        let says_no = |node: Node<'_>| node.kind() == Kind::Return && node.text().contains("false");
        return (!block.descendants().any(says_no)).then(|| "continue;".to_owned());
    }
    let result = block.parent().filter(|owner| owner.kind() == Kind::Method)?.child(Role::Type)?.text();
    if result == "void" {
        return Some("return;".to_owned());
    }
    // Other libraries have an `Optional` too, with no `empty()`.
    let is_jdk_optional =
        || unit.class_named("Optional", next).is_some_and(|class| class == "java.util.Optional");
    if result.starts_with("Optional<") && is_jdk_optional() {
        return Some("return Optional.empty();".to_owned());
    }
    // Callers are ready only for the answer that the method gives already when it leaves early.
    let early = block.descendants().filter(|exit| {
        exit.kind() == Kind::Return && exit.parent() != Some(block) && body_around(*exit) == Some(block)
    });
    agreed(early).filter(|exit| gives_nothing(*exit)).map(|exit| exit.text().to_owned())
}

/// `None` under a `catch`, which may treat the new exception in another way than the old.
fn throwing_exit(next: Node<'_>, class: &str, call: Node<'_>) -> Option<String> {
    let is_caught = surroundings(next).any(|outer| outer.child_of_kind(Kind::Catch).is_some());
    (!is_caught).then(|| format!("throw new {}(\"{} returned null\");", simple_name(class), call.name()))
}
