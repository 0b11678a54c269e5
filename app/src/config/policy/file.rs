//! `.github/precfix.yml` as it is written. The comments on its fields become the JSON Schema.

use serde::Deserialize;

use super::values::{Count, Fraction, FullName, Glob, Version};
use crate::model::text;

pub const PATHS: [&str; 2] = [".github/precfix.yml", ".github/precfix.yaml"];

/// The parser's words for the commonest slips, and plainer ones.
const PLAINER: [(&str, &str); 4] = [
    ("reference to unknown value", "a pattern that starts with * needs quotes around it"),
    ("expected sequence start", "expected a list, such as [one, two]"),
    ("expected mapping start", "expected `key: value`, with a space after the colon"),
    ("invalid i64", "expected a whole number, without quotes"),
];

/// Far above any real file, and small enough to parse on every review.
const MAX_BYTES: usize = 256 << 10;
const MAX_NODES: usize = 10_000;

/// Settings for Precfix. Those of the organization's `.github` repository are the defaults.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "Precfix settings"))]
pub struct File {
    /// The version of this format. A file without one is version 1.
    #[allow(dead_code, reason = "reading it is the check")]
    version: Option<Version>,
    /// Which files get suggestions.
    pub(super) paths: Option<Paths>,
    /// How many comments may stand on a pull request. The default is 5.
    pub(super) max_comments: Option<Count<30>>,
    /// Templates below this confidence say nothing. The default is 0.
    pub(super) min_confidence: Option<Fraction>,
    /// The ids of templates that say nothing, besides those that the organization lists.
    pub(super) disabled_templates: Option<Vec<String>>,
    /// The families whose templates say nothing, besides those that the organization lists.
    pub(super) disabled_families: Option<Vec<String>>,
    /// Stricter or looser settings for some paths. Later entries win.
    pub(super) overrides: Option<Vec<Override>>,
    /// Whether draft pull requests are reviewed. The default is false.
    pub(super) review_drafts: Option<bool>,
    /// Whether pull requests by bots are reviewed. The default is false.
    pub(super) review_bots: Option<bool>,
    /// Record suggestions on the server, and post nothing. The default is false.
    pub(super) shadow: Option<bool>,
    /// Whether other repositories learn from this one. The default is true.
    pub(super) share_lessons: Option<bool>,
    /// How much rejection retires a template.
    pub(super) retirement: Option<Retirement>,
    /// Which repositories Precfix works on. Only the `.github` repository can say.
    pub(super) repositories: Option<Repositories>,
    /// Public repositories, as owner/name, to learn JDK and library lessons from. Only the `.github` repository can say.
    pub(super) learn_from: Option<Vec<FullName>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub(super) struct Paths {
    /// Only these. The default is all.
    pub include: Option<Vec<Glob>>,
    /// Never these, nor those that the organization excludes.
    pub exclude: Option<Vec<Glob>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub(super) struct Override {
    pub paths: Vec<Glob>,
    pub min_confidence: Option<Fraction>,
    pub disabled_templates: Option<Vec<String>>,
    pub disabled_families: Option<Vec<String>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub(super) struct Retirement {
    /// Rejections that are enough from two people or more. The default is 3.
    pub rejections: Option<Count<1_000_000>>,
    /// Rejections that are enough from one person. The default is 5.
    pub lone_rejections: Option<Count<1_000_000>>,
    /// The share of the votes that rejections must also exceed. The default is 0.25.
    pub share: Option<Fraction>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub(super) struct Repositories {
    /// Only those whose names match. The default is all.
    pub allow: Option<Vec<Glob>>,
    /// Never those whose names match.
    pub deny: Option<Vec<Glob>>,
    /// Whether forks are mined. The default is false.
    pub mine_forks: Option<bool>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Mistake {
    pub line: u64,
    /// It may quote the file.
    pub cause: String,
}

impl File {
    pub fn parse(bytes: &[u8]) -> Result<Self, Mistake> {
        let whole = |cause: &str| Mistake { line: 1, cause: cause.to_owned() };
        if bytes.len() > MAX_BYTES {
            return Err(whole("the file is over 256 KiB"));
        }
        // Aliases can multiply a small file, and each pattern that they repeat is compiled.
        let limits = serde_saphyr::options! {
            budget: serde_saphyr::budget! { max_nodes: MAX_NODES, max_total_scalar_bytes: MAX_BYTES },
            alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_NODES },
        };
        let file: Result<Option<Self>, _> =
            serde_saphyr::from_str_with_options(&text::normalized(bytes), limits);
        file.map(Option::unwrap_or_default).map_err(|error| {
            let message = error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
            let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
            let cause =
                PLAINER.iter().find(|(jargon, _)| cause.contains(jargon)).map_or(cause, |(_, plain)| plain);
            Mistake { line: error.location().map_or(1, |location| location.line()), cause: cause.to_owned() }
        })
    }

    /// The settings of a repository whose file cannot be read: it might not want to share, or to be spoken to.
    pub fn cautious(content: &[u8]) -> Self {
        let is_shadow = |line: &str| line.starts_with("shadow") && line.contains("true");
        let shadow = text::normalized(content).lines().any(is_shadow).then_some(true);
        Self { share_lessons: Some(false), shadow, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, line, cause) in [
            ("shadow: true\nmax_coments: 3\n", 2, "max_coments"),
            ("shadow: true\n\nmax_comments: 0\nreview_bots: true\n", 3, "between 1 and 30"),
            ("min_confidence: 80\nshadow: true\n", 1, "between 0 and 1"),
            ("paths:\n  exclude:\n    - ok\n    - 'a{b'\n    - fine\n", 4, "not a pattern"),
            ("shadow: true\nlearn_from: [../app]\n", 2, "owner/name"),
            ("# Ours\nversion: 2\n", 2, "version 1"),
            ("shadow: true\nshadow: false\n", 2, "duplicate"),
            ("shadow: maybe\n", 1, "bool"),
            ("shadow:true\n", 1, "a space after the colon"),
            ("paths:\n  exclude: [*Dto.java]\n", 2, "needs quotes"),
            ("paths:\n  exclude: legacy/\n", 2, "expected a list"),
            ("version: \"1\"\n", 1, "without quotes"),
        ] {
            let mistake = File::parse(text.as_bytes()).unwrap_err();
            assert!(mistake.line == line && mistake.cause.contains(cause), "{text}gave {mistake}");
        }
    }

    #[test]
    fn files_are_read_as_editors_save_them() {
        for text in ["", "# Nothing yet\n", "paths:\n"] {
            assert!(File::parse(text.as_bytes()).is_ok(), "{text}");
        }
        let file = File::parse(b"\xef\xbb\xbf# caf\xe9\r\ndisabled_templates: [0123456789, 12e4567890]\r\n")
            .unwrap();
        assert_eq!(file.disabled_templates.unwrap(), ["0123456789", "12e4567890"]);
        let utf_16 = Vec::from_iter("\u{feff}shadow: true\r\n".encode_utf16().flat_map(u16::to_le_bytes));
        assert_eq!(File::parse(&utf_16).unwrap().shadow, Some(true));
    }

    #[test]
    fn aliases_cannot_multiply_a_file() {
        let paths = ["a"; 200].join(", ");
        let file =
            |repeats| format!("overrides: [{{paths: &p [{paths}]}}{}]", ", {paths: *p}".repeat(repeats));
        assert!(File::parse(file(2).as_bytes()).is_ok());
        assert!(
            File::parse(file(90).as_bytes())
                .is_err_and(|mistake| mistake.cause.contains("alias") || mistake.cause.contains("complex"))
        );
    }

    #[test]
    fn the_published_schema_is_this_format() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/precfix.schema.json");
        let schema = serde_json::to_string_pretty(&schemars::schema_for!(File)).unwrap() + "\n";
        if std::env::var_os("UPDATE_SCHEMA").is_some() {
            std::fs::write(path, &schema).unwrap();
        }
        let published = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(published == schema, "run this test again with UPDATE_SCHEMA=1");
    }
}
