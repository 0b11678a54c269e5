//! Puts a resource into a try-with-resources statement that lasts as long as anything needs it.

use super::naming::{can_go_first, free_name, statement_of, type_name, with_name};
use super::{Repair, end_with_comment};
use crate::java::flow::{body_around, carrier, holder, is_closeable, is_closing, outermost};
use crate::java::pattern::rewrite::Splice;
use crate::java::pattern::rewrite::layout::{indent_step, indentation, line_ending, shift};
use crate::java::summary::Impact;
use crate::java::{Kind, Node, Role, Type, Unit, Variable, has_comment, simple_name};

/// A longer suggestion is harder to check than to make by hand.
const MAX_LINES: usize = 25;

/// What these hold has been read to its end.
const COMPLETE: [&str; 4] =
    ["java.lang.String", "java.util.Collection", "java.util.Map", "java.util.Optional"];

/// These may read as they are asked for their elements.
const LAZY: [&str; 3] = ["java.lang.Iterable", "java.util.Iterator", "java.util.Enumeration"];

pub(crate) fn close<'t>(unit: &Unit<'t>, origin: Node<'t>) -> Option<Repair> {
    let opened = outermost(unit, origin);
    match holder(unit, opened) {
        Some(variable) if variable.declaration.contains(origin) => close_variable(unit, &variable),
        Some(_) => None,
        None => name_and_close(unit, opened),
    }
}

/// Makes a declaration the head of the statement.
fn close_variable<'t>(unit: &Unit<'t>, variable: &Variable<'t>) -> Option<Repair> {
    let (declaration, uses) = (variable.declaration, unit.uses(variable));
    if statement_of(variable.name) != Some(declaration)
        || !is_closeable(unit, variable.name)
        || uses.iter().any(|place| place.is_written())
    {
        return None;
    }
    let (last_use, run) = (*uses.last()?, run_from(unit, declaration, &uses)?);
    let last = *run.last()?;
    // Nothing tells what another library's objects need their resource for.
    if !last.contains(last_use) && !unit.type_of(variable.name)?.name.starts_with("java.") {
        return None;
    }
    let text = unit.tree.text();
    let body = match Vec::from_iter(uses.iter().filter(|place| is_closing(**place)))[..] {
        [] => text[declaration.range().end..end_with_comment(last)].to_owned(),
        [&place] if place == last_use => without_close(unit, &run, place)?,
        _ => return None,
    };
    let resource = declaration.text().trim_end_matches(';').trim_end();
    let splice = body.contains('\n').then(|| wrap(&run, resource, &body))??;
    Some(Repair { splice, imports: Vec::new() })
}

/// The code after a declaration, less the plain `close()` that ends it or that only a `return` follows.
fn without_close<'t>(unit: &Unit<'t>, run: &[Node<'t>], place: Node<'t>) -> Option<String> {
    let close = place.receiver_of().or(place.passed_to())?.parent()?;
    let position = run.iter().position(|each| *each == close).filter(|position| *position > 1)?;
    let (text, previous) = (close.source(), run[position - 1].range().end);
    let only_returns = |later: &Node<'t>| {
        later.kind() == Kind::Return && later.parts().all(|result| unit.impact(result) <= Impact::Local)
    };
    let is_plain = close.kind() == Kind::ExpressionStatement
        && !has_comment(&text[previous..end_with_comment(close)])
        && run[position + 1..].iter().all(only_returns);
    let rest = &text[close.range().end..end_with_comment(*run.last()?)];
    is_plain.then(|| format!("{}{rest}", &text[run[0].range().end..previous]))
}

/// Gives a name to the resource in a statement such as `settings.load(new FileReader(file));`.
fn name_and_close<'t>(unit: &Unit<'t>, opened: Node<'t>) -> Option<Repair> {
    let held = unit.type_of(opened).filter(|held| held.name.starts_with("java."))?;
    let statement = statement_of(opened).filter(|statement| can_go_first(unit, opened, *statement))?;
    opened.receiver_of().or(opened.passed_to())?;
    let (run, mut imports) = (run_from(unit, statement, &[opened])?, Vec::new());
    let name = free_name(unit, &[usual_name(&held), "resource"], opened)?;
    let resource = format!("{} {name} = {}", type_name(unit, &held, opened, &mut imports)?, opened.text());
    let (text, start) = (unit.tree.text(), statement.range().start);
    let body = format!(
        "{}{}{}{}",
        line_ending(text, start),
        indentation(text, start),
        with_name(statement, opened, name),
        &text[statement.range().end..end_with_comment(*run.last()?)]
    );
    Some(Repair { splice: wrap(&run, &resource, &body)?, imports })
}

fn usual_name(held: &Type) -> &'static str {
    let class = simple_name(&held.name);
    match held.arguments.first().map(|element| simple_name(&element.name)) {
        Some("Path") => "paths",
        Some("String") => "lines",
        _ if class.ends_with("Statement") => "statement",
        _ if class.ends_with("InputStream") || class.ends_with("Reader") => "in",
        _ if class.ends_with("OutputStream") || class.ends_with("Writer") => "out",
        _ => "resource",
    }
}

/// `body` starts with the end of the head's line.
fn wrap(run: &[Node<'_>], resource: &str, body: &str) -> Option<Splice> {
    let (first, last) = (*run.first()?, *run.last()?);
    let (text, start) = (first.source(), first.range().start);
    let (ending, margin) = (line_ending(text, start), indentation(text, start));
    let body = shift(body, indent_step(first), 1);
    Some(Splice {
        range: start..end_with_comment(last),
        text: format!("try ({resource}) {{{body}{ending}{margin}}}"),
    })
}

/// The statements from `first` on that belong in the new block: those that use the resource, and those
/// that use a variable of the block. `None` if something may need the resource after them.
fn run_from<'t>(unit: &Unit<'t>, first: Node<'t>, uses: &[Node<'t>]) -> Option<Vec<Node<'t>>> {
    let (mut needing, mut reach, mut run) = (uses.to_vec(), uses.last()?.index(), Vec::new());
    for statement in std::iter::successors(Some(first), |each| each.next_sibling()) {
        if statement.index() > reach {
            break;
        }
        if first.source()[first.range().start..statement.range().end].lines().count() > MAX_LINES {
            return None;
        }
        for node in statement.descendants() {
            // The block would hide a class from the code after it.
            if matches!(node.kind(), Kind::Class | Kind::Interface) {
                return None;
            }
            let Some(variable) = unit.variable(node).filter(|each| each.name == node) else { continue };
            let later = unit.uses(variable);
            reach = later.last().map_or(reach, |place| reach.max(place.index()));
            let is_derived = |value: Node<'t>| needing.iter().any(|place| value.contains(*place));
            if variable.initializer().is_some_and(is_derived) && !is_complete(unit, node) {
                // Closing the stream beneath a buffer would lose what the buffer still holds.
                if unit.is_a(node, "java.io.Flushable") && !later.iter().any(|place| is_closing(*place)) {
                    return None;
                }
                needing.extend(later);
            }
        }
        run.push(statement);
    }
    // In a `switch`, a later `case` can use a variable too.
    let is_whole = run.last()?.indices().end > reach;
    let was_closed = uses.iter().any(|place| is_closing(*place));
    let escapes = |place: &Node<'t>| {
        body_around(*place) != body_around(first)
            || may_outlive(unit, *place)
            || !was_closed && hands_on_rows(unit, *place)
    };
    (is_whole && !needing.iter().any(escapes)).then_some(run)
}

/// A value, and each call that is made on it or given it, from the inside out.
fn chain(place: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(carrier(place)), |link| link.receiver_of().or(link.passed_to()).map(carrier))
}

/// Rows are closed with their statement, and a method that is given them may keep them.
fn hands_on_rows<'t>(unit: &Unit<'t>, place: Node<'t>) -> bool {
    chain(place).any(|link| link.passed_to().is_some() && unit.is_a(link, "java.sql.ResultSet"))
}

/// Whether something made from a resource is returned, stored or handed on, and may still need it then.
fn may_outlive<'t>(unit: &Unit<'t>, place: Node<'t>) -> bool {
    for link in chain(place) {
        if is_complete(unit, link) {
            return false;
        }
        let is_lazy = || unit.type_of(link).is_none() || LAZY.iter().any(|class| unit.is_a(link, class));
        let leaves = match link.parent_kind() {
            Kind::Arguments => !is_closeable(unit, link) && is_lazy(),
            Kind::Assignment => link.role() == Role::Right,
            Kind::MethodReference => true,
            kind => matches!(kind, Kind::Return | Kind::Ternary | Kind::Jump | Kind::ArrayInitializer),
        };
        if leaves {
            return true;
        }
    }
    false
}

fn is_complete<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    let holds_all = |held: Type| {
        held.unboxed().is_primitive()
            || held.dimensions > 0
            || COMPLETE.iter().any(|class| unit.as_supertype(&held, class).is_some())
    };
    matches!(value.name(), "collect" | "toList" | "toString" | "toByteArray")
        || unit.type_of(value).or_else(|| unit.expected_type(value)).is_some_and(holds_all)
}
