//! `name.trim();`: a call that changes nothing, and whose result is thrown away.

use super::statements::{expression_of, following, local_named, mentions};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "discarded-result",
    family: "lost-value",
    title: "The result of a call without effect is discarded",
    why: "The statement does nothing unless its result is assigned, returned or passed on.",
    example: [
        "String clean(String name) {\n    name.trim();\n    return name;\n}",
        "String clean(String name) {\n    name = name.trim();\n    return name;\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.92,
    suppressed_by: &[
        "ReturnValueIgnored",
        "CheckReturnValue",
        "ResultOfMethodCallIgnored",
        "UselessOperationOnImmutable",
    ],
    looks_at: &[Kind::ExpressionStatement],
    find,
};

/// Classes with the starts of their methods' names that only compute. Those that people call to see
/// whether they throw, such as `parse` and `intValueExact`, are left out.
const PURE: [(&str, &str); 15] = [
    ("java.util.Objects", "isNull nonNull equals"),
    ("java.util.Comparator", "reversed thenComparing"),
    ("org.joda.time.", "plus minus with"),
    ("reactor.core.publisher.Mono", "map flatMap filter then doOn onError switchIfEmpty timeout retry"),
    ("reactor.core.publisher.Flux", "map flatMap filter then doOn onError switchIfEmpty timeout retry"),
    ("org.apache.commons.lang3.ArrayUtils", "add remove insert subarray"),
    (
        "java.lang.String",
        "trim strip replace substring to concat format join split equals contains startsWith endsWith is indexOf valueOf",
    ),
    (
        "java.math.Big",
        "add subtract multiply divide remainder mod negate abs pow setScale round strip movePoint max min shift setBit clearBit and or xor compareTo",
    ),
    ("java.time.", "plus minus with at truncatedTo multipliedBy dividedBy negated isBefore isAfter"),
    ("java.util.stream.", "filter map flatMap sorted distinct limit skip peek boxed takeWhile dropWhile"),
    ("java.util.Optional", "filter is"),
    ("java.lang.Math", "abs max min round floor ceil pow sqrt"),
    ("java.nio.file.Path", "resolve normalize toAbsolutePath relativize"),
    ("java.util.Arrays", "copyOf asList stream toString equals"),
    ("java.util.Collections", "unmodifiable synchronized empty singleton"),
];

/// Text helpers that several libraries have under these names.
const PURE_HELPERS: [&str; 8] =
    ["trim", "strip", "replace", "substring", "remove", "is", "default", "capitalize"];

fn find<'t>(unit: &Unit<'t>, statement: Node<'t>) -> Option<Finding> {
    let call = expression_of(statement).filter(|call| call.kind() == Kind::Call)?;
    let Some(object) = call.child(Role::Object) else { return lost_update(unit, statement, call) };
    let name = call.name();
    // The arm of a switch expression is its value. In a `try`, the call may be a probe.
    let is_probe = statement
        .parent()?
        .parent()
        .is_some_and(|outer| outer.kind() == Kind::Try && outer.child_of_kind(Kind::Catch).is_some())
        && following(statement).next().is_none_or(|next| next.kind() == Kind::Return);
    if statement.parent_kind() == Kind::SwitchRule || object.kind() == Kind::Super || is_probe {
        return None;
    }
    let owner = unit.receiver_type(call)?.name;
    let is_listed = PURE.iter().any(|(class, starts)| {
        let is_class = owner == *class
            || owner.starts_with(class)
                && !class.starts_with("java.lang")
                && !["Builder", "Sink"].iter().any(|end| owner.ends_with(end));
        is_class && starts.split(' ').any(|start| name.starts_with(start))
    });
    let is_helper = owner.starts_with("org.apache.commons.lang")
        && owner.ends_with(".StringUtils")
        && PURE_HELPERS.iter().any(|start| name.starts_with(start));
    let title = format!("The result of {} is discarded", quote(&format!("{name}()")));
    if !is_listed && !is_helper {
        return None;
    }
    let evidence = match unit.type_of(object) {
        Some(_) => format!("It returns its result, and leaves {} as it was.", quote(object.text())),
        None => "It returns its result, and leaves its arguments as they were.".to_owned(),
    };
    let finding = Finding::new(call, title, evidence);
    Some(match can_take_result(unit, object, call) {
        true => finding.with_fix(call.range(), format!("{} = {}", object.text(), call.text())),
        false => finding,
    })
}

/// Whether the receiver is a variable of the result's type that may be assigned, and is read later.
fn can_take_result<'t>(unit: &Unit<'t>, object: Node<'t>, call: Node<'t>) -> bool {
    local_named(unit, object).is_some_and(|variable| {
        let uses = unit.uses(variable);
        matches!(variable.declaration.kind(), Kind::Local | Kind::Parameter)
            && !variable.declaration.has_modifier("final")
            && variable.declaration.child(Role::Type).is_some_and(|written| written.text() != "val")
            && unit.type_of(call).is_some_and(|result| result.arguments.is_empty() && Some(result) == unit.type_of(object))
            && uses.iter().any(|each| each.index() >= call.indices().end)
            // A lambda or an inner class needs it to be effectively final.
            && uses.iter().all(|each| each.enclosing(&[Kind::Lambda, Kind::ClassBody]) == variable.name.enclosing(&[Kind::Lambda, Kind::ClassBody]))
    })
}

/// `skip(text, at);`, where the method moves its own copy of `at` on and returns it.
fn lost_update<'t>(unit: &Unit<'t>, statement: Node<'t>, call: Node<'t>) -> Option<Finding> {
    let is_value = |argument: Node<'t>| {
        local_named(unit, argument).is_some()
            && following(statement).any(|later| mentions(later, argument.text()))
            && unit.type_of(argument).is_some_and(|own| {
                (own.is_primitive() || own.is("java.lang.String")) && Some(own) == unit.type_of(call)
            })
    };
    let (position, argument) = call.arguments().enumerate().find(|(_, argument)| is_value(*argument))?;
    let mut namesakes = call.enclosing(&[Kind::ClassBody])?.parts().filter(|method| {
        method.name() == call.name() && method.parameters().count() == call.arguments().count()
    });
    let method = namesakes.next().filter(|_| namesakes.next().is_none())?;
    let (own, body) = (method.parameters().nth(position)?.name(), method.child(Role::Body)?);
    let last = body.statements().pop().filter(|last| last.kind() == Kind::Return)?;
    let is_updated = last.parts().next()?.text() == own
        && body.leaves().any(|name| name.text() == own && name.is_written());
    let later =
        following(statement).find_map(|later| later.leaves().find(|name| name.hash() == argument.hash()))?;
    let is_replaced = later.is_written() && later.parent()?.operator() == "=";
    (is_updated && !is_replaced).then(|| {
        let evidence = format!(
            "It returns the new value of {}, and line {} goes on with the old one.",
            quote(argument.text()),
            unit.line(later)
        );
        Finding::new(
            call,
            format!("The result of {} is discarded", quote(&format!("{}()", call.name()))),
            evidence,
        )
    })
}
