//! The REST endpoints for reading repositories and pull requests.

use std::collections::HashMap;

use axum::Json;
use axum::extract::{OriginalUri, Path, Query, State};
use axum::response::{AppendHeaders, IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::Uri;
use serde_json::{Value, json};

use super::auth::AsInstallation;
use super::diff::changed_files;
use super::{Answer, Refusal, Shared};

pub(super) type RepositoryPath = Path<(String, String)>;
pub(super) type PullPath = Path<(String, String, u64)>;

const MAX_FILES: usize = 3000;

pub(super) async fn repositories(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    OriginalUri(uri): OriginalUri,
) -> Response {
    let state = shared.lock();
    let items = Vec::from_iter(state.repositories.iter().filter(|each| each.installation == installation));
    page(
        &state.url,
        &uri,
        &items,
        |page| json!({ "total_count": items.len(), "repositories": Vec::from_iter(page.iter().map(|each| state.repository_json(each))) }),
    )
}

pub(super) async fn repository(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name)): RepositoryPath,
) -> Answer {
    let state = shared.lock();
    Ok(Json(state.repository_json(state.visible(installation, &owner, &name)?)))
}

pub(super) async fn languages(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name)): RepositoryPath,
) -> Answer {
    let super::Repository { id, git, .. } = shared.lock().visible(installation, &owner, &name)?.clone();
    if shared.lock().unmeasured.contains(&id) {
        return Ok(Json(json!({})));
    }
    let paths = git.try_run(&["ls-tree", "-r", "--name-only", "main"], b"").unwrap_or_default();
    let has_java = String::from_utf8_lossy(&paths).lines().any(|path| path.ends_with(".java"));
    Ok(Json(if has_java { json!({ "Java": 1000 }) } else { json!({}) }))
}

pub(super) async fn contents(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, path)): Path<(String, String, String)>,
) -> Answer {
    let state = shared.lock();
    let git = &state.visible(installation, &owner, &name)?.git;
    let found = git
        .try_run(&["cat-file", "--batch", "--follow-symlinks"], format!("main:{path}\n").as_bytes())
        .unwrap();
    let (header, rest) = found.split_at(found.iter().position(|byte| *byte == b'\n').unwrap());
    let header = String::from_utf8_lossy(header);
    let mut entry = json!({
        "name": path, "path": path, "sha": "", "size": 0, "url": state.url, "git_url": null, "html_url": null,
        "download_url": null, "_links": { "self": state.url, "git": null, "html": null },
    });
    // A link to a file of the repository is followed, and any other is described.
    if header.contains(" blob ") {
        let bytes = &rest[1..rest.len() - 1];
        let (encoding, shown) = if bytes.len() > 1 << 20 { ("none", &[][..]) } else { ("base64", bytes) };
        let lines: String = shown.chunks(45).map(|chunk| BASE64_STANDARD.encode(chunk) + "\n").collect();
        (entry["type"], entry["encoding"], entry["content"]) = ("file".into(), encoding.into(), lines.into());
    } else if header.ends_with(" missing") {
        return Err(Refusal::not_found());
    } else {
        (entry["type"], entry["target"]) = ("symlink".into(), "elsewhere".into());
    }
    Ok(Json(entry))
}

pub(super) async fn open_pulls(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name)): RepositoryPath,
    OriginalUri(uri): OriginalUri,
) -> Answer<Response> {
    let state = shared.lock();
    let repository = state.visible(installation, &owner, &name)?;
    let mut open = Vec::from_iter(repository.pulls.iter().filter(|(_, pull)| pull.open));
    open.sort_by_key(|(_, pull)| std::cmp::Reverse(pull.updated_at));
    Ok(page(&state.url, &uri, &open, |page| {
        page.iter().map(|(number, pull)| state.pull_json(repository, **number, pull)).collect()
    }))
}

pub(super) async fn pull(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, number)): PullPath,
) -> Answer {
    let state = shared.lock();
    let repository = state.visible(installation, &owner, &name)?;
    Ok(Json(state.pull_json(repository, number, repository.pull(number)?)))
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
    let mut files = changed_files(&state, repository, &pull.base_branch, &pull.head)?;
    files.truncate(MAX_FILES);
    Ok(page(&state.url, &uri, &files, |page| {
        page.iter().map(|file| state.file_json(&file.path, file.patch())).collect()
    }))
}

pub(super) async fn permission(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name, login)): Path<(String, String, String)>,
) -> Answer {
    let state = shared.lock();
    let repository = state.visible(installation, &owner, &name)?;
    let permission = if state.access(&login, repository) == Some(true) { "write" } else { "read" };
    Ok(Json(json!({ "permission": permission, "role_name": permission, "user": null })))
}

/// 30 items unless more are asked for, 100 at most, and a `Link` to the rest.
pub(super) fn page<T>(site: &str, uri: &Uri, items: &[T], body: impl FnOnce(&[T]) -> Value) -> Response {
    let Query(query): Query<HashMap<String, String>> = Query::try_from_uri(uri).unwrap();
    let key = if uri.path().ends_with("/deliveries") { "cursor" } else { "page" };
    let number = |name: &str, default: usize| query.get(name).map_or(default, |text| text.parse().unwrap());
    let (size, number) = (number("per_page", 30).min(100), number(key, 1));
    let kept = uri.query().unwrap_or_default().split('&').filter(|pair| !pair.starts_with(key));
    let next = format!(
        "<{site}{}?{}&{key}={}>; rel=\"next\"",
        uri.path(),
        Vec::from_iter(kept).join("&"),
        number + 1
    );
    let link = (items.len() > size * number).then_some(("link", next));
    (AppendHeaders(link), Json(body(items.chunks(size).nth(number - 1).unwrap_or_default()))).into_response()
}
