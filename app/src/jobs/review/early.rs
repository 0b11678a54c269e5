//! The review that a pull request gets while it waits for mining: by the built-in detectors, in its own
//! repository alone. That needs no other mirror, and can show nothing that its readers may not see.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Context;
use miner::{Lineage, Reviewer, State, TemplateSet};
use tokio::task::block_in_place;

use crate::github::{Pull, Thread};
use crate::jobs::{Installation, marker};
use crate::model::{PullId, Repository};
use crate::service::Learned;
use crate::store::{Audience, Provenance};

/// The ids of the templates that have spoken on a pull request, be their comments deleted since, and of
/// those that are retired in its repository. It blocks.
fn settled(installation: &Installation, id: PullId) -> anyhow::Result<Vec<String>> {
    let (records, decisions) = (installation.comment_records.on(id)?, installation.folder.decisions()?);
    let is_retired = |subject: &&Lineage| {
        decisions
            .in_force(subject, Some(id.repository))
            .is_some_and(|each| each.state == Some(State::Retired))
    };
    let retired = decisions.all().iter().map(|each| &each.template).filter(is_retired);
    Ok(records.iter().map(|each| &each.template).chain(retired).map(|each| each.id().to_owned()).collect())
}

/// None if this pull request has to wait. Without a template that has spoken or was retired, a detector
/// could make its point again, and the store could not tell what its comment was about.
pub async fn templates(
    installation: &Installation,
    repository: &Repository,
    id: PullId,
    thread: &Thread<'_>,
    pull: &Pull,
) -> anyhow::Result<Option<Arc<Learned>>> {
    if !pull.is_open() {
        return Ok(None);
    }
    let mut detectors = TemplateSet::built_in();
    let bot = installation.services.github.bot_login().await?;
    let comments = thread.comments().await.context("listing the comments")?;
    let ours = comments.iter().filter(|comment| comment.remark.is_by(bot));
    let spoken = ours.filter_map(|comment| marker::field(&comment.remark.body, "template"));
    let settled = block_in_place(|| settled(installation, id))?;
    if spoken.chain(settled.iter().map(String::as_str)).any(|id| detectors.get(id).is_none()) {
        return Ok(None);
    }

    // An earlier mining is of no use any more, but what it silenced is not to speak up meanwhile.
    if let Some(earlier) = installation.learned(Audience::shared_by(repository)).await {
        let key = repository.id.to_string();
        for template in earlier.templates().templates().iter().filter(|each| each.detector().is_some()) {
            if !template.state().speaks() || !template.reaches(&key) {
                detectors.set_state(template.id(), State::Shadow, "");
            }
        }
    }
    let provenance = Provenance { sources: BTreeSet::from([repository.id]), ..Provenance::default() };
    Ok(Some(Arc::new(Learned::new(provenance, Arc::new(Reviewer::new(detectors))))))
}
