//! Gets a planned review onto GitHub, which refuses all of it for one comment that it dislikes.

use http::StatusCode;

use super::plan::{Plan, Point};
use crate::github::{Error, NewComment, Thread};
use crate::jobs::once::Write;
use crate::render::comment;

/// Adds each point that GitHub takes to `posted`, and returns how many findings the review's text
/// lists. After an error, any of the others may have been posted too.
pub async fn post<'p, 's>(
    thread: &Thread<'_>,
    write: &Write<'_>,
    commit: &str,
    plan: &'p Plan<'s>,
    posted: &mut Vec<&'p Point<'s>>,
) -> anyhow::Result<usize> {
    let comments: Vec<&NewComment> = plan.points.iter().map(|point| &point.comment).collect();
    let (listing, listed) =
        plan.listing.as_ref().map_or((None, 0), |listing| (Some(&listing.text), listing.count));
    let built_in = plan.points.iter().filter(|point| point.is_built_in).count();
    let summary =
        (!comments.is_empty()).then(|| comment::summary(plan.points.len(), built_in, plan.withheld));
    let text = Vec::from_iter(summary.iter().chain(listing).map(String::as_str)).join("\n\n");

    let mut sent = write.send(thread.post_review(commit, &text, &comments)).await;
    if refusal(&sent).is_some() && thread.discard_pending_review().await? {
        sent = write.send(thread.post_review(commit, &text, &comments)).await;
    }
    if refusal(&sent).is_none() {
        posted.extend(plan.points.iter().filter(|_| sent.is_ok()));
        return sent.map(|()| listed);
    }
    if comments.len() + usize::from(listing.is_some()) == 1 {
        return is_taken(sent).map(|_| 0);
    }
    // The refusal does not say which comment it was.
    let mut outcome = Ok(listed);
    for point in &plan.points {
        let summary = comment::summary(1, usize::from(point.is_built_in), 0);
        match is_taken(write.send(thread.post_review(commit, &summary, &[&point.comment])).await) {
            Ok(is_taken) => posted.extend(is_taken.then_some(point)),
            Err(error) => outcome = outcome.and(Err(error)),
        }
    }
    if let Some(text) = listing {
        write.send(thread.post_review(commit, text, &[])).await?;
    }
    outcome
}

fn refusal(sent: &anyhow::Result<()>) -> Option<&Error> {
    sent.as_ref()
        .err()?
        .downcast_ref::<Error>()
        .filter(|error| error.is(StatusCode::UNPROCESSABLE_ENTITY) && error.is_final())
}

/// Only a comment that GitHub blames is given up. Any other failure is tried again.
fn is_taken(sent: anyhow::Result<()>) -> anyhow::Result<bool> {
    match refusal(&sent) {
        Some(error) if error.blames_review() => {
            tracing::warn!("a review was refused: {error}");
            Ok(false)
        }
        _ => sent.map(|()| true),
    }
}
