//! Security advisories. Unlike GitHub, this lists drafts too, so that tests see them refused.

use axum::Json;
use axum::extract::{OriginalUri, Path, State};
use axum::response::Response;
use serde_json::{Value, json};

use super::auth::AsInstallation;
use super::rest::{RepositoryPath, page};
use super::shapes::{LONG_AGO, padded};
use super::{Advisory, Answer, Refusal, Shared};

fn shared_fields(url: &str, advisory: &Advisory) -> Value {
    let fields = json!({ "ghsa_id": advisory.id, "summary": advisory.summary, "url": url, "html_url": url, "severity": "high", "identifiers": [] });
    let nulls = "cve_id description withdrawn_at vulnerabilities cvss cwes credits";
    padded(fields, &[(nulls, Value::Null), ("published_at updated_at", LONG_AGO.into())])
}

pub(super) async fn of_repository(
    AsInstallation(installation): AsInstallation,
    State(shared): State<Shared>,
    Path((owner, name)): RepositoryPath,
    OriginalUri(uri): OriginalUri,
) -> Answer<Response> {
    let state = shared.lock();
    let nulls = "author publisher created_at closed_at submission cwe_ids credits_detailed collaborating_users collaborating_teams private_fork";
    let describe = |each: &Advisory| {
        padded(shared_fields(&state.url, each), &[(nulls, Value::Null), ("state", each.state.into())])
    };
    Ok(page(&state.url, &uri, &state.visible(installation, &owner, &name)?.advisories, |page| {
        page.iter().map(describe).collect()
    }))
}

pub(super) async fn global(
    AsInstallation(_): AsInstallation,
    State(shared): State<Shared>,
    Path(id): Path<String>,
) -> Answer {
    let state = shared.lock();
    let mut all = state.repositories.iter().flat_map(|repository| &repository.advisories);
    let advisory =
        all.find(|each| each.id == id && !each.references.is_empty()).ok_or_else(Refusal::not_found)?;
    let nulls = "repository_advisory_url source_code_location github_reviewed_at nvd_published_at";
    let rest =
        [(nulls, Value::Null), ("type", "reviewed".into()), ("references", json!(advisory.references))];
    Ok(Json(padded(shared_fields(&state.url, advisory), &rest)))
}
