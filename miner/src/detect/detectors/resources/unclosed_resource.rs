//! A file, socket or JDBC resource that a method opens for its own use, and does not close on every
//! path.

use super::calls::{mentions, method_around, surroundings};
use super::skipped_release::{describe_skip, is_on_failure, skipping_exit};
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{body_around, carrier, holder};
use crate::java::{Kind, Node, Role, Unit, null_test, starts_with_word};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unclosed-resource",
    family: "leak",
    title: "A resource is not closed on every path",
    why: "Handles that stay open pile up until the process can open no more. A try-with-resources closes it on every path.",
    example: [
        "long count(Path folder) throws IOException {\n    return Files.list(folder).count();\n}",
        "long count(Path folder) throws IOException {\n    try (Stream<Path> files = Files.list(folder)) {\n        return files.count();\n    }\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Leak,
    confidence: 0.85,
    suppressed_by: &["resource", "StreamResourceLeak", "CloseResource"],
    looks_at: &[Kind::New, Kind::Call],
    find,
};

const OPENED_BY_NEW: [&str; 10] = [
    "FileInputStream",
    "FileOutputStream",
    "FileReader",
    "FileWriter",
    "RandomAccessFile",
    "ZipFile",
    "JarFile",
    "Socket",
    "ServerSocket",
    "DatagramSocket",
];

const OPENED_BY_FILES: [&str; 10] = [
    "list",
    "lines",
    "walk",
    "find",
    "newInputStream",
    "newOutputStream",
    "newBufferedReader",
    "newBufferedWriter",
    "newByteChannel",
    "newDirectoryStream",
];

/// Closing what these give closes the resource too.
const VIEWS: [&str; 18] = [
    "filter",
    "map",
    "flatMap",
    "mapToInt",
    "mapToLong",
    "mapToDouble",
    "mapToObj",
    "sorted",
    "distinct",
    "limit",
    "skip",
    "peek",
    "parallel",
    "onClose",
    "getChannel",
    "getInputStream",
    "getOutputStream",
    "useDelimiter",
];

/// What these give needs the resource to stay open, and may outlive the method.
const LASTING: [&str; 8] =
    ["iterator", "spliterator", "lock", "tryLock", "lines", "register", "socket", "getFD"];

/// A chain of wrappers is short, unless a variable is wrapped into itself.
const MAX_WRAPPERS: usize = 8;

/// What a method does with a resource, and with the wrappers around it.
#[derive(Default)]
struct Uses<'t> {
    closes: Vec<Node<'t>>,
    /// It is an argument of a method that may keep or close it.
    is_passed: bool,
    name: Option<&'t str>,
}

fn find<'t>(unit: &Unit<'t>, opened: Node<'t>) -> Option<Finding> {
    // The end of the process closes everything.
    if !opens(unit, opened) || method_around(opened).is_some_and(|method| method.name() == "main") {
        return None;
    }
    let mut uses = Uses::default();
    follow(unit, opened, opened, &mut uses, 0)?;
    let subject = quote(uses.name.unwrap_or(opened.text()));
    let Some(&close) = uses.closes.last() else {
        let evidence = format!(
            "What `{}` opens here is not closed, returned or stored anywhere in this method.",
            opened.callee_name()
        );
        return (!uses.is_passed)
            .then(|| Finding::new(opened, format!("{subject} is never closed"), evidence));
    };
    // With a `finally`, the gap that is left is too narrow to be worth a comment.
    let is_protected = |close: &Node<'t>| {
        is_on_failure(*close, opened)
            || surroundings(*close).any(|outer| outer.kind() == Kind::Finally && !outer.contains(opened))
    };
    if uses.closes.iter().any(is_protected) {
        return None;
    }
    let exit = skipping_exit(unit, opened, &uses.closes, |condition, outcome| {
        null_test(condition)
            .is_some_and(|test| Some(test.subject.text()) == uses.name && test.if_null == outcome)
    })?;
    Some(Finding::new(
        opened,
        format!("{subject} is not closed on every path"),
        describe_skip(unit, exit, close),
    ))
}

fn opens<'t>(unit: &Unit<'t>, node: Node<'t>) -> bool {
    let name = node.callee_name();
    if node.kind() == Kind::New {
        let first_is = |class| node.arguments().next().is_some_and(|first| unit.is_a(first, class));
        let is_opener = match name {
            "PrintWriter" | "PrintStream" => first_is("java.io.File") || first_is("java.lang.String"),
            "Scanner" => first_is("java.io.File") || first_is("java.nio.file.Path"),
            _ => OPENED_BY_NEW.contains(&name) && !first_is("java.io.FileDescriptor"),
        };
        return is_opener && unit.type_of(node).is_some_and(|made| made.name.starts_with("java."));
    }
    let Some(object) = node.child(Role::Object) else { return false };
    let is_class = |class: &str| unit.class_of_qualifier(object).is_some_and(|found| found == class);
    match name {
        "open" => is_class("java.nio.channels.FileChannel"),
        "openStream" => unit.is_a(object, "java.net.URL"),
        // Connecting for the effect alone is how an embedded database is shut down.
        "getConnection" if node.parent_kind() == Kind::ExpressionStatement => false,
        "getConnection" => is_class("java.sql.DriverManager") || unit.is_a(object, "javax.sql.DataSource"),
        // A connection of the method's own takes its statements with it.
        "createStatement" | "prepareStatement" | "prepareCall" => {
            unit.is_a(object, "java.sql.Connection")
                && unit.variable_of(object).is_some_and(|connection| {
                    connection.is_field() || connection.declaration.kind() == Kind::Parameter
                })
        }
        _ => OPENED_BY_FILES.contains(&name) && is_class("java.nio.file.Files"),
    }
}

/// Records what becomes of a value. `None` if it leaves the method, or is closed by a `try`.
fn follow<'t>(
    unit: &Unit<'t>,
    opened: Node<'t>,
    value: Node<'t>,
    uses: &mut Uses<'t>,
    depth: usize,
) -> Option<()> {
    let value = carrier(value);
    if depth > MAX_WRAPPERS
        || value.parent_kind() == Kind::Resource
        || body_around(value) != body_around(opened)
    {
        return None;
    }
    if let Some(variable) = holder(unit, value) {
        let places = unit.uses(&variable).into_iter().filter(|place| place.index() >= value.indices().end);
        uses.name.get_or_insert(variable.name.text());
        value.parent().and_then(Node::parent).filter(|outer| outer.kind().is_statement())?;
        for place in places {
            // A variable that is assigned again, or copied, is more than can be followed.
            (!place.is_written() && holder(unit, place).is_none()).then_some(())?;
            follow(unit, opened, place, uses, depth + 1)?;
        }
    } else if let Some(call) = value.receiver_of() {
        match call.name() {
            "close" => uses.closes.push(call),
            name if VIEWS.contains(&name) => return follow(unit, opened, call, uses, depth + 1),
            // The rows need their statement.
            "executeQuery" | "getResultSet" => {
                follow(unit, opened, call, &mut Uses::default(), depth + 1)
                    .or_else(|| (call.parent_kind() == Kind::Resource).then_some(()))?;
            }
            name if LASTING.contains(&name) || name == "closeOnCompletion" => call.receiver_of().map(drop)?,
            _ => {}
        }
    } else if let Some(call) = value.passed_to() {
        match call.kind() {
            Kind::New if is_wrapper(unit, call) => return follow(unit, opened, call, uses, depth + 1),
            Kind::Call if mentions(call.name(), &["close", "release"]) => uses.closes.push(call),
            Kind::Call => uses.is_passed |= !only_borrows(unit, call),
            _ => return None,
        }
    } else if !matches!(value.parent_kind(), Kind::Binary | Kind::ForEach | Kind::ExpressionStatement) {
        return None;
    }
    Some(())
}

fn is_wrapper<'t>(unit: &Unit<'t>, new: Node<'t>) -> bool {
    unit.is_a(new, "java.lang.AutoCloseable")
        && unit.type_of(new).is_some_and(|made| made.name.starts_with("java."))
}

/// The JDK and the common helpers read or write a stream and leave it open. Parsers often close it.
fn only_borrows<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    let is_helper = call.child(Role::Object).is_some_and(|owner| {
        matches!(owner.text(), "IOUtils" | "ByteStreams" | "CharStreams" | "StreamUtils")
    });
    let is_library = match unit.callee(call) {
        Some(callee) => callee.owner.starts_with("java."),
        None => is_helper,
    };
    is_library
        && call.name() != "loadFromXML"
        && starts_with_word(
            call.name(),
            &["load", "store", "copy", "transfer", "toString", "toByteArray", "readLines"],
        )
}
