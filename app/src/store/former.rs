//! The ids that templates had before mining reshaped them. Settings go on naming a template by one.

use std::collections::HashSet;

use miner::{Lineage, Template, TemplateSet};
use serde::{Deserialize, Serialize};

use super::{Folder, files};

pub(super) const FILE: &str = "former-ids.json";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Former {
    pub templates: Vec<Lineage>,
}

impl Folder {
    pub fn former_templates(&self) -> anyhow::Result<Vec<Lineage>> {
        Ok(files::read_json::<Former>(&self.path(FILE))?.unwrap_or_default().templates)
    }

    /// Notes each template of `old` whose id `new` lacks.
    pub fn note_former_templates(&self, old: &TemplateSet, new: &TemplateSet) -> anyhow::Result<()> {
        let mut templates = self.former_templates()?;
        let known = templates.len();
        let present = HashSet::<_>::from_iter(new.templates().iter().map(Template::id));
        for gone in old.templates().iter().filter(|template| !present.contains(template.id())) {
            if templates.iter().all(|known| known.id() != gone.id()) {
                templates.push(gone.lineage());
            }
        }
        if templates.len() == known {
            Ok(())
        } else {
            files::write_json(&self.path(FILE), &Former { templates })
        }
    }
}
