//! Whether a resource is closed on every path. The built-in detector and the mined rewrites both
//! ask here, and differ only in what they know to open a resource.

use super::releases::skipping_exit_given;
use super::{Status, Step, body_around, carrier, holder, is_on_failure, null_test, surroundings};
use crate::java::{Kind, Node, Role, Type, Unit, Variable, starts_with_word};

/// Closing these frees nothing.
const IN_MEMORY: [&str; 4] = ["ByteArray", "StringReader", "StringWriter", "CharArray"];

/// Methods that read or write a stream, and do not keep it.
const BORROWING_VERBS: [&str; 8] =
    ["load", "toString", "toByteArray", "store", "read", "copy", "write", "transfer"];

/// Of those, the ones that libraries leave open. Their parsers and copiers often close a stream.
const OPEN_IN_LIBRARIES: usize = 3;

/// Common libraries whose helpers leave every stream open.
const STREAM_HELPERS: [&str; 4] = ["IOUtils", "ByteStreams", "CharStreams", "StreamUtils"];

/// Closing what these give closes the resource too.
const VIEWS: [&str; 23] = [
    "filter",
    "map",
    "flatMap",
    "mapToInt",
    "mapToLong",
    "mapToDouble",
    "mapToObj",
    "boxed",
    "sorted",
    "distinct",
    "limit",
    "skip",
    "takeWhile",
    "dropWhile",
    "peek",
    "parallel",
    "onClose",
    "getChannel",
    "getInputStream",
    "getOutputStream",
    "useDelimiter",
    "append",
    "body",
];

/// What these give cannot be closed, but needs the resource to stay open.
const LAZY: [&str; 9] = [
    "getPath",
    "iterator",
    "spliterator",
    "entries",
    "getFD",
    "getEntity",
    "getContent",
    "byteStream",
    "charStream",
];

/// After these, the resource is meant to stay open, or ends in another way.
const KEEPING: [&str; 8] =
    ["lock", "tryLock", "register", "closeOnCompletion", "start", "shutdown", "disconnect", "destroy"];

/// A chain of wrappers is short, unless a variable is wrapped into itself.
const MAX_LINKS: usize = 16;

const SYSTEM_PACKAGES: [&str; 6] =
    ["java.io.", "java.nio.", "java.net.", "java.sql.", "java.util.zip.", "java.util.jar."];

/// Whether a value is one of the JDK's files, streams or connections.
pub(crate) fn is_system_resource<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
    unit.type_of(value)
        .is_some_and(|held| SYSTEM_PACKAGES.iter().any(|package| held.name.starts_with(package)))
        && is_closeable(unit, value)
}

/// Whether a stream is asked of another process.
pub(crate) fn is_pipe<'t>(unit: &Unit<'t>, stream: Node<'t>) -> bool {
    stream.child(Role::Object).is_some_and(|owner| unit.is_a(owner, "java.lang.Process"))
}

pub(super) fn status<'t>(unit: &Unit<'t>, origin: Node<'t>) -> Status<'t> {
    // A wrapper around another resource is judged where that one is opened.
    let wraps = origin.arguments().any(|argument| {
        is_closeable(unit, argument) || argument.kind() == Kind::Call && unit.type_of(argument).is_none()
    });
    // A connection's stream, a file's channel or a statement's rows are closed with their owner.
    let is_part = (origin.name().starts_with("get") || origin.name() == "executeQuery")
        && origin.child(Role::Object).is_some_and(|owner| is_closeable(unit, owner));
    let is_resource = is_closeable(unit, origin)
        || unit.type_of(origin).is_none() && carrier(origin).passed_to().is_none() && !is_getter(origin);
    let is_stored = || unit.callee(origin).is_some_and(|callee| callee.is_generic);
    if wraps
        || is_part
        || !is_resource
        // The JDK closes a process's pipes when it ends. Closing one earlier can kill the process.
        || is_pipe(unit, origin)
        || is_stored()
        || IN_MEMORY.iter().any(|name| origin.callee_name().contains(name))
    {
        return Status::Unneeded;
    }
    // With no type and no name, a chain of calls may as well be a builder.
    if unit.type_of(origin).is_none() && carrier(origin).receiver_of().is_some() {
        return Status::Unneeded;
    }
    match fate(unit, origin) {
        Fate::Protected => Status::Taken,
        Fate::Leaked(Leak { first_use: Some(at), .. }) => Status::Neglected { at, asked: Vec::new() },
        Fate::Leaked(_) | Fate::Unknown => Status::Unneeded,
    }
}

/// Classes that became closeable after Java 8, as executors did, are ended in other ways too.
pub(crate) fn is_closeable<'t>(unit: &Unit<'t>, value: Node<'t>) -> bool {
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

/// What a library's getter returns stays its owner's, if it can be closed at all.
fn is_getter(call: Node<'_>) -> bool {
    call.name().starts_with("get")
        && call.arguments().next().is_none()
        && !["Stream", "Connection", "Resource"].iter().any(|end| call.name().ends_with(end))
}

/// The resource that `origin` ends up inside, or `origin` itself.
pub(crate) fn outermost<'t>(unit: &Unit<'t>, origin: Node<'t>) -> Node<'t> {
    wrapper(unit, origin).map_or(origin, |outer| outermost(unit, outer))
}

/// Whether a call reads or writes the stream that it is given, and leaves it open.
fn only_borrows<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    let is_helper = call.child(Role::Object).is_some_and(|owner| STREAM_HELPERS.contains(&owner.text()));
    let verbs = match unit.callee(call) {
        // An object of the organization's own may keep the stream for later.
        Some(callee)
            if callee.marks.closes || !callee.marks.is_static && !callee.owner.starts_with("java.") =>
        {
            &[]
        }
        // A library's static `load` mostly reads a whole stream, and closes it.
        None if call.name() == "load"
            && call.child(Role::Object).is_some_and(|owner| unit.class_of_qualifier(owner).is_some()) =>
        {
            &[]
        }
        None if !is_helper => &BORROWING_VERBS[..OPEN_IN_LIBRARIES],
        _ => &BORROWING_VERBS[..],
    };
    call.name() != "loadFromXML" && starts_with_word(call.name(), verbs)
}

/// `resource.close()`, or a helper that does nothing else.
pub(crate) fn is_closing(place: Node<'_>) -> bool {
    let helper = place.passed_to().filter(|call| call.arguments().count() == 1);
    place
        .receiver_of()
        .or(helper)
        .is_some_and(|call| matches!(call.name(), "close" | "closeQuietly" | "closeSilently" | "safeClose"))
}

/// What becomes of a resource in the function that opens it.
pub(crate) enum Fate<'t> {
    /// A try-with-resources, a `finally` or a `catch` sees to it.
    Protected,
    Leaked(Leak<'t>),
    /// It leaves the function or cannot be followed, or nothing is known to fail before its `close()`.
    Unknown,
}

pub(crate) struct Leak<'t> {
    /// The first variable that holds it.
    pub name: Option<&'t str>,
    first_use: Option<Node<'t>>,
    /// An exit, and the closing call that it skips. `None` if nothing closes it at all.
    pub skip: Option<(Node<'t>, Node<'t>)>,
}

/// What a function does with a resource, and with the wrappers around it.
#[derive(Default)]
struct Uses<'t> {
    name: Option<&'t str>,
    first: Option<Node<'t>>,
    closes: Vec<Node<'t>>,
    /// Calls on it that do not say what they throw, as those of the JDK do.
    failing: Vec<Node<'t>>,
    /// It is given to code that may keep or close it.
    is_passed: bool,
}

pub(crate) fn fate<'t>(unit: &Unit<'t>, opened: Node<'t>) -> Fate<'t> {
    let mut uses = Uses::default();
    if let Err(settled) = uses.follow(unit, opened, opened, 0) {
        return settled;
    }
    let leak = |skip| Fate::Leaked(Leak { name: uses.name, first_use: uses.first, skip });
    let Some(&close) = uses.closes.last() else {
        return if uses.is_passed { Fate::Unknown } else { leak(None) };
    };
    let is_absent = |condition: Node<'t>, outcome: bool| {
        null_test(condition)
            .is_some_and(|test| Some(test.subject.text()) == uses.name && test.if_null == outcome)
    };
    let exit = skipping_exit_given(unit, opened, &uses.closes, &uses.failing, is_absent);
    exit.map_or(Fate::Unknown, |exit| leak(Some((exit, close))))
}

/// The places that can read what a declarator or an assignment has stored in a variable. `None` if it never runs.
fn readers<'t>(unit: &Unit<'t>, variable: &Variable<'t>, store: Node<'t>) -> Option<Vec<Node<'t>>> {
    let mut places = unit.uses(variable);
    let writes = places.iter().filter(|place| place.is_written()).chain([&variable.name]);
    let stores = Vec::from_iter(writes.filter_map(|place| place.parent()).map(Step::Done));
    let function = unit.function(store).filter(|function| function.completes(store))?;
    let reached = function.reachable(Some(Step::Done(store)), |step| stores.contains(&step));
    // A lambda has a graph of its own, and may run at any time.
    places.retain(|place| reached.contains(&Step::Done(*place)) || body_around(*place) != body_around(store));
    Some(places)
}

impl<'t> Uses<'t> {
    /// Records what becomes of a value. It fails as soon as the resource's fate is settled.
    fn follow(
        &mut self,
        unit: &Unit<'t>,
        opened: Node<'t>,
        value: Node<'t>,
        depth: usize,
    ) -> Result<(), Fate<'t>> {
        let value = carrier(value);
        if value.parent_kind() == Kind::Resource {
            return Err(Fate::Protected);
        }
        if depth > MAX_LINKS || body_around(value) != body_around(opened) {
            return Err(Fate::Unknown);
        }
        if let Some(variable) = holder(unit, value) {
            let store = value.parent().filter(|store| store.parent_kind().is_statement());
            let places = store.and_then(|store| readers(unit, &variable, store)).ok_or(Fate::Unknown)?;
            // With a `finally`, the gap that is left is too narrow to be worth a comment.
            let is_protected = |place: &Node<'t>| {
                place.parent_kind() == Kind::Resource
                    || is_closing(*place) && is_on_failure(*place, opened)
                    || surroundings(*place)
                        .any(|outer| outer.kind() == Kind::Finally && !outer.contains(opened))
            };
            if places.iter().any(is_protected) {
                return Err(Fate::Protected);
            }
            self.name.get_or_insert(variable.name.text());
            places.into_iter().try_for_each(|place| self.follow(unit, opened, place, depth + 1))
        } else if is_closing(value) {
            self.closes.extend(value.receiver_of().or(value.passed_to()));
            Ok(())
        } else if let Some(outer) = wrapper(unit, value) {
            // A wrapper of the organization's own may close itself when its work is done.
            self.is_passed |= !is_system_resource(unit, outer) && outer.callee_name() != "Scanner";
            self.follow(unit, opened, outer, depth + 1)
        } else if let Some(call) = value.receiver_of() {
            self.first.get_or_insert(value);
            self.follow_call(unit, opened, call, depth + 1)
        } else if let Some(call) = value.passed_to() {
            let name = call.name().to_ascii_lowercase();
            if call.kind() != Kind::Call || name.contains("close") || name.contains("release") {
                return Err(Fate::Unknown);
            }
            self.first.get_or_insert(value);
            self.is_passed |= !only_borrows(unit, call);
            Ok(())
        } else if matches!(value.parent_kind(), Kind::Binary | Kind::ForEach | Kind::ExpressionStatement) {
            Ok(())
        } else {
            Err(Fate::Unknown)
        }
    }

    /// Follows a call that is made on the resource.
    fn follow_call(
        &mut self,
        unit: &Unit<'t>,
        opened: Node<'t>,
        call: Node<'t>,
        depth: usize,
    ) -> Result<(), Fate<'t>> {
        let name = call.name();
        if KEEPING.contains(&name) {
            return Err(Fate::Unknown);
        }
        if VIEWS.contains(&name) && (unit.type_of(call).is_none() || is_closeable(unit, call)) {
            return self.follow(unit, opened, call, depth);
        }
        if !starts_with_word(name, &["get", "is", "has", "set"])
            && unit.callee(call).is_none_or(|callee| !callee.owner.starts_with("java."))
        {
            self.failing.push(call);
        }
        // Rows need their statement, and lines their reader, but closing them closes nothing more.
        if LAZY.contains(&name) || is_closeable(unit, call) {
            let mut part = Self::default();
            if let Err(Fate::Unknown) = part.follow(unit, opened, call, depth) {
                return Err(Fate::Unknown);
            }
            self.is_passed |= part.is_passed && !unit.is_a(call, "java.sql.ResultSet");
        }
        Ok(())
    }
}
