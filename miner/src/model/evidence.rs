//! What an organization's history and present code say about a template.

use std::collections::BTreeSet;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

/// What speaks for and against a template.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Evidence {
    /// How many people made the fix.
    pub people: usize,
    /// How many places they fixed.
    pub places: usize,
    /// How many places within its scope still have the defect.
    pub left_alone: usize,
    /// How many of those were written or edited after the rule had been learned.
    pub written_again: usize,
    /// How many places within its scope have the patched form, whether fixed or written so.
    pub patched: usize,
    /// How many times someone made the opposite edit.
    pub changed_back: usize,
    /// Whether the defect uses something deprecated.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deprecated: bool,
    /// Whether the defect's call is declared or seen to return null.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub nullable: bool,
    /// Whether the fixes are of the same kind but about other calls, and only the present code
    /// speaks for this one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_analogy: bool,
    /// Whether some of the fixes were made in projects that are not the organization's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub borrowed: bool,
    /// Whether a person wrote or edited the template.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub taught: bool,
    /// Whether a person restored or promoted it. Neither its counts nor its confidence then silence it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub promoted: bool,
    /// The commits that made the fix, newest first.
    pub fixes: Vec<Fix>,
    /// Those that people have voted out of its support, likewise.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub voted_out: Vec<Fix>,
    /// The template's ids under the earlier names of its classes and methods.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub former_ids: BTreeSet<String>,
    /// The ids of the earliest pairs, between spaces.
    pub(crate) pairs: String,
}

/// The day in UTC of a time in seconds since 1970.
pub(crate) fn date_of(time: i64) -> Date {
    jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::from_second(time).unwrap_or_default()).date()
}

/// One commit that made a template's fix.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub struct Fix {
    /// The key of its repository.
    pub repository: String,
    /// Its full id.
    pub commit: String,
    /// When it was committed, in UTC.
    pub date: Date,
    /// The first line of its message, which may hold anything.
    pub subject: String,
}

/// One line each keeps the template file easy to read and diff.
impl From<Fix> for String {
    fn from(fix: Fix) -> Self {
        format!("{} {} {}: {}", fix.date, fix.commit, fix.repository, fix.subject)
    }
}

impl TryFrom<String> for Fix {
    type Error = &'static str;

    fn try_from(line: String) -> Result<Self, Self::Error> {
        let read = || {
            let (date, rest) = line.split_once(' ')?;
            let (commit, rest) = rest
                .split_once(' ')
                .filter(|(commit, _)| commit.parse::<crate::model::CommitId>().is_ok())?;
            let (repository, subject) = rest.split_once(": ")?;
            Some(Self {
                repository: repository.into(),
                commit: commit.into(),
                date: date.parse().ok()?,
                subject: subject.into(),
            })
        };
        read().ok_or("a fix must read `DATE COMMIT REPOSITORY: SUBJECT`")
    }
}
