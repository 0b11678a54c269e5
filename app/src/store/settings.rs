//! The last settings that could be read. They apply while the present ones cannot be.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Act, Folder, files};
use crate::model::RepositoryId;

pub(super) const DEFAULTS: &str = "defaults.json";

#[derive(PartialEq, Serialize, Deserialize)]
struct Saved {
    /// Empty where the repository has no settings.
    text: String,
}

/// The organization's settings.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Defaults {
    pub text: String,
    /// Its `.github` repository has left the installation.
    pub is_held: bool,
}

impl Folder {
    pub(super) fn settings_path(&self, repository: RepositoryId) -> PathBuf {
        self.path("settings").join(format!("{repository}.json"))
    }

    /// None if none have been seen.
    pub fn settings(&self, repository: RepositoryId) -> anyhow::Result<Option<String>> {
        Ok(files::read_json(&self.settings_path(repository))?.map(|Saved { text }| text))
    }

    pub fn save_settings(&self, repository: RepositoryId, text: &str) -> anyhow::Result<()> {
        if self.settings(repository).is_ok_and(|saved| saved.as_deref() == Some(text)) {
            return Ok(());
        }
        files::write_json(&self.settings_path(repository), &Saved { text: text.to_owned() })
    }

    pub fn defaults(&self) -> anyhow::Result<Option<Defaults>> {
        files::read_json(&self.path(DEFAULTS))
    }

    pub fn save_defaults(&self, defaults: &Defaults) -> anyhow::Result<()> {
        match self.defaults() {
            _ if defaults.text.is_empty() => files::remove(&self.path(DEFAULTS)),
            Ok(Some(saved)) if saved == *defaults => Ok(()),
            _ => files::write_json(&self.path(DEFAULTS), defaults),
        }
    }

    /// Those that apply although their repository has left.
    pub fn held_defaults(&self) -> anyhow::Result<Option<String>> {
        Ok(self.defaults()?.filter(|defaults| defaults.is_held).map(|defaults| defaults.text))
    }

    pub fn clear_defaults(&self, by: &str) -> anyhow::Result<()> {
        self.audit(&Act::new(by, "cleared the organization's held settings", None))?;
        files::remove(&self.path(DEFAULTS))
    }
}
