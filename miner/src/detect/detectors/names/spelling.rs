//! What the words of a name say.

use crate::java::{Kind, Node, Role};

const ACCESSOR_PREFIXES: [&str; 4] = ["get", "is", "set", "with"];

/// The words of a name in lower case, without an accessor's prefix: `max` and `size` for `getMaxSize`.
pub(super) fn property_words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), '_');
    for letter in name.chars() {
        if letter.is_alphanumeric() {
            match words.last_mut() {
                Some(word)
                    if previous.is_alphanumeric() && (previous.is_uppercase() || !letter.is_uppercase()) =>
                {
                    word.push(letter.to_ascii_lowercase());
                }
                _ => words.push(letter.to_ascii_lowercase().to_string()),
            }
        }
        previous = letter;
    }
    if words.len() > 1 && ACCESSOR_PREFIXES.contains(&words[0].as_str()) {
        words.remove(0);
    }
    words
}

/// Equal for a field, its getter and its setter.
pub(super) fn key_of(name: &str) -> String {
    property_words(name).concat()
}

/// The name of the variable, field or getter that an expression reads.
pub(super) fn accessed_name(expression: Node<'_>) -> Option<&str> {
    let expression = expression.without_parentheses();
    match expression.kind() {
        Kind::Name => Some(expression.text()),
        Kind::FieldAccess => Some(expression.name()),
        Kind::Call if expression.arguments().next().is_none() => Some(expression.name()),
        Kind::Cast => accessed_name(expression.child(Role::Value)?),
        _ => None,
    }
}

/// Names of several words that differ in exactly one, such as `readTimeout` and `writeTimeout`.
pub(super) fn is_look_alike(a: &str, b: &str) -> bool {
    let (a, b) = (property_words(a), property_words(b));
    a.len() > 1 && a.len() == b.len() && a.iter().zip(&b).filter(|(a, b)| a != b).count() == 1
}
