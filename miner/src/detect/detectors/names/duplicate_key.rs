//! A row of `put` or setter calls sets the same key or property twice, to different values.

use super::shapes::is_repeatable;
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
    looks_at: &[Kind::ExpressionStatement],
    find,
};

/// How many statements ahead the second call is looked for.
const MAX_DISTANCE: usize = 60;

fn find<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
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
    // The same value twice is only untidy.
    if first.value.hash() == second.value.hash() || statement.role() == Role::Then {
        return None;
    }
    let owner = unit.type_of(first.object)?;
    let title = match first.key {
        // A multimap keeps both values.
        Some(key) if is_repeatable(key) && unit.is_a(first.object, "java.util.Map") => {
            format!("The key {} is put twice", quote(key.text()))
        }
        Some(_) => return None,
        // Without a getter, the method may add a value or send a signal.
        None => {
            // Overloads may set different things.
            if unit.callee(first.call)?.parameters != unit.callee(second.call)?.parameters {
                return None;
            }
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
            (key, Some(value), None) if matches!(name, "put" | "setProperty") => (Some(key), value),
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
