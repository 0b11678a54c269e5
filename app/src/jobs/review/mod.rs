//! Reviews a pull request: reads it, plans the comments, and posts those that are new.

mod ledger;
mod plan;

use std::sync::Arc;

use anyhow::{Context as _, ensure};
use miner::{Fix, Reviewer, Suggestion};

use super::Outcome;
use super::context::{Context, blocking};
use crate::github::{InstallationId, Repository, Site};
use crate::mirror::Mirror;
use crate::render::comment;
use crate::store::{Audience, PullId};
use ledger::Ledger;

pub async fn run(context: &Context, installation: InstallationId, id: PullId) -> anyhow::Result<Outcome> {
    let client = context.github.client(installation)?;
    // Asked afresh each time: what may be shown must not depend on a webhook having arrived.
    let installed = client.repositories().await.context("listing the repositories")?;
    let Some(repository) = installed.iter().find(|repository| repository.id == id.repository) else {
        tracing::info!("the repository is no longer in the installation");
        return Ok(Outcome::Done);
    };
    let audience = Audience::of(repository);
    let allowed = audience.sources(&installed);
    let learned = context.learned(installation, audience).await;
    let Some(learned) = learned
        .filter(|learned| learned.sources.contains(&repository.id) && learned.sources.is_subset(&allowed))
    else {
        tracing::info!("waiting for mining");
        return Ok(Outcome::NeedsMining);
    };
    let templates = learned.reviewer.templates();

    // An earlier attempt may have posted although it failed, so always look first.
    let bot = context.github.bot_login().await?;
    let our_comments =
        async || client.comments_by(bot, repository, id.number).await.context("listing the comments");
    let ledger = Ledger { findings: context.store.findings(installation)?, pull: id, templates };
    let posted = our_comments().await?;
    let said = ledger.reconcile(&posted)?;

    let pull = client.pull(repository, id.number).await.context("reading the pull request")?;
    if !pull.is_ready_for_review() {
        return Ok(Outcome::Done);
    }
    let mirror = context.mirror(installation, repository).await?;
    let mut suggestions = {
        let (learned, base, head) = (Arc::clone(&learned), pull.base.branch.clone(), pull.head.sha.clone());
        blocking(move || suggest(&learned.reviewer, &mirror, id, &base, &head)).await?
    };
    // Dropped after matching, or a runner-up would make the rejected point again in its place.
    let retired = context.store.folder(installation).retirements()?;
    suggestions.retain(|suggestion| {
        let template = templates.get(&suggestion.template);
        template.is_some_and(|template| !retired.iter().any(|retirement| retirement.covers(template)))
    });
    if suggestions.iter().all(|suggestion| said.contains(&suggestion.fingerprint)) {
        tracing::info!("nothing to say");
        return Ok(Outcome::Done);
    }

    let diff = client.diff(repository, id.number).await.context("reading the diff")?;
    let link = |fix: &Fix| link(context.github.site(), &installed, repository, fix);
    let plan = plan::plan(&suggestions, templates, &diff, &said, &posted, &link);
    if plan.suggestions.is_empty() {
        tracing::info!("nothing to say within GitHub's diff");
        return Ok(Outcome::Done);
    }
    let summary = comment::summary(plan.suggestions.len(), plan.withheld);
    let posting = client.post_review(repository, id.number, &pull.head.sha, &summary, &plan.comments);
    posting.await.context("posting the review")?;
    tracing::info!(suggestions = plan.suggestions.len(), "posted a review");

    ledger.record(&plan.suggestions)?;
    let listed = our_comments().await?;
    ledger.reconcile(&listed)?;
    // Votes are read by comment id. Another attempt will learn the ids, and post nothing.
    ensure!(listed.len() >= posted.len() + plan.comments.len(), "GitHub does not list the new comments yet");
    Ok(Outcome::Done)
}

fn suggest(
    reviewer: &Reviewer,
    mirror: &Mirror,
    pull: PullId,
    base_branch: &str,
    head: &str,
) -> anyhow::Result<Vec<Suggestion>> {
    let tips = mirror.fetch_pull(pull.number, base_branch).context("fetching the pull request")?;
    ensure!(
        tips.head.to_string() == head,
        "git has the pull request at {}, but the API at {head}",
        tips.head
    );

    let repository = miner::Repository::open(&mirror.dir)?;
    let base = repository.merge_base(tips.base, tips.head)?;
    let review = reviewer.review(&repository, &pull.repository.to_string(), base, tips.head)?;
    for warning in &review.warnings {
        tracing::warn!("{warning}");
    }
    Ok(review.suggestions)
}

/// Readers of one private repository may have no access to another, not even to its name.
fn link(site: &Site, installed: &[Repository], reviewed: &Repository, fix: &Fix) -> Option<String> {
    let home = installed.iter().find(|repository| repository.id.to_string() == fix.repository)?;
    (home.id == reviewed.id || !home.private).then(|| site.commit_url(&home.full_name, &fix.commit))
}
