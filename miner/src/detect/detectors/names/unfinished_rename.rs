//! Code was copied and a word in its names was replaced, as `x` by `y`, in all places but one.

use std::ops::Range;

use super::shapes::{earlier, is_found_by, later, nearby, presence_test};
use super::spelling::{all_words, is_derived_name, position_of, renamed};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unfinished-rename",
    family: "wrong-name",
    title: "A copy of some code was renamed in all places but one",
    why: "The copy still works on a value that belongs to the original.",
    example: [
        "int area(int boxWidth, int boxHeight, int maxWidth, int maxHeight) {\n    int width = Math.min(boxWidth, maxWidth);\n    int height = Math.min(boxHeight, maxWidth);\n    return width * height;\n}",
        "int area(int boxWidth, int boxHeight, int maxWidth, int maxHeight) {\n    int width = Math.min(boxWidth, maxWidth);\n    int height = Math.min(boxHeight, maxHeight);\n    return width * height;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.75,
    suppressed_by: &[],
    looks_at: &[
        Kind::ExpressionStatement,
        Kind::Local,
        Kind::If,
        Kind::Field,
        Kind::Method,
        Kind::Binary,
        Kind::Call,
    ],
    find,
};

/// Less code is alike by chance, and more is seldom copied unchanged.
const NODES: Range<usize> = 7..400;

/// How many statements away the original is looked for.
const MAX_DISTANCE: usize = 4;

const ENDS: [&str; 11] =
    ["start", "begin", "end", "from", "to", "min", "max", "first", "last", "lower", "upper"];

/// These know particular cases, and explain them better.
const PARTICULAR: [&str; 8] = [
    "copied-name",
    "duplicate-statement",
    "identical-operands",
    "mismatched-comparison",
    "mismatched-key",
    "wrong-accessor",
    "wrong-delegate",
    "wrong-null-check",
];

fn find<'t>(unit: &Unit<'t>, copy: Node<'t>) -> Option<Finding> {
    let parent = copy.parent()?;
    let is_joined = parent.kind() == Kind::Binary && matches!(parent.operator(), "&&" | "||");
    let size = extent(copy).len();
    if !NODES.contains(&size) || copy.is_expression() && !is_joined && parent.kind() != Kind::Arguments {
        return None;
    }
    let operand = is_joined.then(|| parent.child(Role::Left)?.child(Role::Right)).flatten();
    let chained = [copy.parent().filter(|_| copy.role() == Role::Else), copy.child(Role::Else), operand];
    let others = earlier(unit, copy).take(MAX_DISTANCE).chain(later(copy).take(MAX_DISTANCE));
    let twins = Vec::from_iter(
        (others.chain(chained.into_iter().flatten()))
            .filter(|other| extent(*other).len() == size && other.hash() != copy.hash())
            .filter_map(|other| Some((other, paired_names(unit, other, copy)?))),
    );
    let (original, (kept, meant, (old, new))) =
        twins.iter().find_map(|(other, pairs)| Some((*other, kept_name(unit, copy, pairs)?)))?;
    // What a third copy has as well is common to them all.
    let shares =
        |pairs: &[Pair<'t>]| pairs.iter().any(|(theirs, own)| *own == kept && theirs.text() == kept.text());
    if twins.iter().filter(|(_, pairs)| shares(pairs)).count() > 1 || is_found_by(unit, copy, &PARTICULAR) {
        return None;
    }
    Some(Finding::new(
        kept,
        format!("`{}` was probably meant to be `{meant}`", kept.text()),
        format!(
            "This repeats the code on line {} with `{}` in place of `{}`, but keeps `{}`.",
            unit.line(original),
            new.text(),
            old.text(),
            kept.text()
        ),
    ))
}

/// A name or string of the original, and what stands in its place in the copy.
type Pair<'t> = (Node<'t>, Node<'t>);

/// The nodes of some code, without the `else if` that may follow it.
fn extent(code: Node<'_>) -> Range<u32> {
    let rest = code.child(Role::Else).filter(|next| next.kind() == Kind::If);
    code.index()..rest.map_or(code.indices().end, |next| next.index() - 1)
}

/// `None` unless the two differ in names and literals alone.
fn paired_names<'t>(unit: &Unit<'t>, original: Node<'t>, copy: Node<'t>) -> Option<Vec<Pair<'t>>> {
    let mut pairs = Vec::new();
    for (a, b) in extent(original).zip(extent(copy)).map(|(a, b)| (unit.tree.node(a), unit.tree.node(b))) {
        let is_syntax = a.kind() == Kind::Token && a.parent_kind() != Kind::String;
        if a.kind() != b.kind() || is_syntax && a.text() != b.text() {
            return None;
        }
        if matches!(a.kind(), Kind::Name | Kind::String) {
            pairs.push((a, b));
        }
    }
    Some(pairs)
}

/// The words that were replaced, and their replacement. An insertion takes a neighbouring word along.
fn replacement((old, new): Pair<'_>) -> (Vec<String>, Vec<String>) {
    let (old, new) = (all_words(old.text()), all_words(new.text()));
    let mut start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let mut end =
        old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    if start + end == old.len() {
        if start > 0 { start -= 1 } else { end = end.saturating_sub(1) }
    }
    (old[start..old.len() - end].to_vec(), new[start..new.len() - end].to_vec())
}

/// The name that was left as it was, what it would have become, and a name that was changed.
fn kept_name<'t>(
    unit: &Unit<'t>,
    copy: Node<'t>,
    pairs: &[Pair<'t>],
) -> Option<(Node<'t>, String, Pair<'t>)> {
    let differing = || pairs.iter().copied().filter(|(old, new)| old.text() != new.text());
    let changed = Vec::from_iter(differing().filter(|(old, _)| old.kind() == Kind::Name));
    let example = changed.first().copied().or_else(|| differing().next())?;
    let (from, to) = replacement(example);
    let is_insertion = position_of(&from, &to).is_some();
    // Several different changes make other code, not a renamed copy.
    if to.is_empty() || changed.iter().any(|pair| replacement(*pair) != (from.clone(), to.clone())) {
        return None;
    }

    // A comment may give the reason for a line that differs in one name.
    let above = copy.source()[..copy.range().start].rsplit('\n').nth(1).unwrap_or_default();
    if changed.len() < 2 && above.trim_start().starts_with("//") {
        return None;
    }
    // So does a copy that has both in one name, as `from1To2` has.
    let has_both =
        |name: &str| [&from, &to].iter().all(|words| position_of(words, &all_words(name)).is_some());
    if !is_insertion && changed.iter().any(|(_, new)| has_both(new.text())) {
        return None;
    }
    // An original that has both words relates the two things to each other.
    if pairs.iter().any(|(old, _)| position_of(&to, &all_words(old.text())).is_some())
        || changed.len() < 2 && is_derived_name(&to.join("_"))
    {
        return None;
    }
    let unchanged = pairs.iter().filter(|(old, new)| new.kind() == Kind::Name && old.text() == new.text());
    let (kept, fixed): (Vec<_>, Vec<_>) = unchanged
        .filter_map(|(_, new)| Some((*new, renamed(new.text(), &from, &to)?)))
        .partition(|(name, meant)| exists(unit, *name, meant));
    let (name, meant) = kept.first()?.clone();
    // The two ends of a range are often computed from one of them, though not stored in one.
    let are_ends = [&from, &to].iter().all(|words| ENDS.contains(&words.concat().as_str()));
    if changed.len() < 3 && are_ends && !name.text().starts_with("set") {
        return None;
    }
    // The word has another sense where it is a whole verb, or where a name beside it has no counterpart.
    let is_verb =
        name.role() == Role::Name && name.parent_kind() == Kind::Call && all_words(name.text()) == from;
    let statement = name.enclosing_statement().unwrap_or(copy);
    if is_verb || fixed.iter().any(|(other, _)| statement.contains(*other)) {
        return None;
    }
    // One changed name says little about a plain alias, a numbered name, or a method, whose words may mean something else.
    let call = name.parent().filter(|_| name.role() == Role::Name);
    let is_weak = name.parent_kind() == Kind::Declarator
        || to.iter().all(|word| word.starts_with(char::is_numeric))
        || call.is_some_and(|call| {
            call.receiver_of().is_some() || call.kind() == Kind::Call && changed.len() == 1
        })
        || is_insertion && call.is_none()
        // Two arguments in a row are often two properties of one object.
        || copy.parent_kind() == Kind::Arguments && name.receiver_of() == Some(copy) && copy.arguments().next().is_none();
    if changed.len() < 2 && is_weak {
        return None;
    }
    // The copy may build on what the original has just computed.
    let is_result =
        |old: Node<'t>| old.is_written() || old.parent_kind() == Kind::Declarator && old.role() == Role::Name;
    if kept.iter().any(|(other, _)| other.text() != name.text())
        || pairs.iter().any(|(old, _)| old.text() == name.text() && is_result(*old))
    {
        return None;
    }
    // A copy that has both names may well mean both, unless it only tests the new one or has it nearly everywhere.
    let replaced = Vec::from_iter(changed.iter().filter(|(_, new)| new.text() == meant));
    let tested = copy.child(Role::Condition).and_then(presence_test).map(|(subject, _)| subject);
    let is_clear = match replaced[..] {
        [] => !is_insertion || differing().count() == 1,
        [(_, only)] => tested.is_some_and(|subject| subject.contains(*only)),
        _ => replaced.len() > kept.len(),
    };
    is_clear.then_some((name, meant, example))
}

/// Whether `other` could be written in place of a name.
fn exists<'t>(unit: &Unit<'t>, name: Node<'t>, other: &str) -> bool {
    if name.is_expression() {
        let Some(own) = unit.variable(name).and_then(|variable| unit.variable_type(variable)) else {
            return false;
        };
        // A variable cannot be computed from itself, and is not assigned to itself.
        let target = name
            .parent()
            .filter(|_| name.role() == Role::Right)
            .and_then(|store| store.child(Role::Left))
            .filter(|left| left.is_written());
        return unit.visible_variables(other, name).any(|variable| {
            target
                .and_then(|left| unit.variable_of(left))
                .is_none_or(|assigned| assigned.name != variable.name)
                && !variable.name.parent().is_some_and(|declarator| declarator.contains(name))
                && unit.variable_type(variable).as_ref() == Some(&own)
        });
    }
    let Some(access) = name.parent().filter(|parent| matches!(parent.kind(), Kind::Call | Kind::FieldAccess))
    else {
        return false;
    };
    let object = access.child(Role::Object).filter(|object| object.kind() != Kind::This).map(Node::hash);
    if object.is_none() && name.member().is_some_and(|member| member.name() == other) {
        return false;
    }
    // The class may be out of sight, and then other code shows that it has the member, and what for.
    let asked = |call: Node<'t>| call.receiver_of().map(Node::name);
    let shows = |node: Node<'t>| {
        node.kind() == access.kind()
            && node.name() == other
            && node.child(Role::Object).map(Node::hash) == object
            && (asked(access).is_none() || asked(node) == asked(access))
    };
    let Some(owner) = unit.receiver_type(access) else {
        return nearby(unit, name, unit.tree.root()).any(shows);
    };
    // A member of another type could not stand here, unless its result is dropped.
    let is_alike = access.parent_kind() == Kind::ExpressionStatement
        || unit
            .result_class(&owner, name.text())
            .zip(unit.result_class(&owner, other))
            .is_none_or(|(own, theirs)| own == theirs);
    is_alike
        && unit.has_member(&owner, other).unwrap_or_else(|| nearby(unit, name, unit.tree.root()).any(shows))
}
