//! Chooses the other repositories whose classes a review may read. Everything blocks.

use miner::Sibling;

use crate::jobs::{Installation, Inventory};
use crate::model::Repository;
use crate::service::Learned;

#[derive(Default)]
pub struct Siblings {
    pub readable: Vec<Sibling>,
    /// One was left out because it cannot be read.
    pub is_partial: bool,
}

/// The mirrors that `reviewed` may learn from, at their default branches. They are among those that
/// `learned` came from, so a comment that rests on a private one is marked for withdrawal.
pub fn of(
    installation: &Installation,
    inventory: &Inventory,
    learned: &Learned,
    reviewed: &Repository,
) -> Siblings {
    let (fit, mut siblings) = (inventory.fit_for(reviewed), Siblings::default());
    let others = learned.provenance.sources.intersection(&fit).filter(|id| **id != reviewed.id);
    for repository in others.filter_map(|id| inventory.get(*id)) {
        match sibling(installation, inventory, repository) {
            Ok(sibling) => siblings.readable.extend(sibling),
            Err(error) => {
                tracing::warn!("reviewing without the classes of {}: {error:#}", repository.full_name);
                siblings.is_partial = true;
            }
        }
    }
    siblings
}

fn sibling(
    installation: &Installation,
    inventory: &Inventory,
    repository: &Repository,
) -> anyhow::Result<Option<Sibling>> {
    let source = match installation.source(inventory, repository) {
        Err(miner::Error::MissingPath(_) | miner::Error::EmptyRepository(_)) => return Ok(None),
        source => source?,
    };
    // The mirror may be newer than the last mining.
    if !installation.policy(inventory, repository.id)?.shares_templates() {
        return Ok(None);
    }
    let known = &mut installation.memory().siblings;
    if known.get(&repository.id).is_none_or(|sibling| sibling.head() != source.head()) {
        known.extend(Sibling::of(&source).map(|sibling| (repository.id, sibling)));
    }
    Ok(known.get(&repository.id).cloned())
}
