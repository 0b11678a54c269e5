//! What code must do with the result of a call, such as checking it for null or closing it.

use serde::{Deserialize, Serialize};

/// What the result of a call needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Obligation {
    /// A null check before it is dereferenced.
    NotNull,
    /// A size check before an element is taken.
    LongEnough,
    /// A check for -1 before it is used as a position.
    Found,
    /// A check that an `Optional` holds a value.
    Present,
    /// Closing on every path.
    Closed,
}

impl Obligation {
    pub const ALL: [Self; 5] = [Self::NotNull, Self::LongEnough, Self::Found, Self::Present, Self::Closed];

    /// The name that template ids are hashed from. It must never change.
    pub fn hashed_name(self) -> &'static str {
        match self {
            Self::NotNull => "NotNull",
            Self::LongEnough => "LongEnough",
            Self::Found => "Found",
            Self::Present => "Present",
            Self::Closed => "Closed",
        }
    }

    /// Java that shows the obligation being taken of a call's result, which may have a variable already.
    /// `position` is the element that is read, where the obligation is about size.
    pub fn example(
        self,
        call: &str,
        declared: Option<&str>,
        name: Option<&str>,
        position: &str,
        is_array: bool,
    ) -> String {
        let declared = declared.unwrap_or("var");
        let name = name.unwrap_or(if self == Self::Closed { "resource" } else { "result" });
        let (test, case) = match self {
            Self::Closed => {
                return format!("try ({declared} {name} = {call}) {{\n    // use {name} here\n}}");
            }
            Self::NotNull => (format!("{name} == null"), "a missing value".to_owned()),
            Self::Found => (format!("{name} < 0"), "no match".to_owned()),
            Self::Present => (format!("!{name}.isPresent()"), "a missing value".to_owned()),
            Self::LongEnough if is_array || declared.ends_with("[]") => {
                (format!("{name}.length <= {position}"), "too few elements".to_owned())
            }
            Self::LongEnough => (format!("{name}.size() <= {position}"), "too few elements".to_owned()),
        };
        format!(
            "{declared} {name} = {call};\nif ({test}) {{\n    // handle {case}: return, throw or use a default\n}}"
        )
    }
}
