//! `width = box.getWidth(); height = box.getWidth();`: a line was copied, and only one of its names was
//! changed.

use super::shapes::nearby;
use super::spelling::{accessed_name, is_derived_name, key_of};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "copied-name",
    family: "wrong-name",
    title: "A copied line kept a name",
    why: "One value is stored twice, and the other is never read.",
    example: [
        "int width;\nint height;\n\nShop(int width, int height) {\n    this.width = width;\n    this.height = width;\n}",
        "int width;\nint height;\n\nShop(int width, int height) {\n    this.width = width;\n    this.height = height;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::Call, Kind::Name, Kind::FieldAccess],
    find,
};

/// Where the source's class is unknown, this many regular lines show that names match on both sides.
const MIN_REGULAR_LINES: usize = 4;

fn find<'t>(unit: &Unit<'t>, source: Node<'t>) -> Option<Finding> {
    let (read, target) = (accessed_name(source)?, target_of(source)?);
    let wanted = key_of(target);
    if wanted == key_of(read) || is_derived_name(target) {
        return None;
    }
    // `id` and `orderId` are two names for one thing.
    if key_of(read) == "id" && wanted.ends_with("id") || key_of(read).ends_with(&wanted) {
        return None;
    }
    let tested = tested_before(source).filter(|tested| key_of(tested.name()) == wanted);
    let block = tested.unwrap_or(source).enclosing(&[Kind::Block])?;
    let is_regular = |other: &Node<'t>| {
        accessed_name(*other)
            .zip(target_of(*other))
            .is_some_and(|(read, target)| key_of(read) == key_of(target))
    };
    let original =
        nearby(unit, source, block).filter(|other| other.hash() == source.hash()).find(is_regular)?;
    // A conversion that only this line has may well derive the one value from the other.
    let conversion =
        |value: Node<'t>| value.passed_to().filter(|_| direct_target(value).is_none()).map(Node::callee_name);
    if conversion(source) != conversion(original) {
        return None;
    }
    let meant = match source.child(Role::Object) {
        None => unused_parameter(unit, source, &wanted)?.to_owned(),
        Some(object) => {
            let siblings = Vec::from_iter(nearby(unit, source, block).filter(|other| {
                Some(*other) != tested
                    && other.child(Role::Object).is_some_and(|own| own.hash() == object.hash())
            }));
            // The author knows of the other value, and chose this one.
            if object.kind() == Kind::This || siblings.iter().any(|other| key_of(other.name()) == wanted) {
                return None;
            }
            let names = spellings(target, source.kind() == Kind::Call);
            let owner = unit.type_of(object)?;
            match names.iter().find(|name| unit.has_member(&owner, name) == Some(true)) {
                Some(name) => name.clone(),
                None if unit.has_member(&owner, read).is_none()
                    && siblings.into_iter().filter(is_regular).count() >= MIN_REGULAR_LINES =>
                {
                    target.to_owned()
                }
                None => return None,
            }
        }
    };
    let hint = if meant == target && source.kind() != Kind::Name {
        String::new()
    } else {
        format!(", and `{meant}` is stored nowhere")
    };
    Some(Finding::new(
        source,
        format!("`{target}` gets the value of `{read}`"),
        format!(
            "Line {} already gives {} to `{}`{hint}.",
            unit.line(original),
            quote(source.text()),
            target_of(original)?
        ),
    ))
}

/// The `x` of an `if (x != null)` or `if (x > 0)` whose branch holds the value.
fn tested_before(value: Node<'_>) -> Option<Node<'_>> {
    let choice = value.enclosing(&[Kind::If])?;
    let condition = choice.child(Role::Condition)?.without_parentheses();
    let is_for_presence =
        matches!(condition.operator(), "!=" | ">") && condition.child(Role::Right)?.kind().is_literal();
    condition
        .child(Role::Left)
        .filter(|_| is_for_presence && choice.child(Role::Then).is_some_and(|branch| branch.contains(value)))
}

/// The variable or setter that takes a value, directly or through one conversion.
fn target_of(value: Node<'_>) -> Option<&str> {
    direct_target(value).or_else(|| direct_target(value.passed_to().filter(|_| value.kind() == Kind::Call)?))
}

fn direct_target(value: Node<'_>) -> Option<&str> {
    let parent = value.parent()?;
    match (parent.kind(), value.role()) {
        (Kind::Declarator, Role::Value) => Some(parent.name()),
        (Kind::Assignment, Role::Right) if parent.operator() == "=" => {
            accessed_name(parent.child(Role::Left)?)
        }
        (Kind::Arguments, _) if parent.children().nth(3).is_none() => {
            let call = parent.parent()?;
            // A builder's methods have no prefix, but stand in a chain.
            (call.name().starts_with("set")
                || call.name().starts_with("with")
                || call.receiver_of().is_some())
            .then(|| call.name())
        }
        _ => None,
    }
}

/// The names under which the source's class would offer what `target` takes.
fn spellings(target: &str, is_getter: bool) -> Vec<String> {
    let bare = ["set", "with"]
        .iter()
        .find_map(|prefix| target.strip_prefix(prefix))
        .filter(|rest| rest.starts_with(char::is_uppercase));
    let bare = bare.unwrap_or(target);
    let (first, rest) = bare.split_at(bare.ceil_char_boundary(1));
    let (upper, plain) = (first.to_uppercase(), format!("{}{rest}", first.to_lowercase()));
    if is_getter { vec![format!("get{upper}{rest}"), format!("is{upper}{rest}"), plain] } else { vec![plain] }
}

fn unused_parameter<'t>(unit: &Unit<'t>, source: Node<'t>, wanted: &str) -> Option<&'t str> {
    let mut names = source.member()?.parameters().filter_map(Node::declared_name);
    let name = names.find(|name| key_of(name.text()) == wanted)?;
    let parameter = unit.variable(name)?;
    (unit.uses(parameter).is_empty() && unit.variable_type(parameter)? == unit.type_of(source)?)
        .then(|| name.text())
}
