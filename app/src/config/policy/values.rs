//! The values of the config file, each checked as it is read so that a mistake has a line.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;

/// Compiling one recurses into its braces.
const MAX_GLOB_BYTES: usize = 500;

/// A pattern as in `.gitignore`: one without a slash matches at any depth, and a folder covers
/// what is in it.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String", inline))]
pub struct Glob {
    set: GlobSet,
    has_slash: bool,
}

impl Glob {
    pub fn matches(&self, path: &str) -> bool {
        self.set.is_match(path)
    }

    pub fn has_slash(&self) -> bool {
        self.has_slash
    }
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.starts_with('!') {
            return Err(
                "a pattern cannot start with `!`; use both an including and an excluding list".to_owned()
            );
        }
        if text.len() > MAX_GLOB_BYTES {
            return Err(format!("a pattern has up to {MAX_GLOB_BYTES} bytes"));
        }
        let trimmed = text.trim_start_matches("./").trim_end_matches('/');
        let has_slash = trimmed.contains('/') || text.starts_with("./");
        let depth = if has_slash { "" } else { "**/" };
        let mut set = GlobSetBuilder::new();
        for inside in ["", "/**"] {
            let pattern = format!("{depth}{}{inside}", trimmed.trim_start_matches('/'));
            let glob = GlobBuilder::new(&pattern).literal_separator(true).case_insensitive(true).build();
            set.add(glob.map_err(|error| format!("`{text}` is not a pattern: {}", error.kind()))?);
        }
        set.build().map(|set| Self { set, has_slash }).map_err(|error| error.to_string())
    }
}

/// A number from 0 to 1.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "f64", inline, extend("minimum" = 0, "maximum" = 1)))]
pub struct Fraction(pub f64);

impl TryFrom<f64> for Fraction {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        (0.0..=1.0)
            .contains(&number)
            .then_some(Self(number))
            .ok_or(format!("{number} is not between 0 and 1"))
    }
}

/// A whole number from 1 to `MAX`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "i64", inline, extend("minimum" = 1, "maximum" = MAX)))]
pub struct Count<const MAX: usize>(pub usize);

impl<const MAX: usize> TryFrom<i64> for Count<MAX> {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        let count = usize::try_from(number).ok().filter(|count| (1..=MAX).contains(count));
        count.map(Self).ok_or(format!("{number} is not between 1 and {MAX}"))
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "i64", inline, extend("const" = 1)))]
pub struct Version;

impl TryFrom<i64> for Version {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        (number == 1).then_some(Self).ok_or(format!("this Precfix knows version 1, and not {number}"))
    }
}

/// `owner/name`
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String", inline))]
pub struct FullName(pub String);

impl TryFrom<String> for FullName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_name = |name: &str| {
            name.contains(|c| c != '.')
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        match text.split_once('/') {
            Some((owner, name)) if is_name(owner) && is_name(name) => Ok(Self(text)),
            _ => Err(format!("`{text}` is not a repository; write it as owner/name")),
        }
    }
}
