//! Deletes the comments that drew on other private repositories, once theirs is made public.
//! Editing them would not do: GitHub shows a comment's earlier versions.

use anyhow::Context;
use jiff::Timestamp;

use super::roster::Roster;
use super::{Installation, Task, marker};
use crate::github::{Remark, RepositoryId};

fn note(repository: RepositoryId) -> String {
    format!("confidential/{repository}")
}

pub fn is_confidential(ours: &Remark) -> bool {
    marker::field(&ours.body, marker::CONFIDENTIAL.0).is_some()
}

/// To be called before such a comment is posted.
pub fn remember(installation: &Installation, repository: RepositoryId) -> anyhow::Result<()> {
    installation.notes.set(&note(repository), &true)
}

pub fn request_where_needed(installation: &Installation, roster: &Roster) -> anyhow::Result<()> {
    for repository in roster.installed().iter().filter(|repository| !repository.private) {
        if installation.notes.get::<bool>(&note(repository.id))?.is_some() {
            installation.request(Task::Withdraw(repository.id))?;
        }
    }
    Ok(())
}

pub async fn run(installation: &Installation, id: RepositoryId) -> anyhow::Result<()> {
    let (client, roster) = (installation.client()?, installation.roster().await?);
    let Some(repository) = roster.get(id).filter(|repository| !repository.private) else { return Ok(()) };
    let bot = installation.services.github.bot_login().await?;
    let comments =
        client.comments(repository, Timestamp::UNIX_EPOCH).await.context("listing the comments")?;
    // The dashboard would go on showing their titles, which quote code.
    for finding in installation.findings.all()?.iter().filter(|each| each.pull.repository == id) {
        installation.findings.update(finding, |stored| stored.title = stored.template.id().to_owned())?;
    }
    for comment in comments.iter().map(|comment| &comment.remark) {
        if comment.is_by(bot) && is_confidential(comment) {
            client.delete_comment(repository, comment.id).await.context("deleting a comment")?;
            tracing::info!(comment = comment.id, "withdrew a comment from a repository that is now public");
        }
    }
    installation.notes.remove(&note(id))
}
