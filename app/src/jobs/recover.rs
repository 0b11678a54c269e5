//! Asks GitHub for what a lost store knew, or for what happened during a suspension: our recent
//! comments, and the pull requests that may not have been reviewed.

use anyhow::Context;
use jiff::{SignedDuration, Timestamp};

use super::poll::AFTER_POSTING;
use super::review::{Recorder, duplicates};
use super::{Ending, Installation, withdraw};
use crate::model::{PullId, Repository, RepositoryId, Task};

/// A first comment on a pull request that has rested for longer would come as a surprise.
const RECENT: SignedDuration = SignedDuration::from_hours(3 * 24);

pub async fn all(installation: &Installation) -> anyhow::Result<()> {
    installation.request(Task::Mine)?;
    let inventory = installation.fresh_inventory().await?;
    let mut writable = inventory.allowed().filter(|repository| !repository.archived);
    writable.try_for_each(|repository| installation.request(Task::Recover(Some(repository.id))))
}

/// One repository that fails does not keep the others waiting.
pub async fn resume(installation: &Installation, since: Timestamp) -> anyhow::Result<()> {
    let (inventory, mut outcome) = (installation.inventory().await?, Ok(()));
    for repository in inventory.allowed().filter(|repository| !repository.archived) {
        outcome = outcome.and(review_open_pulls(installation, repository, since).await);
    }
    outcome
}

async fn review_open_pulls(
    installation: &Installation,
    repository: &Repository,
    since: Timestamp,
) -> anyhow::Result<()> {
    let since = since.max(Timestamp::now() - RECENT);
    let open =
        installation.client()?.open_pulls(repository, since).await.context("listing the pull requests")?;
    open.into_iter().try_for_each(|number| {
        installation.request(Task::Review(PullId { repository: repository.id, number }))
    })
}

/// It needs the templates, since a comment names its own only by id.
pub async fn one(installation: &Installation, id: RepositoryId) -> anyhow::Result<Ending> {
    let (client, inventory, now) =
        (installation.client()?, installation.inventory().await?, Timestamp::now());
    let Some(repository) =
        inventory.allowed().find(|repository| repository.id == id && !inventory.is_unsettled)
    else {
        return Ok(Ending::Done);
    };
    let Some(learned) = installation.learned_for(&inventory, repository).await? else {
        return Ok(Ending::NeedsMining);
    };
    if !installation.folder.mirror(id).exists() && !repository.fork {
        return Ok(Ending::Done);
    }
    if repository.private {
        withdraw::remember(installation, id)?;
    }

    let bot = installation.services.github.bot_login().await?;
    let comments = client.comments(repository, now - AFTER_POSTING).await.context("listing the comments")?;
    for comment in comments.iter().filter(|comment| comment.remark.is_by(bot)) {
        if !repository.private && withdraw::is_confidential(&comment.remark) {
            installation.request(Task::Withdraw(id))?;
        }
        if let Some(number) = comment.pull_number() {
            let pull = PullId { repository: id, number };
            Recorder { records: &installation.comment_records, pull, templates: learned.templates() }
                .enter(comment)?;
        }
    }
    let ours = comments.iter().filter(|comment| comment.remark.is_by(bot));
    for number in duplicates::among(ours).iter().filter_map(|alike| alike[0].pull_number()) {
        installation.request(Task::Review(PullId { repository: id, number }))?;
    }
    review_open_pulls(installation, repository, Timestamp::MIN).await?;
    Ok(Ending::Done)
}
