//! `folder.listFiles().length`: a library reports with null that something in the outside world is
//! missing.

use super::demand::may_be_demanded;
use super::result_use::{bare_use, is_assured};
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{defaults_to_null, has_open_key, is_from_outside};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "absent-result",
    family: "null-result",
    title: "A library call returns null when something is missing",
    why: "That depends on the machine or the request, so tests seldom show it. Handle the null, or fail with a message that names what is missing.",
    example: [
        "int count(File folder) {\n    return folder.listFiles().length;\n}",
        "int count(File folder) {\n    File[] files = folder.listFiles();\n    return files == null ? 0 : files.length;\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Crash,
    confidence: 0.78,
    suppressed_by: &["ConstantConditions", "DataFlowIssue", "NullAway"],
    looks_at: &[Kind::Call],
    find,
};

/// The end of a class's qualified name, its methods, and when they return null.
const FACTS: [(&str, &[&str], &str); 28] = [
    ("java.io.File", &["listFiles", "list"], "the folder is missing or cannot be read"),
    ("java.lang.Class", &["getResourceAsStream", "getResource"], "the resource is missing"),
    (
        "ClassLoader",
        &["getResourceAsStream", "getResource", "getSystemResourceAsStream", "getSystemResource"],
        "the resource is missing",
    ),
    ("java.lang.Class", &["getSuperclass"], "the class is `Object` or an interface"),
    ("java.lang.System", &["getenv", "getProperty"], "the setting is absent"),
    ("java.lang.System", &["console"], "there is no terminal"),
    ("java.util.Properties", &["getProperty"], "the setting is absent"),
    ("java.io.BufferedReader", &["readLine"], "the input has ended"),
    ("java.net.HttpURLConnection", &["getErrorStream"], "the response has no body"),
    ("java.net.HttpURLConnection", &["getHeaderField", "getContentType"], "the server did not send it"),
    ("java.net.URI", &["getHost", "getScheme", "getQuery", "getRawQuery"], "the address has no such part"),
    ("java.sql.ResultSet", &["getTimestamp", "getDate", "getTime"], "the column is SQL `NULL`"),
    ("java.lang.ref.WeakReference", &["get"], "the object has been collected"),
    ("java.lang.ref.SoftReference", &["get"], "the object has been collected"),
    ("java.nio.file.Files", &["probeContentType"], "the type is unknown"),
    ("java.util.zip.ZipFile", &["getEntry"], "there is no such entry"),
    ("java.net.NetworkInterface", &["getHardwareAddress", "getByName", "getByInetAddress"], "there is none"),
    ("javax.swing.JOptionPane", &["showInputDialog"], "the user cancels"),
    ("javafx.stage.FileChooser", &["showOpenDialog", "showSaveDialog"], "the user cancels"),
    ("HttpResponse", &["getFirstHeader", "getLastHeader"], "the server did not send it"),
    ("java.lang.Throwable", &["getCause"], "the exception wraps no other"),
    ("java.lang.Exception", &["getCause"], "the exception wraps no other"),
    ("java.lang.RuntimeException", &["getCause"], "the exception wraps no other"),
    ("javax.imageio.ImageIO", &["read"], "the data is in no known format"),
    ("ServletRequest", &["getParameter", "getParameterValues", "getHeader"], "the client did not send it"),
    ("ServletRequest", &["getCookies", "getQueryString", "getContentType"], "the request has none"),
    (
        "java.lang.Throwable",
        &["getMessage"],
        "the exception has no message, as a `NullPointerException` or a timeout may not",
    ),
    (
        "java.lang.Exception",
        &["getMessage"],
        "the exception has no message, as a `NullPointerException` or a timeout may not",
    ),
];

/// Every JVM sets the system properties that begin like this.
const STANDARD_KEYS: [&str; 7] = ["java.", "os.", "user.", "file.", "line.", "path.", "sun."];

/// The operating systems that have these environment variables always set them.
const STANDARD_VARIABLES: [&str; 9] =
    ["PATH", "HOME", "USER", "APPDATA", "LOCALAPPDATA", "USERPROFILE", "ProgramFiles", "SystemRoot", "TEMP"];

fn fact(class: &str, method: &str) -> Option<&'static str> {
    FACTS
        .iter()
        .find(|(own, methods, _)| methods.contains(&method) && class.ends_with(own))
        .map(|(.., when)| *when)
}

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let name = call.name();
    if defaults_to_null(call) && may_be_demanded(call) {
        return null_default(unit, call);
    }
    if !FACTS.iter().any(|(_, methods, _)| methods.contains(&name)) || !may_be_demanded(call) {
        return None;
    }
    let wrapped = || {
        let mut inner = unit.null_sources(call).into_iter().filter_map(|source| source.library_call);
        inner.find_map(|(class, method)| fact(&class, &method).filter(|_| method.contains("Resource")))
    };
    let when = fact(&unit.receiver_type(call)?.name, name).or_else(wrapped)?;
    if is_sure(unit, call) {
        return None;
    }
    Some(bare_use(unit, call)?.finding(unit, &format!("{} returns null when {when}.", quote(name))))
}

/// `found.orElse(null).name()`.
fn null_default<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let object = call.child(Role::Object);
    // As with `get`, a value is in doubt only if it was looked up by a key that can miss.
    let source = object.filter(|source| source.kind() == Kind::Call && source.arguments().next().is_some());
    // A lambda is handed what an earlier step has made sure of.
    let is_handed =
        object.and_then(|own| unit.variable(own)).is_some_and(|own| own.declaration.kind() == Kind::Lambda);
    if is_handed || source.is_some_and(|source| !has_open_key(unit, source) || is_assured(source, call)) {
        return None;
    }
    let reason = format!("{} is told to give null when there is no value.", quote(call.name()));
    Some(bare_use(unit, call)?.finding(unit, &reason))
}

/// Whether this call is one of those that cannot give null.
fn is_sure<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    let key = call
        .arguments()
        .last()
        .map(|key| unit.variable_of(key).and_then(|own| own.initializer()).unwrap_or(key));
    let text = key.filter(|key| key.kind() == Kind::String).map(|key| key.text().trim_matches('"'));
    let mentions = |word: &str| call.member().is_some_and(|member| member.text().contains(word));
    let owner = call.child(Role::Object);
    let is_just_caught = || {
        owner
            .and_then(|thrown| unit.variable(thrown))
            .is_some_and(|thrown| thrown.declaration.kind() == Kind::CatchParameter)
    };
    match call.name() {
        // A folder that the program names itself was installed with it, or made by it.
        "list" | "listFiles" => !owner.is_some_and(|folder| is_from_outside(unit, folder)),
        // A second argument is a default, and a key that cannot be read here may be a standard one.
        "getProperty" | "getenv" => {
            call.arguments().count() != 1
                || text.is_none() && owner.is_some_and(|owner| owner.text() == "System")
                || text.is_some_and(|text| STANDARD_KEYS.iter().any(|start| text.starts_with(start)))
                || text.is_some_and(|text| STANDARD_VARIABLES.contains(&text))
                || mentions("ropertyNames")
        }
        // Only a class that the caller chose may be at the top of its hierarchy, and a loop that
        // climbs has its own end.
        "getSuperclass" => {
            let class = owner.and_then(|class| unit.variable(class));
            class.is_none_or(|class| class.declaration.kind() != Kind::Parameter)
                || mentions("Object.class")
                || call.parent_kind() == Kind::Assignment
        }
        "getHeader" | "getParameter" | "getParameterValues" => {
            mentions("HeaderNames") || mentions("ParameterNames")
        }
        // A particular class of exception may always have a message, and one that is passed on is only shown.
        "getMessage" => {
            !is_just_caught()
                || !call.is_dereferenced()
                || mentions(" instanceof ")
                || mentions(".getClass() ==")
        }
        // What a callback gets from a future is always wrapped.
        "getCause" => !is_just_caught() || mentions(" instanceof "),
        // An address that is passed on may have been checked by whoever made it.
        "getHost" | "getScheme" => !call.is_dereferenced(),
        // A prompt is answered by a person, who does not close the input.
        "readLine" => mentions(".ready()") || mentions("System.in"),
        // A resource that the program names itself is packed with it.
        name if name.contains("Resource") => !has_open_key(unit, call),
        _ => false,
    }
}
