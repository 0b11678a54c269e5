//! Gets a planned review onto GitHub, which refuses all of it for one comment that it dislikes.

use http::StatusCode;

use super::plan::{Plan, Point};
use crate::github::{Error, NewComment, Thread};
use crate::render::comment;

/// Returns the points that were posted. After an error, any of them may have been.
pub async fn post<'p, 's>(
    thread: &Thread<'_>,
    commit: &str,
    plan: &'p Plan<'s>,
) -> Result<Vec<&'p Point<'s>>, Error> {
    let all = Vec::from_iter(&plan.points);
    let imports = all.iter().filter_map(|point| point.import.as_ref());
    let comments: Vec<&NewComment> = all.iter().map(|point| &point.comment).chain(imports).collect();
    let summary = comment::summary(all.len(), plan.withheld);
    if is_taken(thread.post_review(commit, &summary, &comments).await)?
        || thread.discard_pending_review().await?
            && is_taken(thread.post_review(commit, &summary, &comments).await)?
    {
        return Ok(all);
    }

    // The refusal does not say which comment it was.
    let mut posted = Vec::new();
    for point in all.into_iter().filter(|_| comments.len() > 1) {
        if is_taken(thread.post_review(commit, &comment::summary(1, 0), &[&point.comment]).await)? {
            posted.push(point);
        }
    }
    Ok(posted)
}

fn is_taken(answer: Result<(), Error>) -> Result<bool, Error> {
    match answer {
        Err(error) if error.is(StatusCode::UNPROCESSABLE_ENTITY) => {
            tracing::warn!("a review was refused: {error}");
            Ok(false)
        }
        answer => answer.map(|()| true),
    }
}
