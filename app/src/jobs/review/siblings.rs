//! Chooses the other repositories whose classes a review may read. Everything blocks.

use miner::Sibling;
use rayon::prelude::*;

use crate::jobs::{Installation, Inventory};
use crate::mirror::Mirror;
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

/// Lists the folders of each mirror that has changed, which the next review would otherwise wait for.
pub fn prepare(installation: &Installation, inventory: &Inventory) {
    let teachers = inventory.installed().iter().filter(|each| inventory.teaches(each));
    // A review reports one that cannot be read.
    let siblings = teachers.filter_map(|each| sibling(installation, inventory, each).ok()?);
    Vec::from_iter(siblings).par_iter().for_each(Sibling::prepare);
}

/// A mirror is opened only if its default branch has moved.
fn sibling(
    installation: &Installation,
    inventory: &Inventory,
    repository: &Repository,
) -> anyhow::Result<Option<Sibling>> {
    let tip = Mirror::tip(&installation.folder.mirror(repository.id));
    let mut sibling = installation.memory().siblings.get(&repository.id).cloned();
    if sibling.as_ref().is_none_or(|known| Some(known.head()) != tip) {
        let Some(source) = installation.source(inventory, repository)? else { return Ok(None) };
        sibling = Sibling::of(&source);
        installation.memory().siblings.extend(sibling.clone().map(|sibling| (repository.id, sibling)));
    }
    // The mirror may be newer than the last mining.
    let shares = installation.policy(inventory, repository.id)?.shares_templates();
    Ok(sibling.filter(|_| shares))
}
