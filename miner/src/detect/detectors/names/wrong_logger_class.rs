//! A class makes its logger with the name of the unrelated class that the line was copied from.

use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "wrong-logger-class",
    family: "wrong-name",
    title: "A logger is named after another class",
    why: "Its messages appear under that class's name, and obey that class's log level.",
    example: [
        "private static final Logger LOG = org.slf4j.LoggerFactory.getLogger(Basket.class);",
        "private static final Logger LOG = org.slf4j.LoggerFactory.getLogger(Shop.class);",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::ClassLiteral],
    find,
};

fn find<'t>(unit: &Unit<'t>, literal: Node<'t>) -> Option<Finding> {
    let argument = literal.receiver_of().filter(|call| call.name() == "getName").unwrap_or(literal);
    let call = argument.passed_to().filter(|call| matches!(call.name(), "getLogger" | "getLog"))?;
    let declarator = call.parent().filter(|parent| parent.kind() == Kind::Declarator)?;
    let field = declarator.parent().filter(|field| field.kind() == Kind::Field)?;
    // A logger with a name of its own is for a channel that several classes share.
    if !matches!(declarator.name().to_ascii_lowercase().trim_matches('_'), "log" | "logger") {
        return None;
    }
    let (named, class) =
        (literal.parts().next()?, field.parent()?.parent().filter(|class| class.kind() == Kind::Class)?);
    let other = named.leaves().last()?.text();
    // A helper, a subclass or an implementation may log under the name of the class that it serves.
    let is_served = class.name().contains(other)
        || unit
            .tree
            .root()
            .parts()
            .filter(|part| part.kind() != Kind::Import)
            .flat_map(Node::leaves)
            .any(|leaf| leaf.text() == other && !named.contains(leaf))
        || unit.as_supertype(unit.enclosing_types(field).first()?, &unit.written_type(named).name).is_some();
    if is_served || call.child(Role::Object).is_none() {
        return None;
    }
    let finding = Finding::new(
        literal,
        format!("The logger of `{}` is named after `{other}`", class.name()),
        format!("Nothing else in this class refers to `{other}`."),
    );
    Some(finding.with_fix(named.range(), class.name().to_owned()))
}
