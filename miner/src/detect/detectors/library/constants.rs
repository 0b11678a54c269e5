//! The values that literals and the constants of the same file spell.

use crate::java::{Kind, Node, Role, Unit};

/// Constants that each repeat the one before would otherwise take exponential time.
const MAX_PARTS: usize = 200;

/// What a variable that is never assigned again was set to. Any other expression stands for itself.
pub(super) fn origin<'t>(unit: &Unit<'t>, expression: Node<'t>) -> Node<'t> {
    let expression = expression.without_parentheses();
    let fixed = unit.variable_of(expression).and_then(|variable| {
        let value = variable.initializer()?;
        let is_final = variable.declaration.has_modifier("final")
            || !variable.is_field() && !unit.uses(variable).into_iter().any(Node::is_written);
        is_final.then_some(value)
    });
    fixed.map_or(expression, Node::without_parentheses)
}

/// The text of a string literal, a constant, or a sum of those.
pub(super) fn string_value<'t>(unit: &Unit<'t>, expression: Node<'t>) -> Option<String> {
    let (mut text, mut pending) = (String::new(), vec![expression]);
    for _ in 0..MAX_PARTS {
        let Some(next) = pending.pop() else { return Some(text) };
        let part = origin(unit, next);
        match part.kind() {
            Kind::String => text += &unescaped(part.text())?,
            Kind::Binary if part.operator() == "+" => {
                pending.extend([part.child(Role::Right)?, part.child(Role::Left)?]);
            }
            Kind::Name if part != next => pending.push(part),
            _ => return None,
        }
    }
    None
}

/// `None` for the rare escapes that give a character by its number.
fn unescaped(literal: &str) -> Option<String> {
    let quotes = if literal.starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
    let (mut text, mut rest) = (String::new(), literal.strip_prefix(quotes)?.strip_suffix(quotes)?.chars());
    while let Some(next) = rest.next() {
        text.push(match next {
            '\\' => match rest.next()? {
                'n' | '\n' => '\n',
                'r' => '\r',
                't' => '\t',
                plain @ ('\\' | '"' | '\'') => plain,
                _ => return None,
            },
            _ => next,
        });
    }
    Some(text)
}

/// The exact value of a constant expression, as if no type were too narrow for it.
pub(super) fn integer_value<'t>(unit: &Unit<'t>, expression: Node<'t>) -> Option<i64> {
    evaluate(unit, expression, &mut { MAX_PARTS })
}

fn evaluate<'t>(unit: &Unit<'t>, expression: Node<'t>, steps: &mut usize) -> Option<i64> {
    *steps = steps.checked_sub(1)?;
    let node = origin(unit, expression);
    match node.kind() {
        Kind::Integer => {
            let digits = node.text().trim_end_matches(['l', 'L']).replace('_', "").to_ascii_lowercase();
            let bases = [("0x", 16), ("0b", 2), ("0", 8)].into_iter().filter(|_| digits.len() > 1);
            let mut based = bases.filter_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
            let (digits, radix) = based.next().unwrap_or((&digits, 10));
            i64::from_str_radix(digits, radix).ok()
        }
        Kind::Binary if matches!(node.operator(), "+" | "-" | "*" | "/" | "<<") => {
            let left = evaluate(unit, node.child(Role::Left)?, steps)?;
            let right = evaluate(unit, node.child(Role::Right)?, steps)?;
            match node.operator() {
                "+" => left.checked_add(right),
                "-" => left.checked_sub(right),
                "*" => left.checked_mul(right),
                "/" => left.checked_div(right),
                _ => left.checked_mul(2i64.checked_pow(right.try_into().ok()?)?),
            }
        }
        _ => None,
    }
}
