//! A length is given to `OutputStream.write(int)`, which writes only its lowest byte.

use super::constants::origin;
use super::operands::{argument, is_typed};
use crate::detect::{Detector, Finding, quote};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "truncated-length",
    family: "arithmetic",
    title: "A length is written as a single byte",
    why: "`write(int)` keeps the low eight bits, so whoever reads the stream gets a wrong length and \
          misreads all that follows.",
    example: [
        "void send(DataOutputStream out, byte[] body) throws IOException {\n    out.write(body.length);\n    out.write(body);\n}",
        "void send(DataOutputStream out, byte[] body) throws IOException {\n    out.writeInt(body.length);\n    out.write(body);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Corruption,
    confidence: 0.75,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let length = argument(call, 0).filter(|_| call.name() == "write" && call.arguments().count() == 1)?;
    let (stream, method) = (call.child(Role::Object)?, call.member()?);
    let is_count_written = |other: Node<'t>| {
        other.name() == "write" && argument(other, 2).is_some_and(|count| count.hash() == length.hash())
    };
    let is_length = matches!(origin(unit, length).name(), "length" | "size")
        || length.kind() == Kind::Name && method.descendants().any(is_count_written);
    if !is_length || !unit.is_a(stream, "java.io.OutputStream") || !is_typed(unit, length, &["int"]) {
        return None;
    }
    // The method bounds the length, or writes its other bytes too.
    let is_handled = |node: Node<'t>| {
        node.hash() == length.hash()
            && node.parent().is_some_and(|outer| match outer.operator() {
                ">>" | ">>>" | "&" | "/" => true,
                "<" | "<=" | ">" | ">=" => outer.parent_kind() != Kind::For,
                _ => false,
            })
    };
    // The length of a constant is known to its author.
    if method.descendants().any(is_handled) || length.child(Role::Object).is_some_and(Node::is_constant) {
        return None;
    }
    let evidence = "Nothing in this method keeps it under 256.".to_owned();
    Some(Finding::new(call, format!("{} is cut to one byte", quote(length.text())), evidence))
}
