//! Where an expression needs parentheses to keep its meaning.

use super::tree::{Kind, Node, Role};

const PRIMARY: u8 = 15;
const UNARY: u8 = 13;

fn strength(node: Node<'_>) -> u8 {
    match node.kind() {
        Kind::Assignment | Kind::Lambda => 1,
        Kind::Ternary => 2,
        Kind::InstanceOf => 9,
        Kind::Binary => match node.operator() {
            "||" => 3,
            "&&" => 4,
            "|" => 5,
            "^" => 6,
            "&" => 7,
            "==" | "!=" => 8,
            "<" | ">" | "<=" | ">=" => 9,
            "<<" | ">>" | ">>>" => 10,
            "+" | "-" => 11,
            _ => 12,
        },
        Kind::Unary | Kind::Cast | Kind::Switch => UNARY,
        Kind::Update | Kind::NewArray => UNARY + 1,
        _ => PRIMARY,
    }
}

/// Whether `expression` must be parenthesized to stand where `place` stands.
pub(crate) fn needs_parentheses(expression: Node<'_>, place: Node<'_>) -> bool {
    let Some(parent) = place.parent() else { return false };
    let needed = match (parent.kind(), place.role()) {
        (Kind::Call | Kind::FieldAccess | Kind::Index, Role::Object)
        | (Kind::MethodReference | Kind::Update, _) => PRIMARY,
        // `-` before `-x` would read as a decrement.
        (Kind::Unary, _) if parent.operator() != "!" => UNARY + 2,
        // `(Integer) -n` would read as a subtraction.
        (Kind::Cast, _)
            if expression.text().starts_with(['+', '-'])
                && parent.child(Role::Type).is_some_and(|target| target.kind() != Kind::Primitive) =>
        {
            PRIMARY
        }
        (Kind::Unary | Kind::Cast, _) => UNARY,
        (Kind::Binary, Role::Right) if !matches!(parent.operator(), "&&" | "||") => strength(parent) + 1,
        (Kind::Binary | Kind::InstanceOf, _) => strength(parent),
        (Kind::Ternary, Role::Condition) => 3,
        (Kind::Ternary, _) => 2,
        _ => 0,
    };
    strength(expression) < needed
}
