//! Loads and saves an installation's templates, and chooses the set that a repository may get.

use std::sync::Arc;

use miner::{Reviewer, Template};

use super::Installation;
use super::inventory::Inventory;
use crate::model::Repository;
use crate::service::state::{Ledger, Ruling, Venue};
use crate::service::{Learned, blocking};
use crate::store::{Audience, Provenance};

impl Learned {
    /// Whether these templates come from another private repository. If so, their comments must be
    /// deleted when `reviewed` is made public.
    pub fn is_confidential(&self, inventory: &Inventory, reviewed: &Repository) -> bool {
        let others = self.provenance.sources.iter().filter(|id| **id != reviewed.id);
        others.filter_map(|id| inventory.get(*id)).any(|source| source.private)
    }
}

impl Installation {
    /// It blocks.
    pub fn ledger(&self) -> anyhow::Result<Ledger> {
        Ledger::read(&self.folder, self.comment_records.all()?)
    }

    /// The state in force of a template that a repository gets. It blocks.
    pub fn ruling(
        &self,
        inventory: &Inventory,
        repository: &Repository,
        template: &Template,
    ) -> anyhow::Result<Ruling> {
        let (id, key) = (repository.id, repository.id.to_string());
        let policy = self.policy(inventory, id).ok().filter(|_| !inventory.is_unsettled);
        Ok(self
            .ledger()?
            .case(template)
            .ruling(template, Venue { id, key: Some(&key), policy: policy.as_ref() }))
    }

    /// What [`Self::mined_for`] gives, with the taught templates that the repository gets.
    pub async fn learned_for(
        &self,
        inventory: &Inventory,
        repository: &Repository,
    ) -> anyhow::Result<Option<Arc<Learned>>> {
        let Some(mined) = self.mined_for(inventory, repository).await else { return Ok(None) };
        let (folder, id) = (self.folder.clone(), repository.id);
        blocking(move || {
            let mut teachings = folder.taught()?;
            teachings.retain(|teaching| teaching.applies_to(id, &mined.provenance.sources));
            Ok(Some(mined.with(teachings)))
        })
        .await
    }

    /// None if the installation must be mined first: it never was, the repository is new, or the
    /// templates come from one that its readers may no longer learn from.
    pub async fn mined_for(&self, inventory: &Inventory, repository: &Repository) -> Option<Arc<Learned>> {
        let learned = match self.learned(Audience::Only(repository.id)).await {
            Some(own) => own,
            None => self.learned(Audience::shared_by(repository)).await?,
        };
        let Provenance { sources, considered, .. } = &learned.provenance;
        (considered.contains(&repository.id) && sources.is_subset(&inventory.fit_for(repository)))
            .then_some(learned)
    }

    pub async fn learned(&self, audience: Audience) -> Option<Arc<Learned>> {
        let mut loaded = self.learned.lock().await;
        if let Some(learned) = loaded.get(&audience) {
            return Some(Arc::clone(learned));
        }
        let folder = self.folder.clone();
        let read = move || {
            Ok(folder.templates(audience)?.map(|(from, set)| Learned::new(from, Reviewer::new(set).into())))
        };
        let read =
            blocking(read).await.inspect_err(|error| tracing::warn!("{error:#}; mining will replace it"));
        Some(Arc::clone(loaded.entry(audience).or_insert(Arc::new(read.ok()??))))
    }

    pub async fn publish(&self, audience: Audience, learned: Learned) -> anyhow::Result<()> {
        let (folder, learned) = (self.folder.clone(), Arc::new(learned));
        let (saved, old) = (Arc::clone(&learned), self.learned(audience).await);
        blocking(move || {
            old.iter()
                .try_for_each(|old| folder.note_former_templates(old.templates(), saved.templates()))?;
            folder.save_templates(audience, &saved.provenance, saved.templates())
        })
        .await?;
        self.learned.lock().await.insert(audience, learned);
        Ok(())
    }

    pub async fn unpublish(&self, audience: Audience) -> anyhow::Result<()> {
        let mut loaded = self.learned.lock().await;
        loaded.remove(&audience);
        self.folder.delete_templates(audience)
    }
}
