//! Git's smart HTTP protocol, version 2, answered by `git upload-pack`.

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use http::StatusCode;

use super::auth::AsGitClient;
use super::rest::RepositoryPath;
use super::{Answer, Refusal, Shared};
use crate::harness::git;

/// Lets the demo serve a partial clone, which git would otherwise refuse for its missing blobs.
const SEND_WHAT_EXISTS: &str = r#"uploadpack.packObjectsHook=pack() { "$@" --missing=allow-any; }; pack"#;

pub(super) async fn advertise(
    client: AsGitClient,
    State(shared): State<Shared>,
    path: RepositoryPath,
) -> Answer<Response> {
    let refs = run(client, &shared, path, &["--advertise-refs"], Bytes::new()).await?;
    Ok(([("content-type", "application/x-git-upload-pack-advertisement")], refs).into_response())
}

pub(super) async fn upload_pack(
    client: AsGitClient,
    State(shared): State<Shared>,
    path: RepositoryPath,
    request: Bytes,
) -> Answer<Response> {
    let result = run(client, &shared, path, &[], request).await?;
    Ok(([("content-type", "application/x-git-upload-pack-result")], result).into_response())
}

async fn run(
    AsGitClient(installation): AsGitClient,
    shared: &Shared,
    Path((owner, name)): RepositoryPath,
    options: &[&str],
    input: Bytes,
) -> Answer<Vec<u8>> {
    let repository = shared.lock().visible(installation, &owner, name.trim_end_matches(".git"))?.git.clone();
    let mut command = git::command();
    command.env("GIT_PROTOCOL", "version=2").args(["-c", SEND_WHAT_EXISTS, "upload-pack", "--stateless-rpc"]);
    command.args(options).arg(repository.dir());
    let output = tokio::task::spawn_blocking(move || git::output(command, &input)).await.unwrap();
    output.map_err(|error| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string()))
}
