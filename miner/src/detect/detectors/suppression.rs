//! The ways in which an author says that code is as meant.

use crate::detect::Detector;
use crate::java::{Kind, Node, simple_name};

/// These silence every detector.
const EVERYTHING: [&str; 2] = ["all", "precfix"];

pub(super) fn is_suppressed(detector: &Detector, at: Node<'_>) -> bool {
    let names_it = |annotation: Node<'_>| {
        let mut names = annotation.leaves().filter(|leaf| leaf.kind() == Kind::String);
        names.any(|name| {
            let name = name.text().trim_matches('"');
            let name = name.strip_prefix("PMD.").unwrap_or(name);
            [detector.id, detector.family].contains(&name)
                || EVERYTHING.contains(&name)
                || detector.suppressed_by.contains(&name)
        })
    };
    let modifiers = at.ancestors().filter_map(|outer| outer.child_of_kind(Kind::Modifiers));
    let mut annotations = modifiers.flat_map(Node::children).filter(|each| each.kind() == Kind::Annotation);
    let statement = at.ancestors().find(|outer| outer.kind().is_statement() || outer.kind() == Kind::Field);
    at.is_waived()
        || statement.is_some_and(|statement| statement.kind() != Kind::Block && statement.is_waived())
        || annotations.any(|annotation| match simple_name(annotation.name()) {
            "SuppressWarnings" => names_it(annotation),
            name => matches!(name, "SuppressFBWarnings" | "Deprecated"),
        })
}
