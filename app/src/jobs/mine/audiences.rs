//! Mines and publishes the templates of each audience.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use miner::{Lineage, Reviewer, Source};
use sha2::{Digest, Sha256};
use tokio::task::block_in_place;

use super::in_turn;
use crate::jobs::imports::Imports;
use crate::jobs::{Installation, Inventory};
use crate::model::{Repository, RepositoryId, Task};
use crate::service::{Learned, detectors};
use crate::store::{Audience, Provenance};

/// A mirrored repository with at least one commit.
pub struct Teacher {
    pub id: RepositoryId,
    is_private: bool,
    shares: bool,
    pub source: Source,
    /// Everything about it that the templates depend on.
    identity: String,
}

pub fn teachers(installation: &Installation, inventory: &Inventory) -> anyhow::Result<Vec<Teacher>> {
    let mut teachers = Vec::new();
    for repository @ Repository { id, full_name, private, .. } in inventory.teachers() {
        let source = match installation.source(inventory, repository) {
            Ok(Some(source)) => source,
            Ok(None) => continue,
            Err(error) => {
                tracing::warn!("leaving out {full_name}: {error}");
                mine_again_if_damaged(installation, *id)?;
                continue;
            }
        };
        let is_upstream = inventory.get(*id).is_none();
        let advisories =
            installation.memory().advisories.get(id).map(|(_, known)| Arc::clone(known)).unwrap_or_default();
        // A fix may be traced to any branch.
        let branches = if advisories.is_empty() { Vec::new() } else { source.repository().branches() };
        teachers.push(Teacher {
            id: *id,
            is_private: *private,
            // Settings that cannot be read might forbid it.
            shares: is_upstream
                || installation.policy(inventory, *id).is_ok_and(|policy| policy.shares_templates()),
            identity: format!(
                "{id} {full_name} {} {is_upstream} {advisories:?} {branches:?}\n",
                source.head()
            ),
            source: source.with_advisories(advisories),
        });
    }
    teachers.sort_by_key(|teacher| teacher.id);
    Ok(teachers)
}

/// Says whether the mirror will be cloned afresh for another mining.
fn mine_again_if_damaged(installation: &Installation, id: RepositoryId) -> anyhow::Result<bool> {
    let will_heal = installation.distrust_mirror(id);
    if will_heal {
        installation.request(Task::Mine)?;
    }
    Ok(will_heal)
}

/// Each audience's templates are mined apart. Filtering a wider set would leave names, literals
/// and counts in them that it must not see.
pub async fn publish(
    installation: &Arc<Installation>,
    inventory: &Inventory,
    teachers: &[Teacher],
    imports: &Imports,
) -> anyhow::Result<()> {
    let mut audiences = vec![(Audience::Members, true)];
    audiences.extend(
        inventory.allowed().any(|repository| !repository.private).then_some((Audience::Public, false)),
    );
    let loners = teachers.iter().filter(|teacher| !teacher.shares);
    audiences.extend(loners.map(|teacher| (Audience::Only(teacher.id), teacher.is_private)));

    let considered: BTreeSet<_> = inventory.allowed().map(|repository| repository.id).collect();
    let voted_out = installation.folder.teachings()?.voted_out();
    let votes = voted_out.iter().map(|(template, commit)| format!("{} {commit}\n", template.id()));
    let recipe = env!("CARGO_PKG_VERSION").to_owned() + &detectors::DIGEST + &votes.collect::<String>();
    let mut by_digest: HashMap<String, Arc<Reviewer>> = HashMap::new();
    // The narrow audiences go first. Otherwise a new repository would for a while be reviewed without
    // its own templates.
    for &(audience, may_see_private) in audiences.iter().rev() {
        let heard = teachers.iter().filter(|teacher| {
            audience == Audience::Only(teacher.id)
                || teacher.shares && (may_see_private || !teacher.is_private)
        });
        let (import, mut sources) =
            (imports.get(audience), BTreeSet::from_iter(heard.clone().map(|teacher| teacher.id)));
        sources.extend(import.iter().flat_map(|import| &import.sources));
        let identity = heard.clone().fold(recipe.clone(), |all, teacher| all + &teacher.identity);
        let digest =
            import.map_or_else(|| hex::encode(Sha256::digest(identity)), |import| import.digest.clone());
        let mut provenance = Provenance { sources, considered: considered.clone(), digest };
        let current = installation.learned(audience).await;
        by_digest.extend(
            current.iter().map(|current| (current.provenance.digest.clone(), Arc::clone(&current.mined))),
        );
        if current.is_some_and(|current| current.provenance == provenance) {
            continue;
        }
        let reviewer = match (by_digest.get(&provenance.digest), import) {
            (Some(same), _) => Arc::clone(same),
            (None, Some(import)) => block_in_place(|| Arc::new(Reviewer::new(import.templates.clone()))),
            (None, None) => {
                let sources = heard.map(|teacher| teacher.source.clone()).collect();
                let (reviewer, damaged) = learn(installation, sources, voted_out.clone()).await?;
                for key in damaged {
                    if mine_again_if_damaged(installation, RepositoryId(key.parse()?))? {
                        // The same commits will then give other templates.
                        provenance.digest += " damaged";
                    }
                }
                reviewer
            }
        };
        by_digest.insert(provenance.digest.clone(), Arc::clone(&reviewer));
        installation.publish(audience, Learned::new(provenance, reviewer)).await?;
    }
    for audience in installation.folder.audiences()? {
        if audiences.iter().all(|(wanted, _)| *wanted != audience) {
            installation.unpublish(audience).await?;
        }
    }
    Ok(())
}

/// Also gives the keys of the repositories in which something could not be read.
async fn learn(
    installation: &Arc<Installation>,
    sources: Vec<Source>,
    voted_out: Vec<(Lineage, String)>,
) -> anyhow::Result<(Arc<Reviewer>, Vec<String>)> {
    let own = Arc::clone(installation);
    in_turn(installation, move |mut options| {
        options.voted_out = voted_out;
        options.memory = Some(own.services.mining_memories.of(own.id));
        let mined = miner::mine(&sources, &options, &|progress| own.activities.report(progress));
        own.activities.settle();

        let summary = &mined.summary;
        for (name, error) in &summary.failures {
            tracing::warn!("leaving out {name}: {error}");
        }
        for warning in &summary.warnings {
            tracing::warn!("{warning}");
        }
        tracing::info!(
            repositories = sources.len(),
            commits = summary.commits,
            pairs = summary.pairs,
            templates = summary.templates,
            active = summary.active,
            "mined"
        );
        Ok((Arc::new(Reviewer::new(mined.templates)), mined.summary.damaged))
    })
    .await
}
