//! A row of `put` or setter calls sets the same key or property twice, to different values.

use rustc_hash::FxHashSet;

use super::shapes::{is_repeatable, later};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "duplicate-key",
    family: "wrong-name",
    title: "The same key or property is set twice in a row",
    why: "The first value is lost. If the line was copied, whatever it was meant to set stays unset.",
    example: [
        "void fill(Map<String, Integer> rates) {\n    rates.put(\"home\", 1);\n    rates.put(\"home\", 5);\n}",
        "void fill(Map<String, Integer> rates) {\n    rates.put(\"home\", 1);\n    rates.put(\"abroad\", 5);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &["OverwrittenKey"],
    looks_at: &[Kind::ExpressionStatement, Kind::Call],
    find,
};

/// How many statements ahead the second call is looked for.
const MAX_DISTANCE: usize = 60;

/// These replace what a key or a position holds.
const KEYED: [&str; 13] = [
    "put",
    "set",
    "setProperty",
    "setAttribute",
    "setHeader",
    "setParameter",
    "setString",
    "setInt",
    "setLong",
    "setObject",
    "putString",
    "putBoolean",
    "putExtra",
];

fn find<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
    if statement.kind() == Kind::Call {
        return in_factory(statement);
    }
    let first = Setting::of(statement)?;
    let following = std::iter::successors(statement.next_sibling(), |each| each.next_sibling());
    // Any other statement in between could use the first value.
    let mut row = following
        .take(MAX_DISTANCE)
        .map_while(Setting::of)
        .take_while(|next| next.object.hash() == first.object.hash() && !next.value.has_code(first.object));
    let second = row.find(|next| {
        next.call.name() == first.call.name() && next.key.map(Node::hash) == first.key.map(Node::hash)
    })?;
    // The same value twice is `duplicate-statement`'s, and a null switches something off for a while.
    if first.value.hash() == second.value.hash() && is_repeatable(first.value)
        || first.value.kind() == Kind::Null
        || statement.role() == Role::Then
    {
        return None;
    }
    // A bare `set` may use the object, as reflection's does, or pass over a value that is absent.
    let mut between = later(statement).map_while(Setting::of).take_while(|each| each.call != second.call);
    if between.any(|each| each.call.name() == "set") {
        return None;
    }
    let title = match first.key {
        // A multimap keeps both values.
        Some(key)
            if is_repeatable(key)
                && (first.call.name() != "put" || unit.is_a(first.object, "java.util.Map")) =>
        {
            format!("The key {} is set twice", quote(key.text()))
        }
        Some(_) => return None,
        // Without a getter, the method may add a value or send a signal.
        None => {
            // Overloads may set different things.
            if unit.callee(first.call)?.parameters != unit.callee(second.call)?.parameters {
                return None;
            }
            let owner = unit.type_of(first.object)?;
            let property = first.call.name().strip_prefix("set")?;
            ["get", "is"]
                .iter()
                .find(|prefix| unit.has_member(&owner, &format!("{prefix}{property}")) == Some(true))?;
            format!("`{}` is called twice", first.call.name())
        }
    };
    let evidence = format!(
        "{} replaces {} from line {}.",
        quote(second.value.text()),
        quote(first.value.text()),
        unit.line(statement)
    );
    // A block that was pasted twice needs one comment.
    Some(Finding {
        cause: Some(statement.parent()?.range().start),
        ..Finding::new(second.call, title, evidence)
    })
}

/// `Map.of` and `Set.of` throw for a key that they are given twice.
fn in_factory(call: Node<'_>) -> Option<Finding> {
    let class = call.child(Role::Object).filter(|_| call.name() == "of")?.text();
    let step = match class {
        "Map" | "ImmutableMap" => 2,
        "Set" => 1,
        _ => return None,
    };
    let mut seen = FxHashSet::default();
    let key = call.arguments().step_by(step).find(|key| key.is_constant() && !seen.insert(key.hash()))?;
    Some(Finding::new(
        key,
        format!("The key {} is given twice", quote(key.text())),
        format!("`{class}.of` throws an `IllegalArgumentException` for that."),
    ))
}

/// `object.put(key, value);` or `object.setName(value);`.
struct Setting<'t> {
    call: Node<'t>,
    object: Node<'t>,
    key: Option<Node<'t>>,
    value: Node<'t>,
}

impl<'t> Setting<'t> {
    fn of(statement: Node<'t>) -> Option<Self> {
        let call = statement
            .parts()
            .next()
            .filter(|call| statement.kind() == Kind::ExpressionStatement && call.kind() == Kind::Call)?;
        let (name, mut arguments) = (call.name(), call.arguments());
        let (key, value) = match (arguments.next()?, arguments.next(), arguments.next()) {
            (key, Some(value), None) if KEYED.contains(&name) => (Some(key), value),
            (value, None, _) if name.len() > 3 && name.starts_with("set") => (None, value),
            _ => return None,
        };
        Some(Self {
            call,
            object: call.child(Role::Object).filter(|object| is_repeatable(*object))?,
            key,
            value,
        })
    }
}
