//! What the words of a name say.

use std::ops::Range;

use crate::java::{Kind, Node, Role, is_constant_name};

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

/// Such a value starts out equal to another, as the time of an update does to that of creation.
pub(super) fn is_derived_name(name: &str) -> bool {
    const DERIVED: [&str; 16] = [
        "update",
        "updated",
        "modify",
        "modified",
        "last",
        "old",
        "previous",
        "original",
        "origin",
        "initial",
        "current",
        "default",
        "persisted",
        "saved",
        "cached",
        "effective",
    ];
    property_words(name).iter().any(|word| DERIVED.contains(&word.as_str()))
}

/// Where the words and numbers of a name lie.
fn word_ranges(name: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut previous) = (Vec::<Range<usize>>::new(), '_');
    for (at, letter) in name.char_indices() {
        let goes_on = previous.is_alphanumeric()
            && previous.is_numeric() == letter.is_numeric()
            && (previous.is_uppercase() || !letter.is_uppercase());
        let end = at + letter.len_utf8();
        match ranges.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            Some(range) if goes_on => range.end = end,
            _ => ranges.push(at..end),
        }
        previous = letter;
    }
    ranges
}

/// All the words and numbers of a name, in lower case.
pub(super) fn all_words(name: &str) -> Vec<String> {
    word_ranges(name).into_iter().map(|range| name[range].to_lowercase()).collect()
}

/// Where some words stand in a row among others.
pub(super) fn position_of(words: &[String], among: &[String]) -> Option<usize> {
    among.windows(words.len().max(1)).position(|window| window == words)
}

/// A name with some of its words replaced, in its own style: `MAX_HEIGHT` for `MAX_WIDTH`.
pub(super) fn renamed(name: &str, from: &[String], to: &[String]) -> Option<String> {
    let (first, ranges) = (position_of(from, &all_words(name))?, word_ranges(name));
    let old = ranges[first].start..ranges[first + from.len() - 1].end;
    let starts_upper = name[old.clone()].starts_with(char::is_uppercase);
    let spell = |(position, word): (usize, &String)| {
        let (head, rest) = word.split_at(word.ceil_char_boundary(1));
        if position > 0 || starts_upper { head.to_uppercase() + rest } else { word.clone() }
    };
    let new = match is_constant_name(name) {
        true => to.join("_").to_uppercase(),
        false => to.iter().enumerate().map(spell).collect(),
    };
    Some(format!("{}{new}{}", &name[..old.start], &name[old.end..]))
}
