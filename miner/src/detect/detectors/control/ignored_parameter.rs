//! A method that hands its work on, and passes a constant or nothing where it has a parameter to pass.

use super::guards::guards;
use super::statements::{following, mentions};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "ignored-parameter",
    family: "lost-value",
    title: "A method does not pass on its parameter",
    why: "Whatever callers give for it has no effect.",
    example: [
        "int pad(int size, int margin) {\n    return pad(size, 0, 1);\n}\n\nint pad(int size, int margin, int sides) {\n    return size + margin * sides;\n}",
        "int pad(int size, int margin) {\n    return pad(size, margin, 1);\n}\n\nint pad(int size, int margin, int sides) {\n    return size + margin * sides;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.72,
    suppressed_by: &["UnusedVariable", "UnusedFormalParameter", "unused"],
    looks_at: &[Kind::Method, Kind::Constructor],
    find,
};

fn find<'t>(unit: &Unit<'t>, method: Node<'t>) -> Option<Finding> {
    in_forwarder(unit, method).or_else(|| left_out(unit, method))
}

/// A wrapper that hands a call to its delegate's shorter overload, without its own last parameter.
fn left_out<'t>(unit: &Unit<'t>, method: Node<'t>) -> Option<Finding> {
    let parameters = Vec::from_iter(method.parameters().map(Node::name));
    let (last, others) = parameters.split_last().filter(|(_, others)| !others.is_empty())?;
    let is_shorter = |call: &Node<'t>| {
        call.kind() == Kind::Call
            && call.name() == method.name()
            && call.arguments().map(Node::text).eq(others.iter().copied())
    };
    let call = method.child(Role::Body)?.descendants().filter(is_shorter).last()?;
    let delegate =
        call.child(Role::Object).filter(|object| matches!(object.kind(), Kind::Name | Kind::FieldAccess))?;
    // A parameter that is the receiver is passed on in that way.
    if mentions(delegate, last) {
        return None;
    }
    // The delegate has the longer one too, if it is of the type that declares this method.
    let declaring =
        unit.declaring_type(unit.enclosing_types(method).first()?, method.name(), parameters.len());
    // A branch on the parameter or on the delegate's class, or a later use, shows that it has been thought of.
    let is_heeded = call
        .ancestors()
        .take_while(|outer| *outer != method)
        .any(|outer| following(outer).any(|later| mentions(later, last)))
        || guards(unit, call).iter().any(|guard| {
            mentions(guard.test, last)
                || guard.test.kind() == Kind::InstanceOf && guard.test.has_code(delegate)
        });
    (!is_heeded && unit.is_a(delegate, &declaring.name)).then(|| {
        let evidence = format!(
            "{} has the overload that takes it, and this calls the one without.",
            quote(delegate.text())
        );
        Finding::new(call, format!("{} is not passed on", quote(last)), evidence)
    })
}

fn in_forwarder<'t>(unit: &Unit<'t>, method: Node<'t>) -> Option<Finding> {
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
        Some(object)
            if object.kind() == Kind::Super
                || object.is_constant()
                || unit.class_of_qualifier(object).is_some() =>
        {
            return None;
        }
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
    let finding = Finding::new(*passed, format!("{name} is not passed on"), evidence);
    // Another class's parameter of that name may be of another type.
    let own = unit.variable(ignored.declared_name()?).and_then(|variable| unit.variable_type(variable));
    Some(match call.child(Role::Object).is_none() || own.is_some() && own == unit.expected_type(*passed) {
        true => finding.with_fix(passed.range(), ignored.name().to_owned()),
        false => finding,
    })
}
