//! The templates that mining left for an installation.
//!
//! Each file is an ordinary template file. Its first line, a comment, says what it was mined from,
//! so that no crash can part the templates from the facts that say who may see them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Context;
use miner::TemplateSet;
use serde::{Deserialize, Serialize};

use super::{Folder, files};
use crate::model::{Repository, RepositoryId};

const HEADER: &str = "# Mined by precfix serve: ";

/// Who will read the suggestions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Audience {
    /// Readers of a private or internal repository.
    Members,
    Public,
    /// Readers of one repository that has `share_lessons: false`.
    Only(RepositoryId),
}

impl Audience {
    pub fn shared_by(repository: &Repository) -> Self {
        if repository.private { Self::Members } else { Self::Public }
    }
}

/// What a set of templates was mined from.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub sources: BTreeSet<RepositoryId>,
    /// All that the installation had then, whether or not they could be mined.
    pub considered: BTreeSet<RepositoryId>,
    /// The same as long as mining again would give the same templates.
    pub digest: String,
}

impl Folder {
    fn templates_path(&self, audience: Audience) -> PathBuf {
        self.path(&match audience {
            Audience::Members => "all.toml".to_owned(),
            Audience::Public => "public.toml".to_owned(),
            Audience::Only(repository) => format!("only-{repository}.toml"),
        })
    }

    /// Those that have a file, the widest first.
    pub fn audiences(&self) -> anyhow::Result<Vec<Audience>> {
        let names = files::names_in(&self.path(""))?;
        let ids =
            names.iter().filter_map(|name| name.strip_prefix("only-")?.strip_suffix(".toml")?.parse().ok());
        let all = [Audience::Members, Audience::Public]
            .into_iter()
            .chain(ids.map(RepositoryId).map(Audience::Only));
        Ok(all.filter(|audience| self.templates_path(*audience).exists()).collect())
    }

    pub fn templates(&self, audience: Audience) -> anyhow::Result<Option<(Provenance, TemplateSet)>> {
        let path = self.templates_path(audience);
        let parse = |text: String| -> anyhow::Result<_> {
            let header = text.lines().next().and_then(|line| line.strip_prefix(HEADER));
            let header = header.context("its first line does not say what it was mined from")?;
            Ok((files::from_json(header, &path)?, TemplateSet::parse(&text)?))
        };
        files::read(&path)?.map(parse).transpose().with_context(|| format!("{} is damaged", path.display()))
    }

    pub fn save_templates(
        &self,
        audience: Audience,
        from: &Provenance,
        templates: &TemplateSet,
    ) -> anyhow::Result<()> {
        let text = format!("{HEADER}{}{}", files::to_line(from)?, templates.to_toml());
        files::write(&self.templates_path(audience), &text)
    }

    fn import_path(&self, audience: Audience) -> PathBuf {
        self.path("imported").join(self.templates_path(audience).file_name().unwrap_or_default())
    }

    /// The text of the template file that stands in for mining.
    pub fn import(&self, audience: Audience) -> anyhow::Result<Option<String>> {
        files::read(&self.import_path(audience))
    }

    pub fn save_import(&self, audience: Audience, templates: Option<&TemplateSet>) -> anyhow::Result<()> {
        let path = self.import_path(audience);
        templates.map_or_else(|| files::remove(&path), |templates| files::write(&path, templates.to_toml()))
    }

    /// Changes whenever an import does.
    pub fn import_times(&self) -> String {
        let time = |audience| self.import_path(audience).metadata().and_then(|file| file.modified()).ok();
        format!("{:?}", [Audience::Members, Audience::Public].map(time))
    }

    pub fn delete_templates(&self, audience: Audience) -> anyhow::Result<()> {
        files::remove(&self.templates_path(audience))
    }
}
