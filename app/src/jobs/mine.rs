//! Mirrors an installation's repositories and mines them as one organization.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context as _, ensure};
use miner::{Options, Reviewer, Source};

use super::context::{Context, blocking};
use crate::github::{InstallationId, Repository, RepositoryId};
use crate::store::{Audience, Folder, Learned};

pub async fn run(context: &Context, installation: InstallationId) -> anyhow::Result<()> {
    let client = context.github.client(installation)?;
    let installed = client.repositories().await.context("listing the repositories")?;

    let mut behind = Vec::new();
    for repository in &installed {
        let mirror = context.mirror(installation, repository).await?;
        if let Err(error) = blocking(move || mirror.update()).await {
            tracing::warn!("cannot fetch {}: {error:#}", repository.full_name);
            behind.push(repository.full_name.as_str());
        }
    }

    // The public's templates are mined apart. Filtering the members' would leave private names,
    // literals and counts in them.
    let mut previous: Option<Arc<Learned>> = None;
    for audience in Audience::ALL {
        let sources = audience.sources(&installed);
        let learned = match previous.filter(|previous| previous.sources == sources) {
            Some(same) => same,
            None => {
                let (folder, installed) = (context.store.folder(installation), installed.clone());
                Arc::new(blocking(move || learn(&folder, &installed, sources)).await?)
            }
        };
        context.publish(installation, audience, Arc::clone(&learned)).await?;
        previous = Some(learned);
    }

    // Failing only now lets the other repositories be reviewed while these are tried again.
    ensure!(behind.is_empty(), "mined without the latest commits of {}", behind.join(", "));
    Ok(())
}

fn learn(
    folder: &Folder,
    installed: &[Repository],
    sources: BTreeSet<RepositoryId>,
) -> anyhow::Result<Learned> {
    let mut readable = Vec::new();
    for repository in installed.iter().filter(|repository| sources.contains(&repository.id)) {
        match open(folder, repository) {
            Ok(source) => readable.push(source),
            Err(error) => tracing::warn!("leaving out {}: {error}", repository.full_name),
        }
    }
    let mut options = Options::default();
    options.cache = Some(folder.mining_cache());

    // On the global pool, a review would queue behind the whole of mining.
    let pool = rayon::ThreadPoolBuilder::new().build()?;
    let mined = pool.install(|| miner::mine(&readable, &options, &|_| {}));

    let summary = &mined.summary;
    for (name, error) in &summary.failures {
        tracing::warn!("leaving out {name}: {error}");
    }
    for warning in &summary.warnings {
        tracing::warn!("{warning}");
    }
    tracing::info!(
        repositories = readable.len(),
        commits = summary.commits,
        pairs = summary.pairs,
        templates = summary.templates,
        active = summary.active,
        "mined"
    );
    Ok(Learned { sources, reviewer: Reviewer::new(mined.templates) })
}

fn open(folder: &Folder, repository: &Repository) -> Result<Source, miner::Error> {
    let mirror = miner::Repository::open(&folder.mirror(repository.id))?;
    let head = mirror.resolve("HEAD")?;
    Ok(Source::new(mirror, head, &repository.id.to_string(), &repository.full_name))
}
