//! Removes the second of two equal comments of ours, which a write that GitHub finished very late
//! can leave. The votes on it go to the one that stays.

use std::collections::BTreeMap;

use anyhow::Context;

use super::recorder::{Recorder, fingerprints};
use crate::github::PostedComment;
use crate::jobs::{Installation, marker, poll};
use crate::model::{CommentState, Repository, Task};

/// Each group of our comments that say the same on one pull request, oldest first.
pub fn among<'c>(ours: impl IntoIterator<Item = &'c PostedComment>) -> Vec<Vec<&'c PostedComment>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for comment in ours {
        let body = comment.remark.body.as_str();
        let identity = match fingerprints(comment).next().or(marker::field(body, "answers")) {
            Some(key) => ("", key),
            None => (comment.path.as_str(), body),
        };
        groups.entry((comment.pull_number(), identity)).or_default().push(comment);
    }
    groups.into_values().filter(|alike| alike.len() > 1).collect()
}

/// Has each pull request reviewed on which a write that was sent again has appeared twice.
pub async fn watch(installation: &Installation) -> anyhow::Result<()> {
    for pull in installation.watched_pulls()? {
        let (client, inventory) = (installation.client()?, installation.inventory().await?);
        let Some(repository) = inventory.get(pull.repository) else { continue };
        let bot = installation.services.github.bot_login().await?;
        let comments =
            client.thread(repository, pull.number).comments().await.context("listing the comments")?;
        if !among(comments.iter().filter(|comment| comment.remark.is_by(bot))).is_empty() {
            installation.request(Task::Review(pull))?;
        }
    }
    Ok(())
}

/// Returns the ids of the comments that it has deleted.
pub async fn remove(
    installation: &Installation,
    repository: &Repository,
    recorder: &Recorder<'_>,
    ours: &[PostedComment],
) -> anyhow::Result<Vec<u64>> {
    let (client, mut removed) = (installation.client()?, Vec::new());
    for mut alike in among(ours) {
        let key = fingerprints(alike[0]).next();
        let stored = || key.map_or(Ok(None), |key| recorder.records.get(recorder.pull, key));
        // People have been reading, and voting on, the one that the store knows.
        let known = stored()?.map(|record| record.comment);
        let kept = alike.iter().position(|each| known == Some(CommentState::Listed(each.node_id.clone())));
        recorder.enter(alike.remove(kept.unwrap_or(0)))?;
        for duplicate in alike {
            if let Some(record) = stored()? {
                let answers = client.thumbs(&[&duplicate.node_id]).await.context("reading reactions")?;
                for thumbs in &answers.found {
                    let votes = poll::votes(&client, thumbs, &record.votes).await?;
                    recorder.records.update(&record, |stored| {
                        stored.carried_votes.retain(|old| !votes.contains(old));
                        stored.carried_votes.extend(votes);
                        stored.set_votes(stored.votes.clone());
                    })?;
                }
            }
            client.delete_comment(repository, duplicate.remark.id).await.context("deleting a duplicate")?;
            tracing::info!(comment = duplicate.remark.id, "removed a duplicate");
            removed.push(duplicate.remark.id);
        }
    }
    Ok(removed)
}
