//! Back-tests the repositories that have no back-test that their readers may see.

use std::collections::HashMap;
use std::sync::Arc;

use super::roster::Roster;
use super::{Installation, mine};
use crate::model::{Repository, RepositoryId};
use crate::service::back_test::{self, Subject};

/// Those repositories, by the ones that their templates come from.
pub async fn missing(
    installation: &Installation,
    roster: &Roster,
) -> HashMap<Vec<RepositoryId>, Vec<RepositoryId>> {
    let mut missing: HashMap<_, Vec<_>> = HashMap::new();
    for repository in roster.allowed() {
        let Some(mined) = installation.mined_for(roster, repository).await else { continue };
        let sources = &mined.provenance.sources;
        if sources.contains(&repository.id) && installation.folder.back_test(repository.id, sources).is_none()
        {
            missing.entry(Vec::from_iter(sources.iter().copied())).or_default().push(repository.id);
        }
    }
    missing
}

pub async fn run(installation: &Arc<Installation>) -> anyhow::Result<()> {
    let roster = installation.roster().await?;
    for (sources, reviewed) in missing(installation, &roster).await {
        let (own, roster) = (Arc::clone(installation), Arc::clone(&roster));
        mine::in_turn(installation, move |options| {
            let subject = |repository: &Repository| {
                let source = own.source(&roster, repository).ok()?;
                let policy =
                    own.policy(&roster, repository.id).ok().filter(|_| reviewed.contains(&repository.id));
                Some(Subject { id: repository.id, source, policy })
            };
            let subjects =
                roster.teachers().filter(|teacher| sources.contains(&teacher.id)).filter_map(subject);
            back_test::run(&Vec::from_iter(subjects), roster.public_keys(), options, &own.folder)
        })
        .await?;
    }
    Ok(())
}
