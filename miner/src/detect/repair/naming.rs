//! Takes a value out of its statement, into a variable that is declared before it.

use crate::java::summary::Impact;
use crate::java::{Kind, Node, Role, Type, Unit, is_keyword, simple_name, split_package, words};

/// The statement of a block that evaluates a value once, whenever it runs.
pub(super) fn statement_of(value: Node<'_>) -> Option<Node<'_>> {
    let statement = value.enclosing_statement()?;
    let is_conditional = |inner: Node<'_>| {
        inner.parent().is_some_and(|outer| match outer.kind() {
            Kind::Ternary => inner.role() != Role::Condition,
            Kind::Binary => matches!(outer.operator(), "&&" | "||") && inner.role() != Role::Left,
            kind => matches!(kind, Kind::Lambda | Kind::Switch | Kind::ClassBody),
        })
    };
    let is_simple = match statement.kind() {
        Kind::Local => statement.parts().filter(|part| part.kind() == Kind::Declarator).count() == 1,
        kind => {
            matches!(kind, Kind::ExpressionStatement | Kind::Return | Kind::Throw | Kind::If | Kind::ForEach)
        }
    };
    let mut path = std::iter::once(value).chain(value.ancestors()).take_while(|inner| *inner != statement);
    let is_in_block = matches!(statement.parent_kind(), Kind::Block | Kind::SwitchGroup);
    (is_simple && is_in_block && !path.any(is_conditional)).then_some(statement)
}

/// Whether a value can be evaluated ahead of all that its statement evaluates before it.
pub(super) fn can_go_first<'t>(unit: &Unit<'t>, value: Node<'t>, statement: Node<'t>) -> bool {
    let around = value.ancestors().take_while(|outer| statement.contains(*outer));
    let mut earlier = around.flat_map(Node::parts).filter(|part| part.indices().end <= value.index());
    let is_blank_object = |part: Node<'t>| part.kind() == Kind::New && part.arguments().next().is_none();
    earlier.all(|part| !part.is_expression() || is_blank_object(part) || unit.impact(part) <= Impact::Query)
        && !value.descendants().any(Node::is_written)
}

/// The first of the names that a new variable can have without hiding another, or clashing with one.
pub(super) fn free_name<'n, 't>(unit: &Unit<'t>, names: &[&'n str], at: Node<'t>) -> Option<&'n str> {
    let member = at.member()?;
    // The name of a method, or of another object's field, is no obstacle.
    let is_selected = |word: Node<'t>| {
        word.role() == Role::Name && matches!(word.parent_kind(), Kind::Call | Kind::FieldAccess)
    };
    let is_used = |name: &str| member.leaves().any(|word| word.text() == name && !is_selected(word));
    names.iter().copied().find(|name| !is_keyword(name) && !unit.is_name_taken(name, at) && !is_used(name))
}

/// A type as it must be written at a place. Only the JDK's classes are imported for it.
pub(super) fn type_name<'t>(
    unit: &Unit<'t>,
    known: &Type,
    at: Node<'t>,
    imports: &mut Vec<String>,
) -> Option<String> {
    let mut written = class_name(unit, &known.name, at, imports)?;
    if !known.arguments.is_empty() {
        let arguments = known.arguments.iter().map(|each| type_name(unit, each, at, imports));
        written += &format!("<{}>", arguments.collect::<Option<Vec<_>>>()?.join(", "));
    }
    Some(written + &"[]".repeat(known.dimensions.into()))
}

/// The same for a class, given by its qualified name.
pub(crate) fn class_name<'t>(
    unit: &Unit<'t>,
    class: &str,
    at: Node<'t>,
    imports: &mut Vec<String>,
) -> Option<String> {
    let simple = simple_name(class);
    match unit.class_named(simple, at) {
        Some(found) if found == class => Some(simple.to_owned()),
        _ if !class.starts_with("java.") => None,
        // A name that the file has already may come from a wildcard, which an import would hide.
        None if split_package(class).1 == simple && words(at.source()).all(|word| word != simple) => {
            imports.push(class.to_owned());
            Some(simple.to_owned())
        }
        _ => Some(class.to_owned()),
    }
}

/// The code of a statement, with a variable in place of one of its values.
pub(super) fn with_name(statement: Node<'_>, value: Node<'_>, name: &str) -> String {
    let (text, whole, part) = (statement.source(), statement.range(), value.range());
    let rest = &text[part.end..whole.end];
    // A short name needs no line of its own at the head of a chain.
    let rest = if rest.trim_start().starts_with('.') { rest.trim_start() } else { rest };
    format!("{}{name}{rest}", &text[whole.start..part.start])
}
