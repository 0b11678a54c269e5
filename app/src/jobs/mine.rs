//! Mirrors an installation's repositories and mines them as one organization.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::ensure;
use miner::{Options, Reviewer, Source};
use sha2::{Digest, Sha256};

use super::learned::Learned;
use super::roster::Roster;
use super::{Installation, blocking, withdraw};
use crate::github::{self, Repository, RepositoryId};
use crate::policy::Policy;
use crate::store::{Audience, Provenance};

/// A mirrored repository with at least one commit.
struct Teacher {
    id: RepositoryId,
    is_private: bool,
    shares: bool,
    source: Source,
    /// Everything about it that the templates depend on.
    identity: String,
}

pub async fn run(installation: &Arc<Installation>) -> anyhow::Result<()> {
    let roster = installation.fresh_roster().await?;
    withdraw::request_where_needed(installation, &roster)?;
    if let Some(flaw) = roster.flaw.as_ref().filter(|_| roster.is_unsettled) {
        tracing::warn!("nothing is mined until the organization's settings are mended: {}", flaw.mistake);
        return Ok(());
    }

    let mut behind = Vec::new();
    for repository in roster.teachers() {
        if let Err(error) = fetch(installation, repository).await {
            installation.memory().fetched.remove(&repository.id);
            if matches!(error.downcast_ref(), Some(github::Error::RateLimited(_))) {
                return Err(error);
            }
            tracing::warn!("cannot fetch {}: {error:#}", repository.full_name);
            behind.push(repository.full_name.as_str());
        }
    }
    let teachers = {
        let (installation, roster) = (Arc::clone(installation), Arc::clone(&roster));
        blocking(move || prune(&installation, &roster).and_then(|()| open_all(&installation, &roster)))
            .await?
    };
    publish_all(installation, &roster, &teachers).await?;

    // Failing only now lets the other repositories be reviewed while these are tried again.
    ensure!(behind.is_empty(), "mined without the latest commits of {}", behind.join(", "));
    Ok(())
}

async fn fetch(installation: &Installation, repository: &Repository) -> anyhow::Result<()> {
    // Noted first, so that a push during the fetch can strike it out.
    if let Some(pushed_at) = &repository.pushed_at
        && installation.memory().fetched.insert(repository.id, pushed_at.clone()).as_ref() == Some(pushed_at)
    {
        return Ok(());
    }
    if installation.folder.mirror(repository.id).exists()
        || installation.client()?.has_java(repository).await?
    {
        let mirror = installation.mirror(repository).await?;
        blocking(move || mirror.update()).await?;
    }
    Ok(())
}

/// Deletes the code of repositories that were removed, transferred or denied.
fn prune(installation: &Installation, roster: &Roster) -> anyhow::Result<()> {
    let kept: BTreeSet<_> =
        roster.allowed().chain(&roster.upstreams).map(|repository| repository.id).collect();
    installation.memory().fetched.retain(|id, _| kept.contains(id));
    let mut others = installation.folder.mirrors()?.into_iter().filter(|id| !kept.contains(id));
    others.try_for_each(|id| installation.folder.forget(id))
}

fn open_all(installation: &Installation, roster: &Roster) -> anyhow::Result<Vec<Teacher>> {
    let mut teachers = Vec::new();
    for Repository { id, full_name, private, .. } in roster.teachers() {
        let mirror = miner::Repository::open(&installation.folder.mirror(*id));
        let (head, mirror) = match mirror.and_then(|mirror| Ok((mirror.resolve("HEAD")?, mirror))) {
            Ok(opened) => opened,
            Err(miner::Error::MissingPath(_) | miner::Error::EmptyRepository(_)) => continue,
            Err(error) => {
                tracing::warn!("leaving out {full_name}: {error}");
                continue;
            }
        };
        let (source, is_upstream) =
            (Source::new(mirror, head, &id.to_string(), full_name), roster.get(*id).is_none());
        let own = installation.own_settings(*id)?.0;
        teachers.push(Teacher {
            id: *id,
            is_private: *private,
            shares: is_upstream || Policy { own, organization: roster.defaults.clone() }.shares_lessons(),
            source: if is_upstream { source.upstream() } else { source },
            identity: format!("{id} {full_name} {head} {is_upstream}\n"),
        });
    }
    teachers.sort_by_key(|teacher| teacher.id);
    Ok(teachers)
}

/// Each audience's templates are mined apart. Filtering a wider set would leave names, literals
/// and counts in them that it must not see.
async fn publish_all(
    installation: &Installation,
    roster: &Roster,
    teachers: &[Teacher],
) -> anyhow::Result<()> {
    let mut audiences = vec![(Audience::Members, true)];
    audiences
        .extend(roster.allowed().any(|repository| !repository.private).then_some((Audience::Public, false)));
    let loners = teachers.iter().filter(|teacher| !teacher.shares);
    audiences.extend(loners.map(|teacher| (Audience::Only(teacher.id), teacher.is_private)));

    let considered: BTreeSet<_> = roster.allowed().map(|repository| repository.id).collect();
    let mut by_digest: HashMap<String, Arc<Reviewer>> = HashMap::new();
    // The narrow ones go first, or a new repository would meanwhile be reviewed without its own lessons.
    for &(audience, may_see_private) in audiences.iter().rev() {
        let heard = teachers.iter().filter(|teacher| {
            audience == Audience::Only(teacher.id)
                || teacher.shares && (may_see_private || !teacher.is_private)
        });
        let identity =
            heard.clone().fold(env!("CARGO_PKG_VERSION").to_owned(), |all, teacher| all + &teacher.identity);
        let provenance = Provenance {
            sources: heard.clone().map(|teacher| teacher.id).collect(),
            considered: considered.clone(),
            digest: hex::encode(Sha256::digest(identity)),
        };
        let current = installation.learned(audience).await;
        by_digest.extend(
            current.iter().map(|current| (current.provenance.digest.clone(), Arc::clone(&current.mined))),
        );
        if current.is_some_and(|current| current.provenance == provenance) {
            continue;
        }
        let reviewer = match by_digest.get(&provenance.digest) {
            Some(same) => Arc::clone(same),
            None => learn(installation, heard.map(|teacher| teacher.source.clone()).collect()).await?,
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

async fn learn(installation: &Installation, sources: Vec<Source>) -> anyhow::Result<Arc<Reviewer>> {
    let mut options = Options::default();
    options.cache = Some(installation.folder.mining_cache());
    let _turn = installation.services.minings.acquire().await?;
    blocking(move || {
        // On the global pool, a review would queue behind the whole of mining.
        let pool = rayon::ThreadPoolBuilder::new().build()?;
        let mined = pool.install(|| miner::mine(&sources, &options, &|_| {}));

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
        Ok(Arc::new(Reviewer::new(mined.templates)))
    })
    .await
}
