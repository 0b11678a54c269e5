//! Whether the machine's locale or charset can change the result of one call.

use std::sync::LazyLock;

use regex::Regex;

use crate::java::{Kind, Node, Role, Unit, flow, is_incidental};

/// Parts of names which say that a text is plain ASCII.
const ASCII_HINTS: [&str; 7] = ["base64", "hex", "ascii", "uuid", "digest", "nonce", "pem"];

const COMPARISONS: [&str; 6] = ["equals", "contains", "startsWith", "endsWith", "indexOf", "lastIndexOf"];

/// A text that is built in more steps than this is taken to be unknown.
const MAX_STEPS: usize = 4;

pub(super) fn can_change_result<'t>(unit: &Unit<'t>, site: Node<'t>) -> bool {
    if is_only_shown(site) {
        return false;
    }
    let first = site.arguments().next();
    match site.callee_name() {
        "format" | "printf" => {
            return first
                .and_then(|format| literal_text(unit, format))
                .is_some_and(|text| has_local_number(&text));
        }
        "SimpleDateFormat" | "ofPattern" => {
            return first
                .and_then(|format| literal_text(unit, format))
                .is_none_or(|text| has_local_word(&text));
        }
        "toLowerCase" | "toUpperCase" if is_compared_without_i(unit, site) => return false,
        _ => {}
    }
    // The text is the receiver, unless that is a class.
    let receiver = site
        .child(Role::Object)
        .filter(|object| object.is_constant() || unit.class_of_qualifier(*object).is_none());
    let Some(input) = receiver.or(first) else { return true };
    let source = origin(unit, input);
    // Another program reads and writes in the machine's own charset.
    if flow::is_pipe(unit, source) {
        return false;
    }
    let is_hinted = statement_of(site).into_iter().chain([source]).flat_map(Node::leaves).any(|word| {
        let word = word.text().to_ascii_lowercase();
        ASCII_HINTS.iter().any(|hint| word.starts_with(hint) || word.ends_with(hint))
    });
    !is_hinted && !is_ascii(unit, source, MAX_STEPS) && !has_counterpart(unit, site)
}

fn statement_of(site: Node<'_>) -> Option<Node<'_>> {
    site.ancestors().find(|outer| outer.kind().is_statement() || outer.kind() == Kind::Field)
}

/// It goes into a log, an exception's message or a description, which only people read.
fn is_only_shown(site: Node<'_>) -> bool {
    statement_of(site).is_some_and(|own| own.kind() == Kind::Throw || is_incidental(own))
        || site.passed_to().is_some_and(|call| call.callee_name().ends_with("Exception"))
        || site.member().is_some_and(|member| member.name() == "toString")
}

/// What a variable that is never assigned again was given.
fn origin<'t>(unit: &Unit<'t>, value: Node<'t>) -> Node<'t> {
    let value = value.without_parentheses();
    let variable =
        unit.variable(value).filter(|variable| !unit.uses(variable).into_iter().any(Node::is_written));
    variable.and_then(|variable| variable.initializer()).unwrap_or(value)
}

/// The literal parts of a text, if it has any.
fn literal_text<'t>(unit: &Unit<'t>, value: Node<'t>) -> Option<String> {
    let source = origin(unit, value);
    let parts = source.leaves().filter(|leaf| leaf.kind().is_literal() && source.kind() != Kind::Call);
    Some(String::from_iter(parts.map(Node::text))).filter(|text| !text.is_empty())
}

/// A fraction, a grouped number or a named date. Plain `%d` differs in too few locales to raise.
fn has_local_number(format: &str) -> bool {
    static LOCAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"%[-#+ 0-9$<(.]*(,|[feEgG]|[tT][aAbBchpr])").expect("a valid pattern"));
    LOCAL.is_match(&format.replace("%%", ""))
}

/// The name of a month, a day, an era or a zone, or a week, whose first day is local too.
fn has_local_word(format: &str) -> bool {
    let mut unquoted = format.split('\'').step_by(2);
    unquoted.any(|part| part.contains("MMM") || part.contains(['E', 'a', 'G', 'z', 'w', 'W', 'Y', 'L']))
}

/// It is made of ASCII constants and printed numbers alone.
fn is_ascii<'t>(unit: &Unit<'t>, value: Node<'t>, steps: usize) -> bool {
    let value = origin(unit, value);
    let is_number = |node: Node<'t>| {
        unit.type_of(node)
            .map(|held| held.unboxed())
            .is_some_and(|held| held.is_primitive() && !held.is("char") && !held.is("byte"))
    };
    let is_part_ascii =
        |role| value.child(role).is_some_and(|part| steps > 0 && is_ascii(unit, part, steps - 1));
    match value.kind() {
        Kind::Binary => is_part_ascii(Role::Left) && is_part_ascii(Role::Right),
        Kind::Call if value.name() == "valueOf" => true,
        Kind::Call if value.name() == "toString" => {
            value.arguments().next().or(value.child(Role::Object)).is_some_and(is_number)
        }
        _ => value.is_constant() && value.text().is_ascii() || is_number(value),
    }
}

/// Of the ASCII letters, only i changes case otherwise in some locales.
fn is_compared_without_i<'t>(unit: &Unit<'t>, site: Node<'t>) -> bool {
    let lacks_i = |key: Node<'t>| {
        let key = origin(unit, key);
        key.kind().is_literal() && key.text().is_ascii() && !key.text().contains(['i', 'I'])
    };
    let is_harmless = |place: Node<'t>| {
        let place = trimmed(place);
        let asked = place.receiver_of().or(place.passed_to()).map_or("", Node::name);
        if matches!(asked, "isEmpty" | "isBlank" | "length") {
            return true;
        }
        let compares = |call: &Node<'t>| COMPARISONS.contains(&call.name());
        if let Some(call) = place.receiver_of().filter(compares) {
            return call.arguments().next().is_some_and(lacks_i);
        }
        if let Some(call) = place.passed_to().filter(compares) {
            return call.child(Role::Object).is_some_and(lacks_i);
        }
        let switch = place
            .ancestors()
            .skip_while(|outer| *outer == place)
            .find(|outer| outer.kind() != Kind::Parenthesized);
        switch.filter(|outer| outer.leaves().next().is_some_and(|word| word.text() == "switch")).is_some_and(
            |switch| {
                let words = Vec::from_iter(switch.leaves());
                let after_case = (0..words.len()).filter(|at| words[*at].text() == "case");
                let mut labels = after_case.flat_map(|at| {
                    words[at + 1..].iter().take_while(|word| !matches!(word.text(), ":" | "->"))
                });
                labels.all(|label| label.text() == "," || lacks_i(*label))
            },
        )
    };
    match flow::holder(unit, trimmed(site)).filter(|variable| variable.initializer() == Some(trimmed(site))) {
        Some(variable) => {
            let uses = unit.uses(&variable);
            !uses.is_empty() && uses.into_iter().all(is_harmless)
        }
        None => is_harmless(site),
    }
}

fn trimmed(text: Node<'_>) -> Node<'_> {
    text.receiver_of().filter(|call| matches!(call.name(), "trim" | "strip")).unwrap_or(text)
}

/// The text is converted back, or compared with one that is converted, by the default too. Changing
/// one side would break the pair.
fn has_counterpart<'t>(unit: &Unit<'t>, site: Node<'t>) -> bool {
    let text = unit.tree.text();
    let decodes_by_default = |(start, _): (usize, &str)| {
        text[start..]
            .split(';')
            .next()
            .is_some_and(|call| !call.contains("UTF") && !call.to_lowercase().contains("charset"))
    };
    match site.callee_name() {
        "getBytes" => text.match_indices("new String(").any(decodes_by_default),
        "String" => text.contains(".getBytes()"),
        name => {
            let is_twin = |other: &Node<'t>| {
                other.kind() == Kind::Call
                    && other.name() == name
                    && other.arguments().next().is_none()
                    && *other != site
            };
            let is_compared = |call: Node<'t>| {
                let other_side = call.receiver_of().and_then(|test| test.arguments().next());
                let mut around =
                    other_side.into_iter().chain(call.passed_to().and_then(|test| test.child(Role::Object)));
                around.any(|side| {
                    origin(unit, side)
                        .descendants()
                        .any(|part| part.name() == name && part.kind() == Kind::Call)
                })
            };
            let own = statement_of(site);
            let mut twins = site.member().into_iter().flat_map(Node::descendants).filter(is_twin);
            is_compared(site) || twins.any(|twin| statement_of(twin) == own || is_compared(twin))
        }
    }
}
