//! Deletes the comments that drew on other private repositories, once theirs is made public.
//! Editing them would not do: GitHub shows a comment's earlier versions.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Context;

use super::inventory::Inventory;
use super::{Installation, marker};
use crate::github::{self, Remark};
use crate::model::{RepositoryId, Task};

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

pub fn request_where_needed(installation: &Installation, inventory: &Inventory) -> anyhow::Result<()> {
    for repository in inventory.installed().iter().filter(|repository| !repository.private) {
        if installation.notes.get::<bool>(&note(repository.id))?.is_some() {
            installation.request(Task::Withdraw(repository.id))?;
        }
    }
    Ok(())
}

pub async fn run(installation: &Installation, id: RepositoryId) -> anyhow::Result<()> {
    let (client, inventory) = (installation.client()?, installation.inventory().await?);
    let Some(repository) = inventory.get(id).filter(|repository| !repository.private) else { return Ok(()) };
    let (github, mut pulls) = (&installation.services.github, BTreeSet::new());
    // The dashboard would go on showing their titles, which quote code.
    for record in installation.comment_records.all()?.iter().filter(|each| each.pull.repository == id) {
        installation
            .comment_records
            .update(record, |stored| stored.title = stored.template.id().to_owned())?;
        pulls.insert(record.pull.number);
    }
    // What the store knows of goes first. The sweep finds the rest, but rests on one long listing.
    let (mut refused, mut outcome) = (BTreeMap::new(), Ok(()));
    for pull in pulls.into_iter().map(Some).chain([None]) {
        let withdraw = async {
            let comments = match pull {
                Some(number) => client.thread(repository, number).comments().await?,
                None => client.comments(repository, github.app().await?.created_at).await?,
            };
            let bot = github.bot_login().await?;
            for comment in
                comments.iter().filter(|each| each.remark.is_by(bot) && is_confidential(&each.remark))
            {
                let (id, number) = (comment.remark.id, comment.pull_number().unwrap_or_default());
                match client.delete_comment(repository, id).await {
                    Ok(()) => tracing::info!(
                        comment = id,
                        "withdrew a comment from a repository that is now public"
                    ),
                    Err(error) if error.is_final() => drop(refused.insert((number, id), error)),
                    Err(error) => return Err(error),
                }
            }
            Ok::<_, github::Error>(())
        };
        outcome = outcome.and(withdraw.await);
    }
    outcome.context("withdrawing comments")?;
    let site = github.site();
    let links = refused
        .keys()
        .map(|(number, id)| format!("{site}/{}/pull/{number}#discussion_r{id}", repository.full_name));
    let links = Vec::from_iter(links).join(" ");
    if let Some((_, refusal)) = refused.pop_first() {
        return Err(refusal).context(format!(
            "these comments draw on private repositories, are now public, and cannot be deleted: {links}. \
             Unarchive the repository, or delete them by hand"
        ));
    }
    installation.notes.remove(&note(id))
}
