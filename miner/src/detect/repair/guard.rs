//! Writes a missing test for null, where the organization's fixes or the method itself show what to
//! do when the value is missing.

use super::Repair;
use super::naming::{can_go_first, free_name, statement_of, type_name, with_name};
use crate::java::flow::{body_around, carrier, holder, surroundings};
use crate::java::pattern::rewrite::layout::{indent_step, indentation, line_ending};
use crate::java::pattern::rewrite::{Splice, apply};
use crate::java::{Kind, Node, Role, Unit, is_incidental, null_test, simple_name, starts_with_word};
use crate::model::WhenNull;

/// A longer statement would bury the guard that a suggestion adds to it.
const MAX_LINES: usize = 12;

/// Code whose name starts like this is there to refuse, so skipping it would let anything pass.
const CHECKS: [&str; 8] =
    ["check", "validate", "verify", "ensure", "assert", "require", "authorize", "authenticate"];

/// A guard between a call and the statement that uses its result. It leaves as the fixes did if
/// `learned` is given, and as the method's earlier guards do otherwise.
pub(crate) fn guard<'t>(
    unit: &Unit<'t>,
    call: Node<'t>,
    used: Node<'t>,
    learned: Option<&WhenNull>,
) -> Option<Repair> {
    // Leaving skips what follows, so the next statement must need the value in any case.
    let next = statement_of(used).filter(|next| next.parent_kind() == Kind::Block)?;
    let (text, start) = (unit.tree.text(), next.range().start);
    let line = format!("{}{}", line_ending(text, start), indentation(text, start));
    let test = |name: &str| {
        let exit = match learned {
            Some(WhenNull::Skip) => quiet_exit(next, name)?,
            Some(WhenNull::Throw(class)) => throwing_exit(next, class, call)?,
            None => earlier_exit(next)?.text().to_owned(),
        };
        Some(format!("if ({name} == null) {{{line}{}{exit}{line}}}{line}", indent_step(next)))
    };
    if used != call {
        let variable = unit.variable(used).filter(|each| each.initializer() == Some(carrier(call)))?;
        let declaration = variable.declaration;
        let is_next = declaration.next_sibling() == Some(next)
            && unit.variable_type(variable).is_none_or(|held| !held.is_primitive());
        // A change may have added either of the two lines, so the patch takes in both.
        let (before, word) = (declaration.range().start..start, next.leaves().next()?);
        let guard = test(used.text()).filter(|_| is_next)?;
        let (range, text) =
            (before.start..word.range().end, format!("{}{guard}{}", &text[before], word.text()));
        return Some(Repair { splice: Splice { range, text }, imports: Vec::new() });
    }
    // A wildcard is known only by its bound, so a generic type could be written wrongly.
    let held =
        unit.type_of(call).filter(|held| held.arguments.is_empty() && can_go_first(unit, call, next))?;
    let (own, mut imports) = (variable_name(call, &held.name), Vec::new());
    let name = free_name(unit, &[&own, "result"], call)?;
    let declaration = format!("{} {name} = {};", type_name(unit, &held, call, &mut imports)?, call.text());
    let text = format!("{declaration}{line}{}{}", test(name)?, with_name(next, call, name));
    (next.text().lines().count() <= MAX_LINES)
        .then(|| Repair { splice: Splice { range: next.range(), text }, imports })
}

/// `owner` for `getOwner()`, and `order` for any other call that gives the organization's `Order`.
fn variable_name(call: Node<'_>, class: &str) -> String {
    let property = call.name().strip_prefix("get").filter(|rest| rest.starts_with(char::is_uppercase));
    let word = property.unwrap_or(if class.starts_with("java.") { "result" } else { simple_name(class) });
    let capitals = word.find(|letter: char| !letter.is_uppercase()).unwrap_or(word.len());
    word[..capitals].to_lowercase() + &word[capitals..]
}

/// Turns each `value.equals(CONSTANT)` round, where one statement has them all and nothing else uses the value.
pub(crate) fn constant_first<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Repair> {
    let places = holder(unit, call).map_or_else(|| vec![call], |variable| unit.uses(&variable));
    let turned = |place: &Node<'t>| {
        let test = place.receiver_of().filter(|test| matches!(test.name(), "equals" | "equalsIgnoreCase"))?;
        let [other] = Vec::from_iter(test.arguments())[..] else { return None };
        let is_text = |value: Node<'t>| unit.is_a(value, "java.lang.String");
        let text = format!("{}.{}({})", other.text(), test.name(), place.text());
        (unit.is_settled(other) && is_text(other) && is_text(*place) && !test.text().contains('\n'))
            .then(|| Splice { range: test.range(), text })
    };
    let mut splices = places.iter().map(turned).collect::<Option<Vec<_>>>()?;
    let statement = |place: &Node<'t>| place.ancestors().find(|outer| outer.kind().is_statement());
    if statement(places.first()?) != statement(places.last()?) {
        return None;
    }
    let range = splices.first()?.range.start..splices.last()?.range.end;
    for splice in &mut splices {
        splice.range = splice.range.start - range.start..splice.range.end - range.start;
    }
    let text = apply(&unit.tree.text()[range.clone()], splices);
    Some(Repair { splice: Splice { range, text }, imports: Vec::new() })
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

/// The way out that all the earlier `if (x == null) …` of the block take.
fn earlier_exit(next: Node<'_>) -> Option<Node<'_>> {
    let exit_for_null = |statement| {
        let condition = Node::child(statement, Role::Condition).filter(|_| statement.kind() == Kind::If)?;
        null_test(condition.without_parentheses()).filter(|test| test.if_null && test.is_exact)?;
        let [exit] = statement.child(Role::Then)?.statements()[..] else { return None };
        Some(exit)
    };
    let earlier = next.parent()?.parts().take_while(|statement| *statement != next);
    agreed(earlier.filter_map(exit_for_null).filter(|exit| gives_nothing(*exit)))
}

fn agreed<'t>(mut exits: impl Iterator<Item = Node<'t>>) -> Option<Node<'t>> {
    exits.next().filter(|first| exits.all(|other| other.hash() == first.hash()))
}

/// How to give up here without a word. That is sensible only if all that it skips needs the value.
fn quiet_exit(next: Node<'_>, name: &str) -> Option<String> {
    let (block, member) = (next.parent()?, next.member()?);
    let rest = Vec::from_iter(block.parts().filter(|statement| statement.index() >= next.index()));
    let refuses = |node: Node<'_>| {
        node.kind() == Kind::Throw || node.kind() == Kind::Call && starts_with_word(node.name(), &CHECKS)
    };
    let mut skipped = rest.iter().flat_map(|statement| statement.descendants());
    if starts_with_word(member.name(), &CHECKS) || skipped.any(refuses) || !all_need(&rest, name) {
        return None;
    }
    let owner = block.parent()?;
    let counts = owner.kind() == Kind::For && owner.child_of_kind(Kind::Update).is_some();
    if owner.kind() == Kind::ForEach || counts {
        // A loop that can say no is a check of every element.
        let says_no = |node: Node<'_>| node.kind() == Kind::Return && node.text().contains("false");
        return (!block.descendants().any(says_no)).then(|| "continue;".to_owned());
    }
    let result = owner.child(Role::Type).filter(|_| owner.kind() == Kind::Method)?.text();
    if result == "void" || result.starts_with("Optional<") {
        return Some(if result == "void" { "return;" } else { "return Optional.empty();" }.to_owned());
    }
    // Callers are ready only for the answer that the method gives already when it leaves early.
    let early = block.descendants().filter(|exit| {
        exit.kind() == Kind::Return && exit.parent() != Some(block) && body_around(*exit) == Some(block)
    });
    agreed(early).filter(|exit| gives_nothing(*exit)).map(|exit| exit.text().to_owned())
}

/// Whether each statement after the first uses a variable, or one that was computed from it.
fn all_need(statements: &[Node<'_>], name: &str) -> bool {
    let mut names = vec![name];
    statements.iter().enumerate().all(|(position, statement)| {
        let needs = position == 0 || statement.leaves().any(|word| names.contains(&word.text()));
        if needs && statement.kind() == Kind::Local {
            names.extend(statement.declared_name().map(Node::text));
        }
        needs || statement.kind() == Kind::Local || is_incidental(*statement)
    })
}

/// `None` under a `catch`, which may treat the new exception in another way than the old.
fn throwing_exit(next: Node<'_>, class: &str, call: Node<'_>) -> Option<String> {
    let is_caught = surroundings(next).any(|outer| outer.child_of_kind(Kind::Catch).is_some());
    (!is_caught).then(|| format!("throw new {}(\"{} returned null\");", simple_name(class), call.name()))
}
