//! An edit with its particulars taken out.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Obligation, Order};

/// Java with numbered holes, in canonical layout: equal edits have equal shapes.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub defect: String,
    /// Empty where `obligation` is set, since the remedy then depends on the place.
    pub patch: String,
    /// The defect is a call whose result lacks this obligation.
    pub obligation: Option<Obligation>,
    /// `patch` does not replace the defect. It is a call that the defect needs on this side.
    pub needs: Option<Order>,
    /// The classes and static members that the defect names, as in `import` lines. Sorted.
    pub uses: Vec<String>,
    /// Those that the patch names.
    pub imports: Vec<String>,
}

impl Shape {
    /// Template ids derive from this, so its input must never change.
    pub fn key(&self) -> u64 {
        let obligation =
            self.obligation.map(Obligation::hashed_name).or(self.needs.map(Order::word)).unwrap_or("");
        xxh3_64(
            [&self.defect, &self.patch, obligation, &self.uses.join(" "), &self.imports.join(" ")]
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Rule;

    /// Votes and decisions are stored by template id, and ids are made from these two hashes.
    #[test]
    fn template_ids_stay_as_released() {
        let ids = |obligation| {
            let shape = Shape {
                defect: "Stock.find($1)".into(),
                obligation,
                uses: vec!["shop.Stock".into()],
                ..Shape::default()
            };
            let subject = xxh3_64(Rule::of_shape(&shape).subject().as_bytes());
            format!("{:016x} {subject:016x}", shape.key())
        };
        let all = std::iter::once(None).chain(Obligation::ALL.map(Some));
        assert_eq!(
            Vec::from_iter(all.map(ids)),
            [
                "24087f12854cf591 4f6fddb6ba2a6b87",
                "6b11ff1a844c1e06 5757ef1dccc368ce",
                "779fb1b468ac11f5 b2e0971433a53896",
                "fa6fbc7cb2dbcb3f 440bed3b151ff0f5",
                "ef42542fff03dce8 c770d6712c46034c",
                "09d08813607456c2 da931fdd5860784a"
            ]
        );
    }
}
