//! Mirrors an installation's repositories and mines them as one organization.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::ensure;
use miner::{Lineage, Options, Reviewer, Source};
use sha2::{Digest, Sha256};
use tokio::task::block_in_place;

use super::imports::Imports;
use super::learned::Learned;
use super::roster::{DEFAULTS_REPOSITORY, Roster};
use super::{Installation, Task, advisories, back_test, blocking, withdraw};
use crate::activity::Activity;
use crate::github::{self, Repository, RepositoryId};
use crate::store::{Audience, Filed, Provenance};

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

    let (imports, mut behind) = (block_in_place(|| Imports::read(installation, &roster)), Vec::new());
    // With its templates imported, a repository is mirrored once it has a pull request.
    let is_needed = |repository: &&Repository| {
        !imports.cover(&roster, repository)
            || repository.name() == DEFAULTS_REPOSITORY
            || installation.folder.mirror(repository.id).exists()
    };
    for repository in Vec::from_iter(roster.teachers().filter(is_needed)) {
        let mut fetched = fetch(installation, repository).await;
        if let (Ok(is_new), Some(_)) = (&fetched, roster.get(repository.id)) {
            fetched = advisories::refresh(installation, repository, *is_new).await.map(|()| *is_new);
        }
        installation.activities.set(&repository.full_name, fetched.is_err().then_some(Activity::Behind));
        if let Err(error) = fetched {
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
        blocking(move || {
            prune(&installation, &roster)?;
            let teachers = open_all(&installation, &roster)?;
            file_templates(&installation, &roster).map(|()| teachers)
        })
        .await?
    };
    // What was just fetched may say that a repository keeps its lessons.
    let imports = block_in_place(|| Imports::read(installation, &roster));
    publish_all(installation, &roster, &teachers, &imports).await?;
    // A back-test would mine what an import is there to spare.
    let is_mined_here =
        [Audience::Members, Audience::Public].into_iter().all(|audience| imports.get(audience).is_none());
    if is_mined_here && !back_test::missing(installation, &roster).await.is_empty() {
        installation.request(Task::BackTest)?;
    }

    // Failing only now lets the other repositories be reviewed while these are tried again.
    ensure!(behind.is_empty(), "mined without the latest commits of {}", behind.join(", "));
    Ok(())
}

/// Says whether it had been pushed to.
async fn fetch(installation: &Installation, repository: &Repository) -> anyhow::Result<bool> {
    // Noted first, so that a push during the fetch can strike it out.
    if let Some(pushed_at) = &repository.pushed_at
        && installation.memory().fetched.insert(repository.id, pushed_at.clone()).as_ref() == Some(pushed_at)
    {
        return Ok(false);
    }
    // The organization's own templates are kept beside its settings.
    if installation.folder.mirror(repository.id).exists()
        || repository.name() == DEFAULTS_REPOSITORY
        || installation.client()?.has_java(repository).await?
    {
        installation.activities.set(&repository.full_name, Some(Activity::Fetching));
        let mirror = installation.mirror(repository).await?;
        blocking(move || mirror.update()).await?;
    }
    Ok(true)
}

/// Deletes the code of repositories that were removed, transferred or denied.
fn prune(installation: &Installation, roster: &Roster) -> anyhow::Result<()> {
    let kept: BTreeSet<_> =
        roster.allowed().chain(&roster.upstreams).map(|repository| repository.id).collect();
    installation.memory().fetched.retain(|id, _| kept.contains(id));
    installation
        .memory()
        .advisories
        .retain(|id, _| roster.get(*id).is_some() && roster.teachers().any(|each| each.id == *id));
    installation.memory().reviewed.retain(|(id, _)| kept.contains(id));
    let mut others = installation.folder.mirrors()?.into_iter().filter(|id| !kept.contains(id));
    others.try_for_each(|id| installation.folder.forget(id))
}

fn open_all(installation: &Installation, roster: &Roster) -> anyhow::Result<Vec<Teacher>> {
    let mut teachers = Vec::new();
    for repository @ Repository { id, full_name, private, .. } in roster.teachers() {
        let source = match installation.source(roster, repository) {
            Ok(source) => source,
            Err(miner::Error::MissingPath(_) | miner::Error::EmptyRepository(_)) => continue,
            Err(error) => {
                tracing::warn!("leaving out {full_name}: {error}");
                continue;
            }
        };
        let is_upstream = roster.get(*id).is_none();
        let advisories =
            installation.memory().advisories.get(id).map(|(_, known)| Arc::clone(known)).unwrap_or_default();
        // A fix may be traced to any branch.
        let branches = if advisories.is_empty() { Vec::new() } else { source.repository().branches() };
        teachers.push(Teacher {
            id: *id,
            is_private: *private,
            shares: installation.policy(roster, *id)?.shares_lessons() || is_upstream,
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

/// Reads the templates that repositories keep. Those of the organization's `.github` are for all.
fn file_templates(installation: &Installation, roster: &Roster) -> anyhow::Result<()> {
    let (mut filed, earlier) = (Filed::default(), installation.folder.filed());
    for repository in roster.allowed() {
        if let Ok(source) = installation.source(roster, repository) {
            filed.read(&source, repository.id, repository.name() == DEFAULTS_REPOSITORY);
        }
    }
    for file in filed.refused.iter().filter(|file| !earlier.refused.contains(file)) {
        tracing::warn!("{} of repository {} is refused: {}", file.path, file.home, file.reason);
    }
    if filed == earlier { Ok(()) } else { installation.folder.save_filed(&filed) }
}

/// Each audience's templates are mined apart. Filtering a wider set would leave names, literals
/// and counts in them that it must not see.
async fn publish_all(
    installation: &Arc<Installation>,
    roster: &Roster,
    teachers: &[Teacher],
    imports: &Imports,
) -> anyhow::Result<()> {
    let mut audiences = vec![(Audience::Members, true)];
    audiences
        .extend(roster.allowed().any(|repository| !repository.private).then_some((Audience::Public, false)));
    let loners = teachers.iter().filter(|teacher| !teacher.shares);
    audiences.extend(loners.map(|teacher| (Audience::Only(teacher.id), teacher.is_private)));

    let considered: BTreeSet<_> = roster.allowed().map(|repository| repository.id).collect();
    let voted_out = installation.folder.teachings()?.voted_out();
    let votes = voted_out.iter().map(|(template, commit)| format!("{} {commit}\n", template.id()));
    let recipe = env!("CARGO_PKG_VERSION").to_owned() + &votes.collect::<String>();
    let mut by_digest: HashMap<String, Arc<Reviewer>> = HashMap::new();
    // The narrow ones go first, or a new repository would meanwhile be reviewed without its own lessons.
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
        let provenance = Provenance { sources, considered: considered.clone(), digest };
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
                learn(installation, sources, voted_out.clone()).await?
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

/// Runs a mining once there is room for it, with the installation's cache.
pub async fn in_turn<T: Send + 'static>(
    installation: &Installation,
    work: impl FnOnce(Options) -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    let options = installation.mining_options();
    let _turn = installation.services.minings.acquire().await?;
    blocking(move || {
        let span = tracing::Span::current();
        // On the global pool, the dashboard would queue behind the whole of mining.
        rayon::ThreadPoolBuilder::new().build()?.install(|| span.in_scope(|| work(options)))
    })
    .await
}

async fn learn(
    installation: &Arc<Installation>,
    sources: Vec<Source>,
    voted_out: Vec<(Lineage, String)>,
) -> anyhow::Result<Arc<Reviewer>> {
    let own = Arc::clone(installation);
    in_turn(installation, move |mut options| {
        options.voted_out = voted_out;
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
        Ok(Arc::new(Reviewer::new(mined.templates)))
    })
    .await
}
