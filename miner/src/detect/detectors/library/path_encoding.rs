//! A URL's encoded path is used as a file's name, or a file's name is pasted into a URI.

use super::constants::{origin, string_value};
use super::operands::{argument, is_named, is_static_call, is_typed, terms};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "path-encoding",
    family: "other-pitfall",
    title: "A file path and a URL are mixed up",
    why: "It works until a folder has a space in its name, or the code runs on Windows. Convert with \
          `Paths.get(url.toURI())` and `path.toUri()`.",
    example: [
        "File locate(java.net.URL url) throws Exception {\n    return new File(url.getPath());\n}",
        "File locate(java.net.URL url) throws Exception {\n    return new File(url.toURI());\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.75,
    suppressed_by: &[],
    looks_at: &[Kind::Call, Kind::New],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let is_path = match call.callee_name() {
        "File" | "FileInputStream" | "FileReader" | "JarFile" | "ZipFile" => false,
        "get" if call.child(Role::Object)?.text() == "Paths" => true,
        "of" if call.child(Role::Object)?.text() == "Path" => true,
        "URI" if call.arguments().count() == 1 => return pasted(unit, call),
        "create" if is_static_call(unit, call, "java.net.URI", &["create"]) => return pasted(unit, call),
        _ => return None,
    };
    let given = argument(call, 0)?;
    let source = origin(unit, given);
    let address = source.child(Role::Object).filter(|_| matches!(source.name(), "getPath" | "getFile"))?;
    // Code that wants only the last name, or its extension, is not opening a file.
    if call.receiver_of().is_some_and(|next| matches!(next.name(), "getName" | "getFileName")) {
        return None;
    }
    let evidence = if is_typed(unit, address, &["java.net.URL"]) {
        "keeps the URL's escapes, such as `%20` for a space"
    } else if is_path && matches!(origin(unit, address).name(), "toURI" | "toUri") {
        // Any other URI may be a web address, whose path is only being taken apart.
        "starts with `/C:` on Windows, which is not a valid path"
    } else {
        return None;
    };
    let title = "The path of a URL is used as the path of a file".to_owned();
    Some(Finding::new(given, title, format!("{} {evidence}.", quote(source.text()))))
}

fn pasted<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let parts = terms(origin(unit, argument(call, 0)?));
    string_value(unit, *parts.first()?)
        .filter(|scheme| scheme.starts_with("file:") || scheme.starts_with("jar:file:"))?;
    let is_file = |part: &&Node<'t>| {
        part.descendants().any(|each| is_named(each, &["path", "file", "dir", "filename"]))
            && string_value(unit, **part).is_none()
    };
    let path = parts.iter().find(is_file)?;
    let member = call.member()?.text();
    let is_encoded = ["%20", "ncode", "toURI", "toUri", "RawPath"].iter().any(|sign| member.contains(sign));
    let title = format!("{} goes into a URI unencoded", quote(path.text()));
    (!is_encoded)
        .then(|| Finding::new(*path, title, "A space or a backslash in it makes the call throw.".to_owned()))
}
