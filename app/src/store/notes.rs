//! Small facts that spare work or a repeat, and whose loss does no lasting harm.

use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct Notes {
    pub(super) tree: sled::Tree,
    pub(super) prefix: String,
}

impl Notes {
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> anyhow::Result<Option<T>> {
        Ok(self.tree.get(self.prefix.clone() + name)?.and_then(|value| serde_json::from_slice(&value).ok()))
    }

    pub fn set(&self, name: &str, value: &impl Serialize) -> anyhow::Result<()> {
        Ok(self.tree.insert(self.prefix.clone() + name, serde_json::to_vec(value)?).map(drop)?)
    }

    pub fn remove(&self, name: &str) -> anyhow::Result<()> {
        Ok(self.tree.remove(self.prefix.clone() + name).map(drop)?)
    }
}
