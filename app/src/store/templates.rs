//! The templates that mining left for an installation.
//!
//! Each file is an ordinary template file. Its first line, a comment, lists the repositories that
//! it was mined from, so that no crash can part the templates from the facts that say who may
//! see them.

use std::collections::BTreeSet;

use anyhow::Context;
use miner::{Reviewer, TemplateSet};

use super::Folder;
use crate::github::{Repository, RepositoryId};

const HEADER: &str = "# Mined by precfix serve (header version 1) from repositories:";

/// Who will read the suggestions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Audience {
    /// Readers of a private or internal repository.
    Members,
    Public,
}

impl Audience {
    pub const ALL: [Self; 2] = [Self::Members, Self::Public];

    pub fn of(repository: &Repository) -> Self {
        if repository.private { Self::Members } else { Self::Public }
    }

    /// The repositories that this audience may learn from.
    pub fn sources(self, installed: &[Repository]) -> BTreeSet<RepositoryId> {
        let allowed = installed.iter().filter(|repository| self == Self::Members || !repository.private);
        allowed.map(|repository| repository.id).collect()
    }

    fn file(self) -> &'static str {
        match self {
            Self::Members => "all.toml",
            Self::Public => "public.toml",
        }
    }
}

/// Templates that are ready to match.
pub struct Learned {
    /// Includes repositories that were empty or could not be read.
    pub sources: BTreeSet<RepositoryId>,
    pub reviewer: Reviewer,
}

impl Folder {
    pub fn learned(&self, audience: Audience) -> anyhow::Result<Option<Learned>> {
        let text = self.read(audience.file())?;
        let learned = text.as_deref().map(parse).transpose();
        learned.with_context(|| format!("{} is damaged", self.path(audience.file()).display()))
    }

    pub fn save_learned(&self, audience: Audience, learned: &Learned) -> anyhow::Result<()> {
        let sources: String = learned.sources.iter().map(|id| format!(" {id}")).collect();
        let templates = learned.reviewer.templates().to_toml();
        self.write(audience.file(), &format!("{HEADER}{sources}\n{templates}"))
    }
}

fn parse(text: &str) -> anyhow::Result<Learned> {
    let header = text.lines().next().and_then(|line| line.strip_prefix(HEADER));
    let ids = header.context("its first line does not list repositories")?.split_whitespace();
    Ok(Learned {
        sources: ids.map(|id| id.parse().map(RepositoryId)).collect::<Result<_, _>>()?,
        reviewer: Reviewer::new(TemplateSet::parse(text)?),
    })
}
