//! Whether it matters at one place which charset or locale the machine has.

use crate::java::{Kind, Node, Role, Unit, is_incidental};

/// Parts of names which say that a text is plain ASCII.
const ASCII_HINTS: [&str; 7] = ["base64", "hex", "ascii", "uuid", "digest", "nonce", "pem"];

pub(super) fn matters<'t>(unit: &Unit<'t>, site: Node<'t>) -> bool {
    let Some(input) = site.child(Role::Object).or_else(|| site.arguments().next()) else { return true };
    let source = unit.variable(input).and_then(|variable| variable.initializer()).unwrap_or(input);
    let statement = site.ancestors().find(|outer| outer.kind().is_statement() || outer.kind() == Kind::Field);
    let is_only_shown = statement.is_some_and(|own| own.kind() == Kind::Throw || is_incidental(own));
    let is_hinted = statement.into_iter().chain([source]).flat_map(Node::leaves).any(|word| {
        let word = word.text().to_ascii_lowercase();
        ASCII_HINTS.iter().any(|hint| word.starts_with(hint) || word.ends_with(hint))
    });
    let is_printed_number = source.name() == "valueOf" && source.kind() == Kind::Call;
    let is_fixed = source.is_constant() && source.text().is_ascii();
    !is_only_shown && !is_hinted && !is_printed_number && !is_fixed && !has_counterpart(unit, site)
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
            let statement = site.ancestors().find(|outer| outer.kind().is_statement());
            statement.is_some_and(|own| own.text().matches(&format!(".{name}()")).count() > 1)
        }
    }
}
