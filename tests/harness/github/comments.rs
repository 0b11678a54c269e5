//! Inline comments, and comments on a pull request as a whole.

use axum::Json;
use axum::extract::{OriginalUri, Path, Query, State};
use axum::response::Response;
use http::{StatusCode, Uri};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::auth::AsInstallation;
use super::rest::{PullPath, RepositoryPath, page};
use super::{Answer, BOT, Comment, Refusal, Shared};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Text {
    body: String,
}

#[derive(Deserialize)]
struct Since {
    since: Option<Timestamp>,
}

fn list(state: &super::State, repository: u64, uri: &Uri, wanted: impl Fn(&Comment) -> bool) -> Response {
    let own = state.comments.iter().filter(|comment| comment.repository == repository && !comment.deleted);
    let items = Vec::from_iter(own.filter(|comment| wanted(comment)));
    page(&state.url, uri, &items, |page| page.iter().map(|comment| state.comment_json(comment)).collect())
}

/// Under `/pulls` the inline ones, and under `/issues` the others.
pub(super) async fn of_pull(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, number)): PullPath,
    OriginalUri(uri): OriginalUri,
) -> Answer<Response> {
    let state = shared.lock();
    let repository = state.visible(installation, &owner, &name)?;
    repository.pull(number)?;
    let is_inline = uri.path().contains("/pulls/");
    Ok(list(&state, repository.id, &uri, |comment| {
        comment.pull == number && comment.is_inline() == is_inline
    }))
}

pub(super) async fn of_repository(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name)): RepositoryPath,
    OriginalUri(uri): OriginalUri,
) -> Answer<Response> {
    let state = shared.lock();
    let Query(Since { since }) = Query::try_from_uri(&uri).unwrap();
    // As is reported of a sibling route, a time as early as 1970 finds nothing.
    let is_wanted = |comment: &Comment| {
        comment.is_inline()
            && since.is_none_or(|since| since > Timestamp::UNIX_EPOCH && comment.created_at >= since)
    };
    Ok(list(&state, state.visible(installation, &owner, &name)?.id, &uri, is_wanted))
}

fn create(state: &mut super::State, comment: Comment) -> (StatusCode, Json<Value>) {
    let id = state.add_comment(Comment { author: BOT.to_owned(), ..comment });
    let created = state.comment(id).clone();
    (StatusCode::CREATED, Json(state.comment_json(&created)))
}

fn find(state: &mut super::State, repository: u64, id: u64) -> Answer<&mut Comment> {
    let mut inline = state.comments.iter_mut().filter(|comment| comment.is_inline() && !comment.deleted);
    inline.find(|comment| (comment.repository, comment.id) == (repository, id)).ok_or_else(Refusal::not_found)
}

pub(super) async fn remark(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, pull)): PullPath,
    Json(Text { body }): Json<Text>,
) -> Answer<(StatusCode, Json<Value>)> {
    let mut state = shared.lock();
    let repository = state.writable(installation, &owner, &name)?;
    Ok(create(&mut state, Comment { repository, pull, body, ..Comment::default() }))
}

/// Only the first comment of a conversation can be replied to.
pub(super) async fn reply(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, pull, id)): Path<(String, String, u64, u64)>,
    Json(Text { body }): Json<Text>,
) -> Answer<(StatusCode, Json<Value>)> {
    let mut state = shared.lock();
    let repository = state.writable(installation, &owner, &name)?;
    let first = find(&mut state, repository, id)?.clone();
    if first.in_reply_to.is_some() || first.pull != pull {
        return Err(Refusal::not_found());
    }
    Ok(create(&mut state, Comment { body, in_reply_to: Some(id), reactions: Vec::new(), ..first }))
}

pub(super) async fn edit(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, id)): PullPath,
    Json(Text { body }): Json<Text>,
) -> Answer {
    let mut state = shared.lock();
    let repository = state.writable(installation, &owner, &name)?;
    find(&mut state, repository, id)?.body = body;
    let edited = state.comment(id).clone();
    Ok(Json(state.comment_json(&edited)))
}

pub(super) async fn delete(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, id)): PullPath,
) -> Answer<StatusCode> {
    let mut state = shared.lock();
    let repository = state.writable(installation, &owner, &name)?;
    find(&mut state, repository, id)?.deleted = true;
    Ok(StatusCode::NO_CONTENT)
}
