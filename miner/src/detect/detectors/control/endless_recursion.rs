//! A method that calls itself on every path. Mostly an overload, `super` or a delegate was meant.

use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{Step, body_around};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "endless-recursion",
    family: "other-pitfall",
    title: "A method always calls itself",
    why: "It ends in a `StackOverflowError`. Another overload, `super` or a field was probably meant.",
    example: [
        "int size;\n\nint size() {\n    return size();\n}",
        "int size;\n\nint size() {\n    return size;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.95,
    suppressed_by: &["InfiniteRecursion"],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    if call.child(Role::Object).is_some_and(|object| object.kind() != Kind::This) {
        return None;
    }
    let method = body_around(call)?
        .parent()
        .filter(|method| method.kind() == Kind::Method && method.name() == call.name())?;
    // Arguments of exactly the declared types rule out every other overload, inherited ones too.
    let is_exact = |(argument, parameter): (Node<'t>, Node<'t>)| {
        let own = parameter.declared_name();
        let declared = own.and_then(|name| unit.variable_type(unit.variable(name)?));
        unit.variable(argument).is_some_and(|variable| Some(variable.name) == own)
            || declared.is_some() && unit.type_of(argument) == declared
    };
    if call.arguments().count() != method.parameters().count()
        || !call.arguments().zip(method.parameters()).all(is_exact)
    {
        return None;
    }
    let before =
        unit.function(call)?.reachable(None, |step| step == Step::Done(call) || step == Step::Throws(call));
    // A retry in a `catch`, or a `throw` after so many rounds, is a way out.
    let is_way_out = |step: &Step<'t>| {
        *step == Step::Exit || matches!(step, Step::Done(node) if node.kind() == Kind::Throw)
    };
    if !before.contains(&Step::Done(call)) || before.iter().any(is_way_out) {
        return None;
    }
    let evidence = format!(
        "The call is to the method on line {} itself, and no path returns without making it.",
        unit.line(method.child(Role::Name)?)
    );
    Some(Finding::new(call, format!("{} calls itself without end", quote(call.name())), evidence))
}
