//! Small facts that spare work or a repeat, and whose loss does no lasting harm.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::db::Table;

pub struct Notes {
    pub(super) table: Table,
    pub(super) prefix: String,
}

impl Notes {
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> anyhow::Result<Option<T>> {
        self.table.get(&(self.prefix.clone() + name))
    }

    /// Those whose names start with `start`, each with the rest of its name.
    pub fn under<T: DeserializeOwned>(&self, start: &str) -> anyhow::Result<Vec<(String, T)>> {
        self.table.under(&(self.prefix.clone() + start))
    }

    pub fn set(&self, name: &str, value: &impl Serialize) -> anyhow::Result<()> {
        self.table.set(&(self.prefix.clone() + name), value)
    }

    pub fn remove(&self, name: &str) -> anyhow::Result<()> {
        self.table.remove(&(self.prefix.clone() + name))
    }
}
