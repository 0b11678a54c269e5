//! Two flags have the same bit, or two constants of a numbered list have the same number.

use rustc_hash::FxHashMap;

use super::shapes::class_members;
use super::spelling::all_words;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "duplicate-constant",
    family: "wrong-name",
    title: "Two constants that should differ have the same value",
    why: "Code that goes by the value cannot tell them apart.",
    example: [
        "static final int OPEN_BIT = 1 << 0;\nstatic final int PAID_BIT = 1 << 1;\nstatic final int SENT_BIT = 1 << 2;\nstatic final int LOST_BIT = 1 << 2;",
        "static final int OPEN_BIT = 1 << 0;\nstatic final int PAID_BIT = 1 << 1;\nstatic final int SENT_BIT = 1 << 2;\nstatic final int LOST_BIT = 1 << 3;",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::ClassBody],
    find,
};

/// A list with this many values, and no other repeat, is meant to have none.
const MIN_DISTINCT: usize = 3;

/// Such a constant is another name for one of the list.
const ALIASES: [&str; 12] = [
    "default", "min", "max", "first", "last", "all", "mask", "unknown", "latest", "current", "count", "size",
];

/// The parameters of an enum's constructor that tell its constants apart.
const IDENTIFYING: [&str; 5] = ["code", "id", "value", "index", "number"];

/// A constant's declaration and name, and its value.
type Entry<'t> = (Node<'t>, &'t str, Node<'t>);

fn find<'t>(unit: &Unit<'t>, body: Node<'t>) -> Option<Finding> {
    let fields = Vec::from_iter(
        class_members(body).filter(|member| member.kind() == Kind::Field).filter_map(|field| {
            let declarator = field
                .child_of_kind(Kind::Declarator)
                .filter(|_| field.declared_name().is_some_and(Node::is_constant))?;
            Some((field, declarator.name(), declarator.child(Role::Value)?.without_parentheses()))
        }),
    );
    let is_bit = |value: Node<'t>| value.operator() == "<<" && matches!(value.keyword(), "1" | "1L");
    let is_one_list = |a: &Entry<'t>, b: &Entry<'t>| {
        let (mine, theirs) = (all_words(a.1), all_words(b.1));
        // The numbers of a list rise, and a new list starts afresh.
        let rises = |a: Option<Node<'t>>, b: Option<Node<'t>>, step: i64| {
            a.and_then(number)
                .zip(b.and_then(number))
                .is_some_and(|(a, b)| (0..=step).contains(&b.saturating_sub(a)))
        };
        match is_bit(a.2) && is_bit(b.2) {
            true => rises(a.2.child(Role::Right), b.2.child(Role::Right), 1),
            // Hexadecimal codes are taken from a protocol, whose dialects may share one, unless they are flags.
            false if a.2.text().starts_with("0x") => {
                let is_next_flag =
                    |(a, b): (i64, i64)| a.count_ones() == 1 && (a == b || a.checked_mul(2) == Some(b));
                mine.first() == theirs.first() && number(a.2).zip(number(b.2)).is_some_and(is_next_flag)
            }
            // The names of one list differ only in their last words.
            false => {
                let shared = mine.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
                shared > 0 && shared + 2 >= mine.len().min(theirs.len()) && rises(Some(a.2), Some(b.2), 1)
            }
        }
    };
    let (first, second) =
        fields.chunk_by(is_one_list).find_map(repeat_in).or_else(|| repeat_in(&codes(body)?))?;
    Some(Finding::new(
        second.2,
        format!("`{}` has the same value as `{}`", second.1, first.1),
        format!(
            "Line {} has {} too, while the other constants of the list all differ.",
            unit.line(first.2),
            quote(first.2.text())
        ),
    ))
}

fn number(literal: Node<'_>) -> Option<i64> {
    let digits = (literal.kind() == Kind::Integer).then(|| literal.text().trim_end_matches(['l', 'L']))?;
    digits.strip_prefix("0x").map_or_else(|| digits.parse().ok(), |hex| i64::from_str_radix(hex, 16).ok())
}

/// The constants of an enum with the numbers that identify them.
fn codes(body: Node<'_>) -> Option<Vec<Entry<'_>>> {
    let constructor = body.child_of_kind(Kind::EnumMembers)?.child_of_kind(Kind::Constructor)?;
    let name = all_words(constructor.parameters().next()?.name());
    // Errors that share an HTTP status are told apart by something else.
    if !IDENTIFYING.contains(&name.last()?.as_str())
        || name.iter().any(|word| word == "http" || word == "status")
    {
        return None;
    }
    let constants = body.parts().filter(|part| part.kind() == Kind::EnumConstant);
    Some(Vec::from_iter(constants.filter_map(|constant| {
        let value = constant.arguments().next()?;
        number(value).filter(|code| ![0, 200, 400, 401, 403, 404, 500].contains(code))?;
        Some((constant, constant.name(), value))
    })))
}

fn repeat_in<'t>(list: &[Entry<'t>]) -> Option<(Entry<'t>, Entry<'t>)> {
    let is_own = |entry: &&Entry<'t>| {
        entry.0.annotation("Deprecated").is_none()
            && !all_words(entry.1).iter().any(|word| ALIASES.contains(&word.as_str()))
    };
    let mut seen = FxHashMap::default();
    let repeats = Vec::from_iter(
        list.iter().filter(is_own).filter_map(|entry| Some((seen.insert(entry.2.hash(), *entry)?, *entry))),
    );
    // A long list may have had the accident more than once.
    let is_rare = seen.len() >= MIN_DISTINCT && repeats.len() <= 1 + seen.len() / 20;
    repeats.first().copied().filter(|_| is_rare)
}
