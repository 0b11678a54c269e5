//! Templates that are ready to match, and which of them a repository may hear.

use std::sync::{Arc, Mutex, PoisonError};

use miner::{Reviewer, State, TemplateSet};

use super::roster::Roster;
use super::{Installation, blocking};
use crate::github::Repository;
use crate::store::{Audience, Decisions, Provenance, Teaching};

pub struct Learned {
    pub provenance: Provenance,
    pub mined: Arc<Reviewer>,
    /// With the templates that people have taken out of shadow, and how many decisions that covers.
    promoted: Mutex<(usize, Arc<Reviewer>)>,
    /// With what people have taught, for the repositories that were last reviewed.
    taught: Mutex<Vec<(Vec<Teaching>, Arc<Learned>)>>,
}

/// Most repositories get the same taught templates, and each further choice copies the whole set.
const TAUGHT_SETS: usize = 8;

impl Learned {
    pub fn new(provenance: Provenance, mined: Arc<Reviewer>) -> Self {
        Self { provenance, promoted: Mutex::new((0, Arc::clone(&mined))), mined, taught: Mutex::default() }
    }

    /// In the states that mining gave them.
    pub fn templates(&self) -> &TemplateSet {
        self.mined.templates()
    }

    /// It matches every template that speaks in any repository, but only where the readers could know
    /// all the names and literals in it. It blocks.
    pub fn reviewer(&self, roster: &Roster, decisions: &Decisions) -> Reviewer {
        let mut promoted = self.promoted.lock().unwrap_or_else(PoisonError::into_inner);
        let count = decisions.promotions().count();
        if promoted.0 != count {
            let silent = self.templates().templates().iter().filter(|template| !template.state().speaks());
            let mut changed: Option<TemplateSet> = None;
            for template in
                silent.filter(|template| decisions.promotions().any(|each| each.continues_in(template)))
            {
                changed.get_or_insert_with(|| self.templates().clone()).set_state(
                    template.id(),
                    State::Active,
                    "",
                );
            }
            *promoted =
                (count, changed.map_or_else(|| Arc::clone(&self.mined), |set| Arc::new(Reviewer::new(set))));
        }
        promoted.1.confined(roster.public_keys())
    }

    /// It blocks.
    fn with(self: Arc<Self>, teachings: Vec<Teaching>) -> Arc<Self> {
        if teachings.is_empty() {
            return self;
        }
        let mut recent = self.taught.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = recent.iter().find(|(with, _)| *with == teachings) {
            return Arc::clone(known);
        }
        let mut set = self.templates().clone();
        teachings.iter().for_each(|teaching| teaching.join(&mut set, &teaching.home.to_string()));
        let learned = Arc::new(Self::new(self.provenance.clone(), Reviewer::new(set).into()));
        recent.truncate(TAUGHT_SETS - 1);
        recent.insert(0, (teachings, Arc::clone(&learned)));
        learned
    }

    /// Whether these templates know anything that would have to be taken back, were this
    /// repository made public.
    pub fn is_confidential(&self, roster: &Roster, reviewed: &Repository) -> bool {
        let others = self.provenance.sources.iter().filter(|id| **id != reviewed.id);
        others.filter_map(|id| roster.get(*id)).any(|source| source.private)
    }
}

impl Installation {
    /// What [`Self::mined_for`] gives, with the taught templates that the repository gets.
    pub async fn learned_for(
        &self,
        roster: &Roster,
        repository: &Repository,
    ) -> anyhow::Result<Option<Arc<Learned>>> {
        let Some(mined) = self.mined_for(roster, repository).await else { return Ok(None) };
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
    pub async fn mined_for(&self, roster: &Roster, repository: &Repository) -> Option<Arc<Learned>> {
        let learned = match self.learned(Audience::Only(repository.id)).await {
            Some(own) => own,
            None => self.learned(Audience::shared_by(repository)).await?,
        };
        let Provenance { sources, considered, .. } = &learned.provenance;
        (considered.contains(&repository.id) && sources.is_subset(&roster.fit_for(repository)))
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
