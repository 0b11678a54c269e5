//! A Commons CLI option is read under a name that the class does not declare.

use std::sync::LazyLock;

use regex::Regex;

use super::operands::{argument, is_typed};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "undeclared-option",
    family: "other-pitfall",
    title: "A command-line option is read under an unknown name",
    why: "Commons CLI treats an unknown name as an option that was not given, so what the user typed is \
          ignored.",
    example: [
        "void declare(org.apache.commons.cli.Options options) {\n    options.addOption(\"o\", \"owner\", true, \"Whose orders to list\");\n}\n\nString owner(org.apache.commons.cli.CommandLine line) {\n    return line.getOptionValue(\"w\");\n}",
        "void declare(org.apache.commons.cli.Options options) {\n    options.addOption(\"o\", \"owner\", true, \"Whose orders to list\");\n}\n\nString owner(org.apache.commons.cli.CommandLine line) {\n    return line.getOptionValue(\"o\");\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::Call],
    find,
};

fn find<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<Finding> {
    // The text is searched, since a review may not have parsed the method that declares the options.
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:new Option|\.add(?:Required)?Option|Option\.builder)\(\s*(?:"([^"]*)"|null)(?:\s*,\s*"([^" ]*)")?"#).expect("a valid pattern")
    });
    let key = argument(call, 0).filter(|_| matches!(call.name(), "getOptionValue" | "getOptionValues"))?;
    if !matches!(key.kind(), Kind::String | Kind::Character)
        || !is_typed(unit, call.child(Role::Object)?, &["org.apache.commons.cli.CommandLine"])
    {
        return None;
    }
    let (name, source) = (key.text().trim_matches(['"', '\'', '-']), call.source());
    let is_read = |written: &str| {
        source.contains(&format!("\"{written}\")")) || source.contains(&format!("'{written}')"))
    };
    // Any other mention of the name may declare it.
    let quoted = format!("\"{name}\"");
    if source.match_indices(&quoted).any(|(at, _)| {
        !["OptionValue(", "OptionValues(", "hasOption("].iter().any(|reader| source[..at].ends_with(reader))
    }) {
        return None;
    }
    // Another class may declare more options, so there must be one here that nothing reads instead.
    let unread = DECLARATION.captures_iter(source).find_map(|found| {
        let names = Vec::from_iter(found.iter().skip(1).flatten().map(|each| each.as_str()));
        names.first().copied().filter(|_| !names.iter().any(|each| is_read(each)))
    })?;
    // An option that is tested for first is optional, and probably one that all commands share.
    if source.contains(&format!("hasOption({})", key.text())) {
        return None;
    }
    let evidence = format!(
        "The class declares no option `{name}`, and never reads the `{unread}` that it does declare."
    );
    Some(Finding::new(key, format!("The option `{name}` is not declared"), evidence))
}
