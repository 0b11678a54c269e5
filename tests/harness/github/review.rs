//! Creating a review. One bad comment refuses all of it, and the error does not say which.

use axum::Json;
use axum::extract::{Path, State};
use http::StatusCode;
use serde::Deserialize;
use serde_json::json;

use super::auth::AsInstallation;
use super::diff::{ChangedFile, changed_files};
use super::rest::PullPath;
use super::{Answer, BOT, Comment, Refusal, Shared, state};

const PENDING_ID: u64 = 77;

/// GitHub lets `event` and `commit_id` be left out, but then the review stays pending or lands on
/// a commit that was not analysed. Here both are required.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Review {
    commit_id: String,
    event: String,
    body: String,
    comments: Vec<Draft>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Draft {
    path: String,
    body: String,
    line: u64,
    side: String,
    start_line: Option<u64>,
    start_side: Option<String>,
}

pub(super) async fn create(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, number)): PullPath,
    Json(review): Json<Review>,
) -> Answer {
    let mut state = shared.lock();
    let repository = state.visible(installation, &owner, &name)?;
    let files = changed_files(&state, repository, &repository.pull(number)?.base_branch, &review.commit_id)?;
    let is_unresolvable = review.comments.iter().any(|draft| state.unresolvable.contains(&draft.path));
    let misplaced = (review.comments.iter().find_map(|draft| problem(draft, &files)))
        .or(is_unresolvable.then_some("Path could not be resolved"));
    drop(files);
    let is_blocked = repository.pull(number)?.has_pending_review;
    let repository = state.writable(installation, &owner, &name)?;

    let problem = match review.event.as_str() {
        _ if is_blocked => Some("User can only have one pending review per pull request"),
        "COMMENT" if !review.body.is_empty() => misplaced,
        _ => Some("Expected a COMMENT review with a body"),
    };
    if let Some(problem) = problem {
        state.refused_reviews.push(problem.to_owned());
        let body = json!({ "message": "Unprocessable Entity", "errors": [problem], "documentation_url": "" });
        return Err(Refusal(StatusCode::UNPROCESSABLE_ENTITY, body));
    }
    state.reviews.push(state::Review { repository, pull: number, body: review.body.clone() });
    for Draft { path, body, line, start_line, .. } in review.comments {
        let (author, summary) = (BOT.to_owned(), review.body.clone());
        let comment = Comment {
            repository,
            pull: number,
            author,
            summary,
            commit: review.commit_id.clone(),
            path,
            start_line,
            line,
            body,
            ..Comment::default()
        };
        state.add_comment(comment);
    }
    Ok(Json(state.review_json(state.reviews.len() as u64, "COMMENTED", &review.body)))
}

pub(super) async fn list(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, number)): PullPath,
) -> Answer {
    let state = shared.lock();
    let repository = state.visible(installation, &owner, &name)?;
    let pending =
        repository.pull(number)?.has_pending_review.then(|| state.review_json(PENDING_ID, "PENDING", ""));
    let own =
        (1..).zip(&state.reviews).filter(|(_, each)| (each.repository, each.pull) == (repository.id, number));
    Ok(Json(own.map(|(id, each)| state.review_json(id, "COMMENTED", &each.body)).chain(pending).collect()))
}

pub(super) async fn discard(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, number, id)): Path<(String, String, u64, u64)>,
) -> Answer {
    let mut state = shared.lock();
    let repository = state.writable(installation, &owner, &name)?;
    let pull = state.repository(repository).pulls.get_mut(&number).filter(|_| id == PENDING_ID);
    pull.ok_or_else(Refusal::not_found)?.has_pending_review = false;
    Ok(Json(state.review_json(id, "PENDING", "")))
}

fn problem(draft: &Draft, files: &[ChangedFile<'_>]) -> Option<&'static str> {
    let Some(file) = files.iter().find(|file| file.path == draft.path) else {
        return Some("Path could not be resolved");
    };
    let start = draft.start_line.unwrap_or(draft.line);
    let on_head_side =
        draft.side == "RIGHT" && draft.start_side.as_deref() == draft.start_line.map(|_| "RIGHT");
    if draft.start_line.is_some_and(|start| start >= draft.line) {
        Some("Pull request review thread start line must precede the end line.")
    } else if !on_head_side
        || !file.hunks().iter().any(|hunk| hunk.contains(&start) && hunk.contains(&draft.line))
    {
        Some("Line could not be resolved")
    } else if draft.body.chars().count() > 65_536 {
        Some("Body is too long (maximum is 65536 characters)")
    } else {
        None
    }
}
