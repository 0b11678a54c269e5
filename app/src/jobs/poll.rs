//! Reads the votes on recent comments, and retires the templates that people reject.

use anyhow::Context as _;
use jiff::{SignedDuration, Timestamp};
use miner::Template;
use miner::feedback::{Stance, Tally, Thresholds, Vote};

use super::context::{Context, blocking};
use crate::github::{Client, Error, InstallationId, NODES_PER_QUERY, Thumbs};
use crate::store::{Audience, Finding, Retirement};

/// People vote after a merge too, but hardly a month after the comment.
const VOTING_PERIOD: SignedDuration = SignedDuration::from_hours(30 * 24);

pub async fn run(context: &Context, installation: InstallationId) -> anyhow::Result<()> {
    let client = context.github.client(installation)?;
    let store = context.store.findings(installation)?;
    let mut findings = store.all()?;

    let since = Timestamp::now() - VOTING_PERIOD;
    let mut open: Vec<_> = findings
        .iter_mut()
        .filter(|finding| finding.posted_at > since && finding.comment.is_some())
        .collect();
    for batch in open.chunks_mut(NODES_PER_QUERY) {
        let comments: Vec<_> = batch.iter().filter_map(|finding| finding.comment.as_deref()).collect();
        // A deleted comment is not in the answer, and keeps the votes that it had.
        for thumbs in client.thumbs(&comments).await.context("reading reactions")? {
            let Some(finding) = batch.iter_mut().find(|finding| finding.comment.as_ref() == Some(&thumbs.id))
            else {
                continue;
            };
            match votes(&client, &thumbs, &finding.votes).await {
                Ok(votes) if votes == finding.votes => {}
                Ok(votes) => {
                    finding.votes = votes;
                    store.save(finding)?;
                }
                // One repository must not stop the count. The next poll asks again.
                Err(error @ Error::Refused { .. }) => {
                    tracing::warn!(
                        "cannot check a voter's access to {}: {error}",
                        thumbs.repository.full_name
                    );
                }
                Err(error) => return Err(error).context("checking a voter's access"),
            }
        }
    }
    retire_rejected(context, installation, &findings).await
}

/// The votes as they now stand. A person's access is looked up once per comment.
async fn votes(client: &Client, thumbs: &Thumbs, earlier: &[Vote]) -> Result<Vec<Vote>, Error> {
    let mut votes = Vec::new();
    for (stance, reactions) in [(Stance::For, &thumbs.up), (Stance::Against, &thumbs.down)] {
        for person in reactions.people() {
            let can_write = match earlier.iter().find(|vote| vote.voter == person.id) {
                Some(vote) => vote.can_write,
                None => client.can_write(&thumbs.repository.full_name, &person.login).await?,
            };
            votes.push(Vote { voter: person.id, can_write, stance });
        }
    }
    Ok(votes)
}

async fn retire_rejected(
    context: &Context,
    installation: InstallationId,
    findings: &[Finding],
) -> anyhow::Result<()> {
    let voted: Vec<_> = findings.iter().filter(|finding| !finding.votes.is_empty()).collect();
    if voted.is_empty() {
        return Ok(());
    }
    let folder = context.store.folder(installation);
    let mut retired = folder.retirements()?;
    let known = retired.len();

    for audience in Audience::ALL {
        let Some(learned) = context.learned(installation, audience).await else {
            continue;
        };
        for template in learned.reviewer.templates().templates() {
            let own = voted.iter().filter(|finding| finding.template.continues_in(template));
            let tally = Tally::of(own.map(|finding| finding.votes.as_slice()));
            if tally.retires(&Thresholds::default())
                && !retired.iter().any(|earlier| earlier.covers(template))
            {
                retired.push(retirement(template, &tally));
            }
        }
    }
    if retired.len() == known {
        return Ok(());
    }
    blocking(move || {
        folder.save_retirements(&retired)?;
        for Retirement { template, reason, .. } in &retired[known..] {
            tracing::info!("retired template {}: {reason}", template.id());
        }
        Ok(())
    })
    .await
}

fn retirement(template: &Template, tally: &Tally) -> Retirement {
    Retirement {
        title: template.title().to_owned(),
        reason: tally.to_string(),
        at: Timestamp::now(),
        template: template.lineage(),
    }
}
