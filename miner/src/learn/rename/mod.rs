//! Follows classes and methods through their renames, so that old fixes count for today's names.
//!
//! Each commit records what it renamed (`find`), and its pairs keep the names of their day. Only
//! a repository's whole history brings them up to date (`history`). Another repository's renames
//! never do: it may have a class of the same name, and its readers may not know the new one.

mod find;
mod history;
mod lasting;
mod spell;
mod steps;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use find::{Finder, Naming};
pub(crate) use history::{Past, follow};

use crate::java::split_package;

/// The qualified names that one commit changed. No old name is also a new one.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Renames {
    /// Top-level ones. Their nested classes go with them.
    classes: BTreeMap<String, String>,
    /// Those of top-level classes, such as `shop.Stock.find`.
    methods: BTreeMap<String, String>,
}

impl Renames {
    fn is_empty(&self) -> bool {
        self.classes.is_empty() && self.methods.is_empty()
    }

    fn reversed(&self) -> Self {
        let swapped = |names: &BTreeMap<String, String>| {
            names.iter().map(|(old, new)| (new.clone(), old.clone())).collect()
        };
        Self { classes: swapped(&self.classes), methods: swapped(&self.methods) }
    }

    /// The top-level classes whose names or methods it changes, as they were called before.
    fn subjects(&self) -> impl Iterator<Item = &str> {
        self.classes.keys().chain(self.methods.keys()).map(|name| top_level(name))
    }

    /// What became of a qualified type or member, if it changed.
    fn new_name(&self, name: &str, may_be_method: bool) -> Option<String> {
        let class = top_level(name);
        let method = self.methods.get(name).filter(|_| may_be_method);
        method.cloned().or_else(|| Some([self.classes.get(class)?, &name[class.len()..]].concat()))
    }
}

/// `shop.Stock` for `shop.Stock.Item[]` and for `shop.Stock.find`.
fn top_level(name: &str) -> &str {
    let (package, class) = split_package(name.trim_end_matches("[]"));
    &name[..package.len() + usize::from(!package.is_empty()) + class.len()]
}
