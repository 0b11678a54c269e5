//! Back-tests the repositories that have no back-test that their readers may see, or one by other detectors.

use std::collections::HashMap;
use std::sync::Arc;

use super::inventory::Inventory;
use super::{Installation, mine};
use crate::model::{Repository, RepositoryId};
use crate::service::back_test::{self, Participant};
use crate::service::detectors;

/// Those repositories, by the ones that their templates come from.
pub async fn missing(
    installation: &Installation,
    inventory: &Inventory,
) -> HashMap<Vec<RepositoryId>, Vec<RepositoryId>> {
    let mut missing: HashMap<_, Vec<_>> = HashMap::new();
    for repository in inventory.allowed() {
        let Some(mined) = installation.mined_for(inventory, repository).await else { continue };
        let sources = &mined.provenance.sources;
        let saved = installation.folder.back_test(repository.id, sources);
        if sources.contains(&repository.id) && saved.is_none_or(|saved| saved.detectors != *detectors::DIGEST)
        {
            missing.entry(Vec::from_iter(sources.iter().copied())).or_default().push(repository.id);
        }
    }
    missing
}

pub async fn run(installation: &Arc<Installation>) -> anyhow::Result<()> {
    let inventory = installation.inventory().await?;
    for (sources, reviewed) in missing(installation, &inventory).await {
        let (own, inventory) = (Arc::clone(installation), Arc::clone(&inventory));
        mine::in_turn(installation, move |options| {
            let subject = |repository: &Repository| {
                let source = own.source(&inventory, repository).ok()??;
                let policy =
                    own.policy(&inventory, repository.id).ok().filter(|_| reviewed.contains(&repository.id));
                Some(Participant { id: repository.id, source, policy })
            };
            let participants =
                inventory.teachers().filter(|teacher| sources.contains(&teacher.id)).filter_map(subject);
            back_test::run(&Vec::from_iter(participants), inventory.public_keys(), options, &own.folder)
        })
        .await?;
    }
    Ok(())
}
