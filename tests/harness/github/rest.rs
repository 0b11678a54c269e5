//! The REST endpoints that only read.

use axum::Json;
use axum::extract::{OriginalUri, Path, Query, State};
use axum::response::{AppendHeaders, IntoResponse, Response};
use http::Uri;
use serde::Deserialize;
use serde_json::{Value, json};

use super::auth::AsInstallation;
use super::diff::{ChangedFile, changed_files};
use super::{Answer, Shared};

pub(super) type PullPath = Path<(String, String, u64)>;

pub(super) async fn repositories(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    OriginalUri(uri): OriginalUri,
) -> Response {
    let state = shared.lock();
    let installed = state.repositories.iter().filter(|repository| repository.installation == installation);
    let items: Vec<_> = installed
        .map(|repository| json!({ "id": repository.id, "full_name": repository.full_name, "private": repository.private }))
        .collect();
    page(&state.url, &uri, &items, |page| json!({ "total_count": items.len(), "repositories": page }))
}

pub(super) async fn pull(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, number)): PullPath,
) -> Answer {
    let state = shared.lock();
    let repository = state.visible(installation, &owner, &name)?;
    let pull = repository.pull(number)?;
    Ok(Json(json!({
        "number": number,
        "state": if pull.open { "open" } else { "closed" },
        "draft": pull.draft,
        "base": { "ref": pull.base_branch, "sha": repository.git.tip(&pull.base_branch) },
        // As if from a fork that has been deleted: only `refs/pull` has the commits.
        "head": { "ref": "patch-1", "sha": pull.head, "repo": null },
    })))
}

pub(super) async fn files(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, number)): PullPath,
    OriginalUri(uri): OriginalUri,
) -> Answer<Response> {
    let state = shared.lock();
    let repository = state.visible(installation, &owner, &name)?;
    let pull = repository.pull(number)?;
    let files = changed_files(&state, repository, &pull.base_branch, &pull.head);
    let describe = |file: &ChangedFile<'_>| match file.patch() {
        Some(patch) => json!({ "filename": file.path, "patch": patch }),
        None => json!({ "filename": file.path }),
    };
    Ok(page(&state.url, &uri, &files, |page| page.iter().map(describe).collect()))
}

pub(super) async fn comments(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, number)): PullPath,
    OriginalUri(uri): OriginalUri,
) -> Answer<Response> {
    let state = shared.lock();
    let repository = state.visible(installation, &owner, &name)?;
    repository.pull(number)?;
    let items: Vec<_> = (state.comments.iter())
        .filter(|comment| (comment.repository, comment.pull) == (repository.id, number) && !comment.deleted)
        .map(|comment| {
            json!({
                "id": comment.id, "node_id": comment.node_id(), "user": { "login": comment.author },
                "path": comment.path, "line": comment.line, "body": comment.body,
            })
        })
        .collect();
    Ok(page(&state.url, &uri, &items, |page| json!(page)))
}

pub(super) async fn permission(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, login)): Path<(String, String, String)>,
) -> Answer {
    let state = shared.lock();
    state.visible(installation, &owner, &name)?;
    Ok(Json(json!({ "permission": if state.maintainers.contains(&login) { "write" } else { "read" } })))
}

/// 30 items unless more are asked for, 100 at most, and a `Link` to the rest.
fn page<T>(site: &str, uri: &Uri, items: &[T], body: impl FnOnce(&[T]) -> Value) -> Response {
    #[derive(Deserialize)]
    struct Paging {
        per_page: Option<usize>,
        page: Option<usize>,
    }
    let Query(Paging { per_page, page }) = Query::try_from_uri(uri).unwrap();
    let (size, number) = (per_page.unwrap_or(30).min(100), page.unwrap_or(1));
    let next = format!("<{site}{}?per_page={size}&page={}>; rel=\"next\"", uri.path(), number + 1);
    let link = (items.len() > size * number).then_some(("link", next));
    (AppendHeaders(link), Json(body(items.chunks(size).nth(number - 1).unwrap_or_default()))).into_response()
}
