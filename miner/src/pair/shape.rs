//! An edit with its particulars taken out.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::java::flow::Care;

/// Java with numbered holes, in canonical layout: equal edits have equal shapes.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub defect: String,
    /// Empty where `care` is set, since the remedy then depends on the place.
    pub patch: String,
    /// The defect is a call whose result lacks this care.
    pub care: Option<Care>,
    /// The classes and static members that the defect names, as in `import` lines. Sorted.
    pub uses: Vec<String>,
    /// Those that the patch names.
    pub imports: Vec<String>,
}

impl Shape {
    /// Template ids derive from this, so its input must never change.
    pub fn key(&self) -> u64 {
        let care = self.care.map(|care| format!("{care:?}")).unwrap_or_default();
        xxh3_64(
            [&self.defect, &self.patch, &care, &self.uses.join(" "), &self.imports.join(" ")]
                .map(String::as_str)
                .join("\0")
                .as_bytes(),
        )
    }
}

/// `$1` stands for one expression, type or name.
pub(crate) fn is_hole(token: &str) -> bool {
    token.starts_with('$')
}

/// `$$1` stands for any number of arguments, and `$$1;` for any number of statements.
pub(crate) fn is_list_hole(token: &str) -> bool {
    token.starts_with("$$")
}
