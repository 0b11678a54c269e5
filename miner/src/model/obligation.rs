//! What code must do about a call, such as checking its result for null or making another call after it.

use serde::{Deserialize, Serialize};

/// Where a needed call must stand from the one that needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Order {
    Before,
    After,
}

impl Order {
    /// As in the key `needs_before`. Template ids are hashed from it, so it must never change.
    pub fn word(self) -> &'static str {
        match self {
            Self::Before => "before",
            Self::After => "after",
        }
    }

    /// Java that shows a statement with the call that it needs.
    pub fn example(self, statement: &str, needed: &str) -> String {
        let [statement, needed] = [statement, needed].map(|code| code.trim().trim_end_matches(';'));
        match self {
            Self::Before => format!("{needed};\n{statement};"),
            Self::After => {
                format!(
                    "{statement};\ntry {{\n    // everything in between\n}} finally {{\n    {needed};\n}}"
                )
            }
        }
    }
}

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

/// What the fixes of a call did where its result was null.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WhenNull {
    /// They left out the work that needs it, by a `return`, a `continue` or an `if` around it.
    Skip,
    /// They threw this class, given by its qualified name, with a message and nothing else.
    Throw(String),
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
