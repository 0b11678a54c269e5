//! Whether a resource is closed on every path.

use super::{Status, carrier, holder, is_assigned, later_uses};
use crate::java::{Kind, Node, Role, Type, Unit};

/// Closing these frees nothing.
const IN_MEMORY: [&str; 4] = ["ByteArray", "StringReader", "StringWriter", "CharArray"];

/// Methods that read or write a stream, and do not keep it.
const BORROWING_VERBS: [&str; 8] =
    ["load", "store", "toString", "toByteArray", "read", "copy", "write", "transferTo"];

/// Of those, the ones that libraries leave open. Their parsers and copiers often close a stream.
const OPEN_IN_LIBRARIES: usize = 4;

const SYSTEM_PACKAGES: [&str; 6] =
    ["java.io.", "java.nio.", "java.net.", "java.sql.", "java.util.zip.", "java.util.jar."];

/// Whether a value is one of the JDK's files, streams or connections.
pub(crate) fn is_system_resource<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    unit.type_of(value)
        .is_some_and(|held| SYSTEM_PACKAGES.iter().any(|package| held.name.starts_with(package)))
        && is_closeable(unit, value)
}

pub(super) fn status<'t>(unit: &Unit<'t>, origin: Node<'t>) -> Status<'t> {
    // A wrapper around another resource is judged where that one is opened.
    let wraps = origin.arguments().any(|argument| {
        is_closeable(unit, argument) || argument.kind() == Kind::Call && unit.type_of(argument).is_none()
    });
    // A connection's stream, a file's channel or a statement's rows are closed with their owner.
    let is_part = (origin.name().starts_with("get") || origin.name() == "executeQuery")
        && origin.child(Role::Object).is_some_and(|owner| is_closeable(unit, owner));
    let is_resource =
        is_closeable(unit, origin) || unit.type_of(origin).is_none() && carrier(origin).passed_to().is_none();
    let is_stored = || unit.callee(origin).is_some_and(|callee| callee.is_generic);
    if wraps
        || is_part
        || !is_resource
        || is_stored()
        || IN_MEMORY.iter().any(|name| origin.callee_name().contains(name))
    {
        return Status::Unneeded;
    }
    follow(unit, origin)
}

/// Classes that became closeable after Java 8, as executors did, are ended in other ways too.
fn is_closeable<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    let closeable = Type::named("java.lang.AutoCloseable");
    unit.type_of(value).is_some_and(|held| {
        !held.is("null")
            && unit.is_assignable(&held, &closeable) == Some(true)
            && unit.close_of(&held).is_none_or(|close| close.marks.since <= 8)
    })
}

/// The `new` that takes a resource over, as a `BufferedReader` does.
fn wrapper<'t>(unit: &Unit<'t>, value: Node<'t>) -> Option<Node<'t>> {
    carrier(value).passed_to().filter(|outer| outer.kind() == Kind::New && is_closeable(unit, *outer))
}

/// The resource that `origin` ends up inside, or `origin` itself.
pub(crate) fn outermost<'t>(unit: &Unit<'t>, origin: Node<'t>) -> Node<'t> {
    wrapper(unit, origin).map_or(origin, |outer| outermost(unit, outer))
}

fn is_borrowed<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    value.passed_to().filter(|call| call.kind() == Kind::Call).is_some_and(|call| {
        let verbs = match unit.callee(call) {
            // An object of the organization's own may keep the stream for later.
            Some(callee)
                if callee.marks.closes || !callee.marks.is_static && !callee.owner.starts_with("java.") =>
            {
                &[]
            }
            Some(_) => &BORROWING_VERBS[..],
            None => &BORROWING_VERBS[..OPEN_IN_LIBRARIES],
        };
        verbs.iter().any(|verb| call.name().starts_with(verb))
    })
}

/// `resource.close()`, or a helper that does nothing else.
fn is_closing(place: Node<'_>) -> bool {
    let helper = place.passed_to().filter(|call| call.arguments().count() == 1);
    place
        .receiver_of()
        .or(helper)
        .is_some_and(|call| matches!(call.name(), "close" | "closeQuietly" | "closeSilently" | "safeClose"))
}

fn follow<'t>(unit: &Unit<'t>, opened: Node<'t>) -> Status<'t> {
    let neglected = |at| Status::Neglected { at, asked: Vec::new() };
    if let Some(outer) = wrapper(unit, opened) {
        return follow(unit, outer);
    }
    let value = carrier(opened);
    if value.parent_kind() == Kind::Resource {
        return Status::Taken;
    }
    let Some(variable) = holder(unit, opened) else {
        return if is_borrowed(unit, value) { neglected(value) } else { Status::Unneeded };
    };
    let uses = later_uses(unit, &variable, opened);
    let is_protected = |place: &Node<'_>| {
        place.parent_kind() == Kind::Resource
            || is_closing(*place)
                && place.ancestors().any(|outer| outer.kind() == Kind::Catch && !outer.contains(opened))
            || place.ancestors().any(|outer| outer.kind() == Kind::Finally && !outer.contains(opened))
    };
    if uses.iter().any(is_protected) {
        return Status::Taken;
    }
    let mut leak = None;
    for &place in &uses {
        let deferred = place
            .ancestors()
            .any(|outer| matches!(outer.kind(), Kind::Lambda | Kind::ClassBody) && !outer.contains(opened));
        if deferred || is_assigned(place) {
            return Status::Unneeded;
        }
        // A channel or stream made from the resource may be what gets closed or returned.
        let derived = wrapper(unit, place).or(place.receiver_of().filter(|call| is_closeable(unit, *call)));
        match derived.map(|outer| follow(unit, outer)) {
            Some(Status::Neglected { .. }) => leak = leak.or(Some(place)),
            Some(other) => return other,
            None if is_closing(place) || matches!(place.parent().map_or("", Node::operator), "==" | "!=") => {
            }
            None if place
                .passed_to()
                .is_some_and(|call| call.name().to_ascii_lowercase().contains("close")) =>
            {
                return Status::Unneeded;
            }
            None if place.role() == Role::Object
                || is_borrowed(unit, place)
                || uses.iter().copied().any(is_closing) =>
            {
                leak = leak.or(Some(place))
            }
            None => return Status::Unneeded,
        }
    }
    leak.map_or(Status::Unneeded, neglected)
}

/// The statements that a try-with-resources would replace.
pub(crate) struct ClosingRun<'t> {
    pub declaration: Node<'t>,
    pub body: Vec<Node<'t>>,
    /// A plain `close()` after the body, which is no longer needed.
    pub close: Option<Node<'t>>,
}

/// The run from a resource's declaration to its last use, if moving it into a block is safe.
pub(crate) fn closing_run<'t>(unit: &Unit<'t>, origin: Node<'t>) -> Option<ClosingRun<'t>> {
    let opened = outermost(unit, origin);
    let variable = holder(unit, opened)?;
    let declaration = variable.declaration;
    let alone = declaration.parts().filter(|part| part.kind() == Kind::Declarator).count() == 1;
    if !alone
        || !declaration.contains(origin)
        || declaration.parent_kind() != Kind::Block
        || !is_closeable(unit, variable.name)
    {
        return None;
    }
    let uses = unit.uses(&variable);
    let last = *uses.last()?;
    let mut body: Vec<Node<'t>> =
        std::iter::successors(declaration.next_sibling(), |node| node.next_sibling())
            .take_while(|statement| statement.index() <= last.index())
            .collect();
    let end = body.last()?.indices().end;
    let outlives =
        body.iter().filter(|statement| statement.kind() == Kind::Local).flat_map(|local| local.parts()).any(
            |declarator| {
                let inner = declarator.child(Role::Name).and_then(|name| unit.variable(name));
                inner.is_some_and(|inner| unit.uses(inner).last().is_some_and(|place| place.index() >= end))
            },
        );
    let close = body.pop_if(|statement| {
        is_closing(last) && last.receiver_of().or(last.passed_to()).and_then(Node::parent) == Some(*statement)
    });
    let closed_inside =
        uses.iter().any(|&place| is_closing(place) && close.is_none_or(|close| !close.contains(place)));
    (!outlives && !closed_inside && !body.is_empty()).then_some(ClosingRun { declaration, body, close })
}
