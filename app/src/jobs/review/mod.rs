//! Reviews a pull request: follows up on what was said, and says what is new.

mod code;
mod context;
pub mod duplicates;
mod early;
mod history;
mod outcomes;
mod plan;
mod post;
mod publish;
mod recorder;
pub mod siblings;

use std::sync::Arc;

use anyhow::{Context as _, bail};
use tokio::task::block_in_place;

pub use recorder::{Recorder, fingerprints};

use super::inventory::Inventory;
use super::{Ending, Installation};
use crate::config::policy::Policy;
use crate::github::{Pull, Thread};
use crate::mirror::ObjectTooLarge;
use crate::model::{PullId, Repository};
use crate::render::answer::ReviewResult;
use crate::service::Learned;
use code::Code;
use context::ReviewContext;
use siblings::Siblings;

impl ReviewResult {
    pub(super) fn ending(&self) -> Ending {
        if *self == Self::Mining { Ending::NeedsMining } else { Ending::Done }
    }
}

/// `is_asked` if someone asked for this review, which then also covers a draft or a bot's work.
pub async fn run(
    installation: &Arc<Installation>,
    id: PullId,
    is_asked: bool,
) -> anyhow::Result<ReviewResult> {
    // A request that has to wait for mining is carried out by a later job.
    let note = format!("asked/{}/{}", id.repository, id.number);
    let is_asked = is_asked || installation.notes.get::<bool>(&note)?.is_some();
    let mut inventory = installation.inventory().await?;
    if inventory.get(id.repository).is_none() || is_asked {
        inventory = installation.fresh_inventory().await?;
    }
    for _ in 0..3 {
        if let Some(report) = attempt(installation, &inventory, id, is_asked).await? {
            tracing::info!("{report}");
            match is_asked && report == ReviewResult::Mining {
                true => installation.notes.set(&note, &true)?,
                false => installation.notes.remove(&note)?,
            }
            return Ok(report);
        }
        inventory = installation.inventory().await?;
    }
    bail!("the installation keeps changing")
}

/// Reviews once. Returns None if the inventory turned out to be out of date.
async fn attempt(
    installation: &Installation,
    inventory: &Inventory,
    id: PullId,
    is_asked: bool,
) -> anyhow::Result<Option<ReviewResult>> {
    let Some(repository) = inventory.get(id.repository).filter(|repository| !repository.archived) else {
        return skip("the repository is archived, or no longer in the installation");
    };
    if !inventory.defaults.allows(&repository.full_name) {
        return skip("the organization's settings leave this repository out");
    }
    let client = installation.client()?;
    let thread = client.thread(repository, id.number);

    if let Some(flaw) = inventory.flaw.as_ref().filter(|_| inventory.is_unsettled) {
        let policy = block_in_place(|| installation.policy(inventory, repository.id))?;
        installation.report(flaw, id, &thread, is_silent(&policy, is_asked)).await?;
        return skip("the organization's settings have a mistake");
    }
    let learned = installation.learned_for(inventory, repository).await?;
    let pull = thread.pull().await.context("reading the pull request")?;
    let subject = Subject { installation, inventory, repository, thread, id, pull, is_asked };
    if let Some(learned) = learned {
        let siblings = block_in_place(|| siblings::of(installation, inventory, &learned, repository));
        return review(subject, learned, siblings).await;
    }
    if let Some(detectors) =
        early::templates(installation, repository, id, &subject.thread, &subject.pull).await?
    {
        let unread = Siblings { readable: Vec::new(), is_partial: true };
        let Some(report) = review(subject, detectors, unread).await? else { return Ok(None) };
        tracing::info!("{report}, with the detectors alone");
    }
    Ok(Some(ReviewResult::Mining))
}

/// A pull request of a repository that may be reviewed.
struct Subject<'a> {
    installation: &'a Installation,
    inventory: &'a Inventory,
    repository: &'a Repository,
    thread: Thread<'a>,
    id: PullId,
    pull: Pull,
    is_asked: bool,
}

fn skip(reason: &str) -> anyhow::Result<Option<ReviewResult>> {
    Ok(Some(ReviewResult::Skipped(reason.to_owned())))
}

fn is_silent(policy: &Policy, is_asked: bool) -> bool {
    policy.is_shadow() && !is_asked
}

/// Returns None as [`attempt`] does.
async fn review(
    subject: Subject<'_>,
    learned: Arc<Learned>,
    siblings: Siblings,
) -> anyhow::Result<Option<ReviewResult>> {
    let Subject { installation, inventory, repository, thread, id, pull, is_asked } = subject;
    let has_history = ReviewContext::has_history(installation, id)?;
    if !pull.is_open() && !has_history {
        return skip("the pull request is closed");
    }
    // A repository with no Java is mirrored once a pull request brings some.
    if !installation.folder.mirror(repository.id).exists() && !may_change_java(&thread).await? {
        return skip("the pull request changes no Java");
    }

    let mirror = installation.mirror(repository).await?;
    let decisions = block_in_place(|| installation.folder.decisions())?;
    let fetch = || {
        let reviewer = learned.reviewer(inventory.public_keys(), &decisions);
        Code::fetch(reviewer, siblings, installation, &mirror, id, &pull)
    };
    let code = match block_in_place(fetch) {
        Ok(code) => code,
        Err(error) if error.is::<ObjectTooLarge>() => return skip(&format!("{error:#}")),
        Err(error) => match error.downcast_ref() {
            Some(miner::Error::TooLarge(reason)) => return skip(reason),
            Some(_) => {
                installation.distrust_mirror(repository.id);
                return Err(error);
            }
            None => return Err(error),
        },
    };
    let (own, flaw) = block_in_place(|| installation.own_settings(repository.id))?;
    let policy = inventory.policy(own);
    let excuse = excuse(&pull, &policy, is_asked);
    for flaw in inventory.flaw.iter().chain(&flaw).filter(|_| excuse.is_none()) {
        installation.report(flaw, id, &thread, is_silent(&policy, is_asked)).await?;
    }

    let mut context =
        ReviewContext { installation, inventory, repository, thread, id, pull, learned, policy, code };
    let mut wanted = block_in_place(|| context.wanted(has_history))?;
    wanted.retain(|_| excuse.is_none());
    if wanted.is_empty() && !has_history {
        return excuse.map_or_else(|| Ok(Some(context.quiet(&wanted, 0))), skip);
    }
    let history = context.follow_up().await?;
    match excuse {
        Some(reason) => skip(reason),
        None => context.speak(&wanted, &history).await,
    }
}

async fn may_change_java(thread: &Thread<'_>) -> anyhow::Result<bool> {
    match thread.diff().await {
        // Asking again would not help. The mirror will tell, within our own limits.
        Err(error) if error.is_diff_too_large() => Ok(true),
        diff => Ok(!diff.context("reading the diff")?.is_empty()),
    }
}

/// The reason to post no new comments, if there is one. Earlier comments are still updated.
fn excuse(pull: &Pull, policy: &Policy, is_asked: bool) -> Option<&'static str> {
    if !pull.is_open() {
        Some("the pull request is closed")
    } else if is_asked {
        None
    } else if pull.draft && !policy.reviews_drafts() {
        Some("the pull request is a draft")
    } else {
        let is_by_bot = pull.user.as_ref().is_some_and(|author| author.is_bot());
        (is_by_bot && !policy.reviews_bots()).then_some("the pull request is a bot's")
    }
}
