//! Writes a missing test for null, where the organization's fixes or the method itself show what to
//! do when the value is missing.

use super::exit::exit_before;
use super::naming::{can_go_first, free_name, statement_of, type_name, with_name};
use super::{Repair, end_with_comment};
use crate::java::flow::{carrier, holder};
use crate::java::pattern::rewrite::layout::{indent_step, indentation, line_ending};
use crate::java::pattern::rewrite::{Splice, apply};
use crate::java::{Kind, Node, Unit, simple_name};
use crate::model::WhenNull;

/// A longer statement would bury the guard that a suggestion adds to it.
const MAX_LINES: usize = 12;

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
        let exit = exit_before(unit, next, call, name, learned)?;
        Some(format!("{line}if ({name} == null) {{{line}{}{exit}{line}}}", indent_step(next)))
    };
    if used != call {
        let variable = unit.variable(used).filter(|each| each.initializer() == Some(carrier(call)))?;
        let declaration = variable.declaration;
        let is_next = declaration.next_sibling() == Some(next)
            && unit.variable_type(variable).is_none_or(|held| !held.is_primitive());
        let guard = test(used.text()).filter(|_| is_next)?;
        // A change may have added either of the two lines, so the patch takes in both.
        let range = declaration.range().start..next.leaves().next()?.range().end;
        let split = end_with_comment(declaration);
        let text = format!("{}{guard}{}", &text[range.start..split], &text[split..range.end]);
        return Some(Repair { splice: Splice { range, text }, imports: Vec::new() });
    }
    // A wildcard is known only by its bound, so a generic type could be written wrongly.
    let held =
        unit.type_of(call).filter(|held| held.arguments.is_empty() && can_go_first(unit, call, next))?;
    let (own, mut imports) = (variable_name(call, &held.name), Vec::new());
    let name = free_name(unit, &[&own, "result"], call)?;
    let declaration = format!("{} {name} = {};", type_name(unit, &held, call, &mut imports)?, call.text());
    let text = format!("{declaration}{}{line}{}", test(name)?, with_name(next, call, name));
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
    // Its null is the end of the input, and turning the test round would hide that.
    if call.name() == "readLine" {
        return None;
    }
    let places = holder(unit, call).map_or_else(|| vec![call], |variable| unit.uses(&variable));
    let turned = |place: &Node<'t>| {
        let test = place.receiver_of().filter(|test| matches!(test.name(), "equals" | "equalsIgnoreCase"))?;
        let [other] = Vec::from_iter(test.arguments())[..] else { return None };
        // A test for empty text looks for a missing value, so null must not fail it.
        if other.text() == "\"\"" || other.text().contains("EMPTY") {
            return None;
        }
        let is_text = |value: Node<'t>| unit.is_a(value, "java.lang.String");
        let text = format!("{}.{}({})", other.text(), test.name(), place.text());
        (unit.is_settled(other) && is_text(other) && is_text(*place) && !test.text().contains('\n'))
            .then(|| Splice { range: test.range(), text })
    };
    let mut splices = places.iter().map(turned).collect::<Option<Vec<_>>>()?;
    if places.first()?.enclosing_statement() != places.last()?.enclosing_statement() {
        return None;
    }
    let range = splices.first()?.range.start..splices.last()?.range.end;
    for splice in &mut splices {
        splice.range = splice.range.start - range.start..splice.range.end - range.start;
    }
    let text = apply(&unit.tree.text()[range.clone()], splices);
    Some(Repair { splice: Splice { range, text }, imports: Vec::new() })
}
