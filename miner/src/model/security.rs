//! The body of a security template: the edits that fixed an advisory.

use serde::{Deserialize, Serialize};

/// The `security` table of a template file.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SecurityRecord {
    pub advisories: Vec<String>,
    /// A file that was fixed differently on two branches is here twice.
    pub files: Vec<FileFix>,
}

#[derive(Deserialize)]
#[serde(try_from = "SecurityRecord")]
pub(crate) struct Security {
    pub record: SecurityRecord,
    /// The edit that stands for the fix, before and after.
    pub shown: [String; 2],
}

impl Serialize for Security {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.record.serialize(serializer)
    }
}

impl TryFrom<SecurityRecord> for Security {
    type Error = &'static str;

    fn try_from(record: SecurityRecord) -> Result<Self, Self::Error> {
        let is_whole = |file: &FileFix| {
            !file.edits.is_empty() && file.edits.iter().all(|edit| edit.added != edit.removed)
        };
        if record.advisories.is_empty() || record.files.is_empty() || !record.files.iter().all(is_whole) {
            return Err("a security template needs an advisory, and files whose edits change something");
        }
        Ok(Self { shown: record.files[0].edits[0].sides(), record })
    }
}

/// What one commit did to one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FileFix {
    /// Without its folder, which changes between releases.
    pub name: String,
    pub edits: Vec<Edit>,
}

/// Whole lines of code, without comments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Edit {
    pub above: String,
    pub removed: String,
    pub added: String,
    pub below: String,
    /// The old code with its surroundings is singular enough to be known wherever it stands.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_singular: bool,
}

impl Edit {
    pub fn vulnerable(&self) -> String {
        [&*self.above, &self.removed, &self.below].concat()
    }

    pub fn fixed(&self) -> String {
        [&*self.above, &self.added, &self.below].concat()
    }

    /// Before and after, without the margin that all lines share.
    pub fn sides(&self) -> [String; 2] {
        let sides = [self.vulnerable(), self.fixed()];
        let margin = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let shared = sides.iter().flat_map(|side| side.lines()).map(margin).min().unwrap_or(0);
        sides.map(|side| Vec::from_iter(side.lines().map(|line| &line[shared..])).join("\n"))
    }
}

impl Security {
    pub fn advisories(&self) -> &[String] {
        &self.record.advisories
    }

    pub fn names(&self) -> String {
        match self.advisories() {
            [first, rest @ ..] if rest.len() > 2 => format!("{first} and {} more advisories", rest.len()),
            all => all.join(", "),
        }
    }
}
