//! The manifest flow.

use std::collections::HashMap;

use axum::extract::{Path, Query, State};
use axum::response::Redirect;
use axum::{Form, Json};
use http::StatusCode;
use serde_json::Value;

use super::{Answer, CLIENT_ID, CLIENT_SECRET, Grant, Refusal, Shared, WEBHOOK_SECRET};

const CODE: &str = "a180b1a3d263c81b";

/// The permission without which GitHub refuses each event. It refuses `installation` outright.
const EVENTS: [(&str, &str); 5] = [
    ("issue_comment", "issues"),
    ("pull_request", "pull_requests"),
    ("pull_request_review_comment", "pull_requests"),
    ("push", "contents"),
    ("repository", "metadata"),
];

type Fields = HashMap<String, String>;

/// The person who is asked to confirm does so at once.
pub(super) async fn confirm(
    State(shared): State<Shared>,
    Query(query): Query<Fields>,
    Form(form): Form<Fields>,
) -> Answer<Redirect> {
    let manifest: Value = serde_json::from_str(&form["manifest"]).unwrap();
    let Grant { permissions, events } = Grant::of(&manifest);
    let is_supported =
        |event: &String| EVENTS.iter().any(|(name, needs)| name == event && permissions.contains_key(*needs));
    if !events.iter().all(is_supported) || !manifest["url"].is_string() {
        return Err(Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, "Default events unsupported"));
    }
    let back = format!("{}?code={CODE}&state={}", manifest["redirect_url"].as_str().unwrap(), query["state"]);
    shared.lock().manifest = Some(manifest);
    Ok(Redirect::to(&back))
}

pub(super) async fn convert(
    State(shared): State<Shared>,
    Path(code): Path<String>,
) -> Answer<(StatusCode, Json<Value>)> {
    let mut state = shared.lock();
    let manifest = state.manifest.take_if(|_| code == CODE).ok_or_else(Refusal::not_found)?;
    state.asked = Grant::of(&manifest);
    state.hook_url = manifest["hook_attributes"]["url"].as_str().map(str::to_owned);
    state.callback_urls = serde_json::from_value(manifest["callback_urls"].clone()).unwrap_or_default();
    let mut app = state.app_json();
    let secrets = [
        ("pem", state.private_pem.as_str()),
        ("webhook_secret", WEBHOOK_SECRET),
        ("client_id", CLIENT_ID),
        ("client_secret", CLIENT_SECRET),
    ];
    secrets.into_iter().for_each(|(name, value)| app[name] = value.into());
    Ok((StatusCode::CREATED, Json(app)))
}
