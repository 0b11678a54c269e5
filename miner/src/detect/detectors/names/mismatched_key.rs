//! In a row of lines that each read or store a property under the key of its name, one has another key.

use super::shapes::{call_of, earlier, later};
use super::spelling::{
    accessed_name, all_words, is_derived_name, key_of, position_of, property_words, renamed,
};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "mismatched-key",
    family: "wrong-name",
    title: "A property is paired with another property's key",
    why: "It gets the wrong value, and its own key is ignored.",
    example: [
        "void load(Properties settings) {\n    String host = settings.getProperty(\"host\");\n    String user = settings.getProperty(\"user\");\n    String password = settings.getProperty(\"user\");\n    System.out.println(host + user + password);\n}",
        "void load(Properties settings) {\n    String host = settings.getProperty(\"host\");\n    String user = settings.getProperty(\"user\");\n    String password = settings.getProperty(\"password\");\n    System.out.println(host + user + password);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.75,
    suppressed_by: &[],
    looks_at: &[Kind::ExpressionStatement, Kind::Local],
    find,
};

/// How many statements on either side are read.
const MAX_DISTANCE: usize = 8;

/// This many regular lines show that keys and properties are named alike.
const MIN_REGULAR: usize = 2;

const MAX_NODES: usize = 60;

fn find<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
    let line = Line::of(statement)?;
    let (words, key_words) = (property_words(line.property), all_words(line.key_name()));
    // A key may be short for the property, and an enum's `name()` is no property.
    let is_loose =
        words.ends_with(&key_words) || line.is_store && matches!(line.property, "name" | "toString");
    if line.is_regular() || is_loose || is_derived_name(line.property) {
        return None;
    }
    let others = earlier(unit, statement).take(MAX_DISTANCE).chain(later(statement).take(MAX_DISTANCE));
    let regular = Vec::from_iter(others.filter_map(Line::of).filter(|other| {
        other.is_regular() && other.call.name() == line.call.name() && other.is_store == line.is_store
    }));
    if regular.len() < MIN_REGULAR {
        return None;
    }
    // One value may be read in two forms, and then the names overlap.
    let is_unrelated = |other: &Line<'t>| !key_of(line.property).contains(&key_of(other.property));
    let repeated = regular.iter().find(|other| {
        !line.is_store
            && other.key.hash() == line.key.hash()
            && other.call.child(Role::Object).map(Node::hash) == line.call.child(Role::Object).map(Node::hash)
            && other.conversion == line.conversion
            && is_unrelated(other)
    });
    let own_key = regular.iter().filter(|other| other.key.kind() != Kind::String).find_map(|other| {
        let theirs = property_words(other.property);
        let all = all_words(other.key_name());
        let start = position_of(&theirs, &all)?;
        let is_of_family =
            key_words.starts_with(&all[..start]) && key_words.ends_with(&all[start + theirs.len()..]);
        let meant = renamed(other.key_name(), &theirs, &words).filter(|_| is_of_family)?;
        let exists = match line.key.kind() {
            Kind::Name => unit.visible_variables(&meant, line.key).next().is_some(),
            Kind::FieldAccess => unit.has_member(&unit.receiver_type(line.key)?, &meant)?,
            _ => false,
        };
        (exists && statement.member()?.leaves().all(|leaf| leaf.text() != meant)).then_some(meant)
    });
    let evidence = match (own_key, repeated) {
        (Some(meant), _) => format!(
            "The lines around it pair each property with the key of its name, and `{meant}` is not used here."
        ),
        (None, Some(other)) => {
            format!("Line {} already reads that key, for `{}`.", unit.line(other.key), other.property)
        }
        (None, None) => return None,
    };
    Some(Finding::new(
        line.key,
        format!("`{}` is paired with the key {}", line.property, quote(line.key.text())),
        evidence,
    ))
}

/// `property = source.get(KEY)`, `setProperty(source.get(KEY))` or `target.put(KEY, property)`.
struct Line<'t> {
    property: &'t str,
    key: Node<'t>,
    call: Node<'t>,
    is_store: bool,
    /// The call that makes the property's value out of the key's.
    conversion: &'t str,
}

impl<'t> Line<'t> {
    fn of(statement: Node<'t>) -> Option<Self> {
        let code = statement.parts().last().filter(|_| statement.indices().len() <= MAX_NODES)?;
        let key_of_call = |call: Node<'t>| {
            let key = call.arguments().next().filter(|_| call.kind() == Kind::Call)?;
            (key.kind() == Kind::String || key.is_constant() && accessed_name(key).is_some()).then_some(key)
        };
        let (property, value) = match (code.kind(), &Vec::from_iter(code.arguments())[..]) {
            (Kind::Declarator, _) => (code.name(), code.child(Role::Value)?),
            (Kind::Assignment, _) => (accessed_name(code.child(Role::Left)?)?, code.child(Role::Right)?),
            (Kind::Call, &[value]) if code.name().starts_with("set") => (code.name(), value),
            (Kind::Call, &[_, value]) if !value.is_constant() => {
                let call = call_of(statement)?;
                return Some(Self {
                    property: accessed_name(value)?,
                    key: key_of_call(call)?,
                    call,
                    is_store: true,
                    conversion: "",
                });
            }
            _ => return None,
        };
        let lookups = value.descendants().filter_map(|call| Some((call, key_of_call(call)?)));
        let [(call, key)] = Vec::from_iter(lookups)[..] else { return None };
        Some(Self { property, key, call, is_store: false, conversion: value.callee_name() })
    }

    fn key_name(&self) -> &'t str {
        accessed_name(self.key).unwrap_or(self.key.text())
    }

    fn is_regular(&self) -> bool {
        all_words(self.key_name()).concat().contains(&key_of(self.property))
    }
}
