//! A digest, cipher, matcher or parser that all threads share, and that is used with no lock.

use super::locks::shared_field;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "shared-stateful-object",
    family: "concurrency",
    title: "An object with working state is shared between threads",
    why: "Calls at the same time mix their input, and give wrong results or throw. Make one for each call.",
    example: [
        "static final Matcher DIGITS = Pattern.compile(\"[0-9]+\").matcher(\"\");\n\nboolean isNumber(String text) {\n    return DIGITS.reset(text).matches();\n}",
        "static final Pattern DIGITS = Pattern.compile(\"[0-9]+\");\n\nboolean isNumber(String text) {\n    return DIGITS.matcher(text).matches();\n}",
    ],
    pattern: BugPattern::Concurrency,
    consequence: Consequence::Wrong,
    confidence: 0.85,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

/// Classes that say that they are not thread-safe, with the methods that use their state.
const STATEFUL: [(&str, &[&str]); 14] = [
    ("java.security.MessageDigest", &["update", "digest"]),
    ("java.security.Signature", &["update"]),
    ("javax.crypto.Mac", &["update", "doFinal"]),
    ("javax.crypto.Cipher", &["update", "doFinal"]),
    ("java.util.zip.CRC32", &["update"]),
    ("java.util.regex.Matcher", &["reset"]),
    ("java.nio.charset.CharsetDecoder", &["decode"]),
    ("java.nio.charset.CharsetEncoder", &["encode", "canEncode"]),
    ("javax.xml.parsers.DocumentBuilder", &["parse"]),
    ("javax.xml.parsers.SAXParser", &["parse"]),
    ("javax.xml.transform.Transformer", &["transform"]),
    ("javax.xml.bind.Unmarshaller", &["unmarshal"]),
    ("jakarta.xml.bind.Unmarshaller", &["unmarshal"]),
    ("org.yaml.snakeyaml.Yaml", &["load", "loadAs", "dump"]),
];

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    let (object, name) = (call.child(Role::Object)?, call.name());
    let (class, _) =
        STATEFUL.iter().find(|(class, methods)| methods.contains(&name) && unit.is_a(object, class))?;
    let (field, sharing) = shared_field(unit, call)?;
    let evidence = format!(
        "It is a `{}` in {sharing}, declared on line {}, and `{name}` is called here with no lock.",
        simple_name(class),
        unit.line(field.name)
    );
    let finding = Finding::new(object, format!("`{}` is shared by all threads", field.name.text()), evidence);
    Some(Finding { cause: Some(field.name.range().start), ..finding })
}
