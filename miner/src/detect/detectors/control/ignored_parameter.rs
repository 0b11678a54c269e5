//! An overload that forwards to another, and passes a constant where it has a parameter of that name.

use super::statements::mentions;
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "ignored-parameter",
    family: "lost-value",
    title: "An overload does not pass on its parameter",
    why: "Whatever callers give for it has no effect.",
    example: [
        "int pad(int size, int margin) {\n    return pad(size, 0, 1);\n}\n\nint pad(int size, int margin, int sides) {\n    return size + margin * sides;\n}",
        "int pad(int size, int margin) {\n    return pad(size, margin, 1);\n}\n\nint pad(int size, int margin, int sides) {\n    return size + margin * sides;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.88,
    suppressed_by: &["UnusedVariable", "UnusedFormalParameter", "unused"],
    looks_at: &[Kind::Method, Kind::Constructor],
    find,
};

fn find<'t>(unit: &Unit<'t>, method: Node<'t>) -> Option<Finding> {
    let body = method.child(Role::Body)?;
    let only = body.parts().next().filter(|_| body.parts().nth(1).is_none())?;
    let call = match only.kind() {
        Kind::ConstructorCall if only.keyword() == "this" => only,
        Kind::Return | Kind::ExpressionStatement => {
            only.parts().next().filter(|call| call.kind() == Kind::Call && call.name() == method.name())?
        }
        _ => return None,
    };
    let ignored = method.parameters().find(|each| !each.name().is_empty() && !mentions(body, each.name()))?;
    let arguments = Vec::from_iter(call.arguments());
    let position = match call.child(Role::Object).filter(|object| object.kind() != Kind::This) {
        // Another implementation may be given other arguments on purpose.
        Some(object) if object.kind() == Kind::Super || object.is_constant() => return None,
        Some(_) => unit.summary(call)?.parameters.iter().position(|each| each.name == ignored.name())?,
        None => {
            let is_overload = |other: &Node<'t>| {
                *other != method
                    && other.name() == method.name()
                    && other.parameters().count() == arguments.len()
            };
            let is_same = |other: Node<'t>| {
                other.name() == ignored.name()
                    && other.child(Role::Type).map(Node::hash) == ignored.child(Role::Type).map(Node::hash)
            };
            method
                .parent()?
                .parts()
                .filter(is_overload)
                .find_map(|other| other.parameters().position(is_same))?
        }
    };
    let passed = arguments.get(position).filter(|passed| passed.is_constant())?;
    let name = quote(ignored.name());
    let evidence =
        format!("The call passes {} for {name}, and nothing else reads the parameter.", quote(passed.text()));
    Some(
        Finding::new(*passed, format!("{name} is not passed on"), evidence)
            .with_fix(passed.range(), ignored.name().to_owned()),
    )
}
