//! A field, flag or property that is set in a branch or a `catch`, and set again straight after it.

use super::statements::{branching_around, expression_of, following, mentions};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit, Variable, is_incidental};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "overwritten-setting",
    family: "lost-value",
    title: "What a branch sets is overwritten at once",
    why: "The branch makes no difference. A `return` or an `else` is probably missing.",
    example: [
        "boolean isOpen;\n\nvoid open(int stock) {\n    if (stock == 0) {\n        isOpen = false;\n    }\n    isOpen = true;\n}",
        "boolean isOpen;\n\nvoid open(int stock) {\n    if (stock == 0) {\n        isOpen = false;\n        return;\n    }\n    isOpen = true;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.9,
    suppressed_by: &["UnusedAssignment"],
    looks_at: &[Kind::ExpressionStatement],
    find,
};

/// `target = value`, or `target.setName(value)`.
struct Setting<'t> {
    target: Node<'t>,
    setter: &'t str,
    value: Node<'t>,
}

fn setting(statement: Node<'_>) -> Option<Setting<'_>> {
    let code = expression_of(statement)?;
    let setter = code.name();
    if code.kind() == Kind::Assignment && code.operator() == "=" {
        return Some(Setting { target: code.child(Role::Left)?, setter, value: code.child(Role::Right)? });
    }
    let is_setter =
        setter.strip_prefix("set")?.starts_with(char::is_uppercase) && code.arguments().count() == 1;
    is_setter.then_some(Setting {
        target: code.child(Role::Object)?,
        setter,
        value: code.arguments().next()?,
    })
}

/// The statement that undoes what one in a branch has set.
pub(super) fn overwriting<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Node<'t>> {
    let (first, branching) = (setting(statement)?, branching_around(statement)?);
    let again = following(branching).find(|each| !is_incidental(*each))?;
    let second = setting(again)?;
    let name = first.target.leaves().last()?.text();
    let is_same = first.setter == second.setter
        && unit.is_same_slot(first.target, second.target)
        // The same value again is a slip only where the branch is there for nothing else.
        && (first.value.hash() != second.value.hash()
            || branching.child(Role::Else).is_none() && branching.child(Role::Then).is_some_and(|then| then.statements() == [statement]))
        // An index may step on.
        && first.target.descendants().all(|part| part.kind() != Kind::Update);
    let does_more = |other: Node<'t>| {
        let is_state =
            |value: Node<'t>| !value.is_constant() && unit.variable_of(value).is_some_and(Variable::is_field);
        let works_on_this = |call: Node<'t>| {
            call.child(Role::Object).is_none_or(|owner| {
                unit.class_of_qualifier(owner).is_some() && call.arguments().any(is_state)
            })
        };
        other != statement
            && !is_incidental(other)
            && expression_of(other).is_some_and(|call| call.kind() == Kind::Call && works_on_this(call))
    };
    // Other code in between may read the first value, and so may a method that gives the second.
    let may_be_read = || {
        mentions(second.value, name)
            || following(branching).take_while(|each| *each != again).any(|each| mentions(each, name))
            || second
                .value
                .descendants()
                .any(|part| part.kind() == Kind::Call && part.child(Role::Object).is_none())
            || !following(statement).all(is_incidental)
            // A branch that calls other code is there for more than the setting.
            || statement.parent().is_some_and(|block| block.kind() == Kind::Block && block.parts().any(does_more))
            || branching.child_of_kind(Kind::Finally).is_some()
    };
    // A field is cleared in case its replacement fails, and a branch may spell out one of the values.
    let is_as_meant = first.value.kind() == Kind::Null
        || second.value.kind() == Kind::Name
            && branching.child(Role::Condition).is_some_and(|test| {
                test.without_parentheses().operator() == "=="
                    && mentions(test, second.value.text())
                    && mentions(test, first.value.leaves().last().map_or("", Node::text))
            });
    let is_dead_store =
        || expression_of(statement).is_some_and(|store| super::dead_store::find(unit, store).is_some());
    (is_same && !is_as_meant && !may_be_read() && !is_dead_store()).then_some(again)
}

fn find<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
    let again = overwriting(unit, statement)?;
    let title = format!("{} is overwritten at once", quote(expression_of(statement)?.text()));
    let evidence = format!(
        "{} on line {} runs whether or not this branch did.",
        quote(expression_of(again)?.text()),
        unit.line(again)
    );
    Some(Finding { cause: Some(again.range().start), ..Finding::new(statement, title, evidence) })
}
