//! An installation's repositories and its organization's settings, as GitHub last gave them.
//!
//! Most pull requests get no comment, and a recent inventory is good enough to find that out. Before
//! anything learned is posted it is read afresh: what may be shown must not depend on a webhook
//! having arrived.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio::task::block_in_place;

use super::settings::{Flaw, LoadedPolicy};
use super::{Installation, withdraw};
use crate::config::policy::{self, DEFAULTS_REPOSITORY, File, Policy};
use crate::github::{Client, Content};
use crate::model::{Repository, RepositoryId, Task};
use crate::store::Defaults;

/// How long an inventory is reused. A webhook discards it sooner, so this matters only when one is
/// lost.
const LIFE: Duration = Duration::from_secs(600);

pub struct Inventory {
    installed: Vec<Repository>,
    /// Other people's public repositories, from `learn_from`.
    pub upstreams: Vec<Repository>,
    pub defaults: File,
    /// The organization's settings cannot be known, so nothing is mined or reviewed.
    pub is_unsettled: bool,
    pub flaw: Option<Flaw>,
    defaults_text: Vec<u8>,
}

impl Inventory {
    /// Every installed repository, including those that the organization's settings leave out.
    pub fn installed(&self) -> &[Repository] {
        &self.installed
    }

    pub fn get(&self, id: RepositoryId) -> Option<&Repository> {
        self.installed.iter().find(|repository| repository.id == id)
    }

    pub fn allowed(&self) -> impl Iterator<Item = &Repository> {
        self.installed.iter().filter(|repository| self.defaults.allows(&repository.full_name))
    }

    /// The repositories that are mined, provided that they have Java.
    pub fn teachers(&self) -> impl Iterator<Item = &Repository> {
        self.installed.iter().filter(|repository| self.teaches(repository)).chain(&self.upstreams)
    }

    /// Whether an installed repository is mined.
    pub fn teaches(&self, repository: &Repository) -> bool {
        self.defaults.allows(&repository.full_name) && (!repository.fork || self.defaults.mines_forks())
    }

    /// The repositories whose templates may be shown to the readers of `reviewed`.
    pub fn fit_for(&self, reviewed: &Repository) -> BTreeSet<RepositoryId> {
        self.teachers()
            .filter(|teacher| reviewed.private || !teacher.private)
            .map(|teacher| teacher.id)
            .collect()
    }

    /// The keys by which templates know the repositories that anyone can read.
    pub fn public_keys(&self) -> BTreeSet<String> {
        let all = self.installed.iter().chain(&self.upstreams);
        all.filter(|repository| !repository.private).map(|repository| repository.id.to_string()).collect()
    }

    pub fn policy(&self, own: File) -> Policy {
        Policy { own, organization: self.defaults.clone() }
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        self.defaults_text == other.defaults_text && self.terms() == other.terms()
    }

    fn terms(&self) -> BTreeSet<(RepositoryId, &str, [bool; 3])> {
        let all = self.installed.iter().chain(&self.upstreams);
        all.map(|each| (each.id, each.full_name.as_str(), [each.private, each.fork, each.archived])).collect()
    }
}

impl Installation {
    pub async fn inventory(&self) -> anyhow::Result<Arc<Inventory>> {
        let known = self.memory().inventory.clone();
        match known.filter(|(read_at, _)| read_at.elapsed() < LIFE) {
            Some((_, inventory)) => Ok(inventory),
            None => self.fresh_inventory().await,
        }
    }

    /// Reads the inventory from GitHub. If it has changed without a webhook, this also asks for a
    /// mining.
    pub async fn fresh_inventory(&self) -> anyhow::Result<Arc<Inventory>> {
        let inventory = Arc::new(self.read_inventory().await?);
        let earlier = self.memory().inventory.replace((Instant::now(), Arc::clone(&inventory)));
        if earlier.is_some_and(|(_, earlier)| !earlier.agrees_with(&inventory)) {
            withdraw::request_where_needed(self, &inventory)?;
            self.request(Task::Mine)?;
        }
        Ok(inventory)
    }

    /// The text of the organization's settings, and what applies.
    async fn read_defaults(
        &self,
        client: &Client,
        home: &Repository,
    ) -> anyhow::Result<(Vec<u8>, LoadedPolicy)> {
        let mut content = Content::Absent;
        for path in policy::PATHS {
            if matches!(content, Content::Absent) {
                content = client.file(home, path).await.context("reading the organization's settings")?;
            }
        }
        let text = match &content {
            Content::Absent => Ok(&[][..]),
            Content::File(bytes) => Ok(&bytes[..]),
            Content::Unreadable => Err("it is a folder, a broken link, or too large"),
        };
        block_in_place(|| {
            let (mut settings, bytes) = (self.settings(home.id, text)?, text.unwrap_or_else(str::as_bytes));
            let sound = match settings.flaw {
                None => Some(crate::model::text::normalized(bytes)),
                Some(_) => {
                    self.folder.defaults()?.map(|defaults| defaults.text).or(self.folder.settings(home.id)?)
                }
            };
            if let Some(text) = sound.filter(|text| settings.flaw.is_none() || !text.is_empty()) {
                settings.file = Some(File::parse(text.as_bytes())?);
                self.folder.save_defaults(&Defaults { text, is_held: false })?;
            }
            Ok((bytes.to_vec(), settings))
        })
    }

    /// Without its `.github` repository, an organization keeps its last settings. Nobody who
    /// deselects that repository means to lift `deny` or `shadow` by it. It blocks.
    fn hold_defaults(&self) -> anyhow::Result<(Vec<u8>, LoadedPolicy)> {
        let Defaults { text, is_held } = self.folder.defaults()?.unwrap_or_default();
        if !is_held && !text.is_empty() {
            tracing::warn!(
                "the `.github` repository has left the installation; its settings hold until `precfix defaults --clear`"
            );
            self.folder.save_defaults(&Defaults { text: text.clone(), is_held: true })?;
        }
        let file = Some(File::parse(text.as_bytes())?);
        Ok((text.into_bytes(), LoadedPolicy { file, flaw: None }))
    }

    async fn read_inventory(&self) -> anyhow::Result<Inventory> {
        let client = self.client()?;
        let installed = client.repositories().await.context("listing the repositories")?;
        let (defaults_text, LoadedPolicy { file, flaw }) =
            match installed.iter().find(|each| each.name() == DEFAULTS_REPOSITORY) {
                Some(home) => self.read_defaults(&client, home).await?,
                None => block_in_place(|| self.hold_defaults())?,
            };
        let is_unsettled = file.is_none();
        let defaults = file.unwrap_or_else(|| File::cautious(&defaults_text));

        let mut upstreams: Vec<Repository> = Vec::new();
        for name in defaults.upstreams() {
            match client.repository(name).await {
                Ok(Some(found)) if installed.iter().chain(&upstreams).any(|known| known.id == found.id) => {}
                Ok(Some(found)) if !found.private => upstreams.push(found),
                Err(error) if !error.is_final() => return Err(error).context("looking up `learn_from`"),
                _ => tracing::warn!("`learn_from` names {name}, but no public repository has that name now"),
            }
        }
        Ok(Inventory { installed, upstreams, defaults, is_unsettled, flaw, defaults_text })
    }
}
