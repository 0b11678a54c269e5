//! In a row of calls that set, register or check one thing each, the same thing comes twice.

use super::shapes::{call_of, earlier, is_repeatable, later};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "duplicate-statement",
    family: "wrong-name",
    title: "A line repeats its neighbour",
    why: "If it was copied for another value, that value is left out. Otherwise it can go.",
    example: [
        "void check(String name, String town) {\n    Objects.requireNonNull(name, \"name\");\n    Objects.requireNonNull(name, \"town\");\n}",
        "void check(String name, String town) {\n    Objects.requireNonNull(name, \"name\");\n    Objects.requireNonNull(town, \"town\");\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.6,
    suppressed_by: &[],
    looks_at: &[Kind::ExpressionStatement, Kind::Call],
    find,
};

const CHECKING: [&str; 6] = ["requireNonNull", "checkNotNull", "notNull", "notEmpty", "notBlank", "hasText"];

/// How many statements back the first one is looked for.
const MAX_DISTANCE: usize = 6;

fn find<'t>(unit: &Unit<'t>, node: Node<'t>) -> Option<Finding> {
    let (second, first) = match node.kind() {
        Kind::Call => (node.child(Role::Name)?, in_chain(node)?.child(Role::Name)?),
        _ if matches!(node.parent_kind(), Kind::Block | Kind::SwitchGroup) => (node, in_row(unit, node)?),
        _ => return None,
    };
    // Each `new` makes another object.
    if node.descendants().any(|part| part.kind() == Kind::New) {
        return None;
    }
    let title = match call_of(node).filter(|call| CHECKING.contains(&call.name())) {
        Some(check) => format!("{} is checked twice", quote(check.arguments().next()?.text())),
        None if node.kind() == Kind::Call => format!("`{}` is called twice with the same value", node.name()),
        None => format!("{} is repeated", quote(node.text().trim_end_matches(';'))),
    };
    let evidence = format!("Line {} does the same, and nothing in between undoes it.", unit.line(first));
    // A block that was pasted twice needs one comment.
    let cause = node.enclosing(&[Kind::Block]).map(|block| block.range().start);
    Some(Finding { cause, ..Finding::new(second, title, evidence) })
}

/// `builder.setName(name).setName(name)`.
fn in_chain(call: Node<'_>) -> Option<Node<'_>> {
    let arguments =
        call.child(Role::Arguments).filter(|_| starts_with_word(call.name(), &["set", "with"]))?;
    let first = call.child(Role::Object)?;
    let is_same = first.name() == call.name() && first.child(Role::Arguments)?.hash() == arguments.hash();
    (is_same && call.arguments().next().is_some() && is_repeatable(arguments)).then_some(first)
}

fn in_row<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Node<'t>> {
    let code = statement.parts().next()?;
    let before = || earlier(unit, statement).take(MAX_DISTANCE);
    if code.kind() == Kind::Assignment {
        // A parameter that is stored twice, among others that are stored.
        let is_store = |each: &Node<'t>| {
            let store = each.parts().next().filter(|store| store.operator() == "=");
            store.is_some_and(|store| {
                store.child(Role::Right).is_some_and(|value| {
                    store.child(Role::Left).is_some_and(|field| field.name() == value.text())
                })
            })
        };
        return std::iter::once(statement)
            .chain(before())
            .take_while(is_store)
            .skip(1)
            .find(|each| each.hash() == statement.hash());
    }
    let subject = call_of(statement)?.arguments().next()?;
    if CHECKING.contains(&code.name()) {
        let mut checks = before().map_while(call_of).take_while(|each| CHECKING.contains(&each.name()));
        // The message may come first, and be the same for all.
        return checks.find(|each| {
            each.name() == code.name()
                && each.arguments().next().is_some_and(|own| own.hash() == subject.hash())
                && !subject.is_constant()
                && is_repeatable(subject)
        });
    }
    let first = before().next().filter(|first| first.hash() == statement.hash())?;
    let is_steady = |value: Node<'t>| {
        is_repeatable(value) || value.kind() == Kind::New && value.arguments().next().is_none()
    };
    if !code.arguments().all(is_steady) || !code.child(Role::Object).is_none_or(is_repeatable) {
        return None;
    }
    // A list or a layout may want the same thing twice, as a statement wants a value for each placeholder.
    let is_once_enough = starts_with_word(code.name(), &["set", "setup", "register", "bind", "close"])
        || code.name() == "put" && code.arguments().count() == 2
        || code.name() == "add"
            && code.child(Role::Object).is_some_and(|set| unit.is_a(set, "java.util.Set"));
    let is_in_table = || {
        let alike = before().nth(1).into_iter().chain(later(statement).next()).filter_map(call_of);
        let others = Vec::from_iter(alike.filter(|each| each.name() == code.name()));
        !others.is_empty() && others.iter().all(|each| each.hash() != code.hash())
    };
    let is_registered =
        code.name() != "add" && starts_with_word(code.name(), &["add"]) && subject.kind() == Kind::New;
    (is_once_enough || is_registered && is_in_table()).then_some(first)
}
