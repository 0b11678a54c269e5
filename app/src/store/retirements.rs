//! The templates that people have retired. Mining never touches this file.

use anyhow::{Context, bail};
use jiff::Timestamp;
use miner::{Lineage, Template};
use serde::{Deserialize, Serialize};

use super::{Folder, unknown_version};

const FILE: &str = "retired.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Retirement {
    pub title: String,
    pub reason: String,
    pub at: Timestamp,
    pub template: Lineage,
}

impl Retirement {
    pub fn covers(&self, template: &Template) -> bool {
        self.template.continues_in(template)
    }
}

#[derive(Serialize, Deserialize)]
struct File<T> {
    version: u32,
    retired: T,
}

impl Folder {
    /// A damaged file is an error: reading it as empty would bring every retired template back.
    pub fn retirements(&self) -> anyhow::Result<Vec<Retirement>> {
        let Some(text) = self.read(FILE)? else {
            return Ok(Vec::new());
        };
        let path = self.path(FILE);
        let damaged = || format!("{} is damaged; mend it, or restore it from a backup", path.display());
        let file: File<Option<serde_json::Value>> = serde_json::from_str(&text).with_context(damaged)?;
        if file.version != VERSION {
            bail!(unknown_version(&path, file.version));
        }
        serde_json::from_value(file.retired.unwrap_or_default()).with_context(damaged)
    }

    pub fn save_retirements(&self, retired: &[Retirement]) -> anyhow::Result<()> {
        let text = serde_json::to_string_pretty(&File { version: VERSION, retired })?;
        self.write(FILE, &(text + "\n"))
    }
}
