//! An installation of the App, cut down to what GitHub lets one person see.

use std::sync::Arc;

use anyhow::Context;
use miner::Source;

use super::Dashboard;
use super::host::{Host, Repo};
use super::refusal::{Answer, Refusal};
use super::session::{Access, Session};
use super::view::View;
use crate::config::policy::{Mistake, Policy};
use crate::github::PAGE_PATIENCE;
use crate::jobs::{Installation, Inventory};
use crate::model::{Activity, CommentRecord, Job, Repository, Task};
use crate::store::Parked;

struct Installed {
    installation: Arc<Installation>,
    inventory: Arc<Inventory>,
}

/// The reading goes on when the page stops waiting for it, so a long list is there at the next try.
async fn inventory(installation: &Arc<Installation>) -> anyhow::Result<Arc<Inventory>> {
    let installation = Arc::clone(installation);
    let reading = tokio::spawn(async move { installation.inventory().await });
    tokio::time::timeout(PAGE_PATIENCE, reading)
        .await
        .context("GitHub has not listed its repositories yet")??
}

pub async fn view(
    dashboard: &Arc<Dashboard>,
    installation: Arc<Installation>,
    session: &Session,
    access: &Access,
) -> Answer<View> {
    let inventory = inventory(&installation).await.map_err(|error| {
        tracing::warn!("cannot show installation {}: {error:#}", installation.id);
        Refusal::Unavailable("GitHub did not list this installation's repositories. It may be suspended; otherwise try again in a minute.")
    })?;
    let site = installation.services.github.site();
    let repo = |repository: &Repository, can_write, mined| Repo {
        id: repository.id,
        key: repository.id.to_string(),
        name: repository.full_name.clone(),
        is_private: repository.private,
        can_write,
        web: Some(format!("{site}/{}", repository.full_name)),
        mined,
    };
    let (mut repositories, mut sees_all, mut writes_all) = (Vec::new(), true, true);
    for repository in inventory.allowed() {
        let permit = access.permits.iter().find(|permit| permit.repository == repository.id);
        sees_all &= permit.is_some();
        writes_all &= permit.is_some_and(|permit| permit.can_write || repository.archived);
        if let Some(permit) = permit {
            repositories.push(repo(
                repository,
                permit.can_write,
                installation.mined_for(&inventory, repository).await,
            ));
        }
    }
    repositories.sort_by_key(|repository| repository.name.to_lowercase());
    let upstreams = inventory.upstreams.iter().filter(|_| !repositories.is_empty());
    Ok(View {
        dashboard: Arc::clone(dashboard),
        base: format!("{}/i/{}", dashboard.prefix, installation.id),
        account: access.account.clone(),
        person: session.visitor.account.clone(),
        csrf: session.csrf.clone(),
        is_local: false,
        upstreams: upstreams.map(|upstream| repo(upstream, false, None)).collect(),
        sees_all: sees_all && !repositories.is_empty(),
        writes_all: writes_all && repositories.iter().any(|repository| repository.can_write),
        repositories,
        folder: installation.folder.clone(),
        host: Arc::new(Installed { installation: Arc::clone(&installation), inventory }),
    })
}

impl Host for Installed {
    fn source(&self, repository: &Repo) -> Result<Option<Source>, miner::Error> {
        let mut all = self.inventory.allowed().chain(&self.inventory.upstreams);
        let Some(known) = all.find(|each| each.id == repository.id) else { return Ok(None) };
        self.installation.source(&self.inventory, known)
    }

    fn policy(&self, repository: &Repo) -> anyhow::Result<Policy> {
        self.installation.policy(&self.inventory, repository.id)
    }

    fn activity(&self, repository: &Repo) -> Option<Activity> {
        self.installation.activities.of(&repository.name)
    }

    fn is_busy(&self) -> bool {
        let queued = self.installation.services.store.queue.entries().unwrap_or_default();
        queued.iter().any(|entry| entry.job.installation == self.installation.id && entry.job.task.is_long())
    }

    fn mining_options(&self) -> miner::Options {
        self.installation.mining_options()
    }

    fn mine_again(&self) -> anyhow::Result<()> {
        self.installation.request(Task::Mine)
    }

    fn mistake(&self, repository: Option<&Repo>) -> Option<Mistake> {
        match repository {
            Some(repository) => Some(self.installation.own_settings(repository.id).ok()?.1?.mistake),
            None => Some(self.inventory.flaw.as_ref()?.mistake.clone()),
        }
    }

    fn is_unsettled(&self) -> bool {
        self.inventory.is_unsettled
    }

    fn comment_records(&self) -> anyhow::Result<Vec<CommentRecord>> {
        self.installation.comment_records.all()
    }

    fn parked(&self) -> anyhow::Result<Vec<Parked>> {
        let mut parked = self.installation.services.store.data.parked()?;
        parked.retain(|parked| parked.job.installation == self.installation.id);
        Ok(parked)
    }

    fn retry(&self, job: Job) -> anyhow::Result<()> {
        self.installation.services.store.data.release(job)
    }
}
