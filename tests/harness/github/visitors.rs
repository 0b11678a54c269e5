//! Signing in, and what a person's own token can list.

use std::collections::HashMap;

use aws_lc_rs::digest::{SHA256, digest};
use axum::extract::{FromRequestParts, OriginalUri, Path, Query, State};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::{Form, Json};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::request::Parts;
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use super::auth::{bearer, unauthorized};
use super::rest::page;
use super::{Answer, Refusal, Repository, Shared};

pub const CLIENT_ID: &str = "Iv1.fake";
pub const CLIENT_SECRET: &str = "only for the fake GitHub's sign-in";

type Fields = HashMap<String, String>;

/// A code that a browser has been sent back with.
pub struct Code {
    login: String,
    challenge: String,
    redirect_uri: String,
}

impl super::State {
    /// None if a person is not a collaborator there, and else whether they can write.
    pub(super) fn access(&self, login: &str, repository: &Repository) -> Option<bool> {
        let stated = self.collaborators.get(&(login.to_owned(), repository.id)).copied();
        stated.or(self.maintainers.contains(login).then_some(true))
    }

    fn seen_by(&self, login: &str, installation: u64) -> Vec<(&Repository, bool)> {
        let installed = self
            .repositories
            .iter()
            .filter(|each| each.installation == installation && self.installations.contains(&installation));
        installed.filter_map(|each| Some((each, self.access(login, each)?))).collect()
    }
}

/// It asks for a name, and for no password.
pub(super) async fn authorize(State(shared): State<Shared>, Query(query): Query<Fields>) -> Answer<Response> {
    let (mut state, asked) = (shared.lock(), |name: &str| query.get(name).cloned().unwrap_or_default());
    let callback = state.hook_url.as_ref().map(|url| url.replace("/webhook", "/auth/callback"));
    let is_registered =
        callback == Some(asked("redirect_uri")) || state.callback_urls.contains(&asked("redirect_uri"));
    if asked("client_id") != CLIENT_ID || !is_registered || asked("code_challenge_method") != "S256" {
        return Err(Refusal::new(
            StatusCode::NOT_FOUND,
            "The redirect_uri is not associated with this application",
        ));
    }
    if asked("login").is_empty() {
        let kept: String = query
            .iter()
            .map(|(name, value)| {
                format!("<input type=hidden name={name} value='{}'>", value.replace('\'', ""))
            })
            .collect();
        let form = format!(
            "<!doctype html><title>Fake GitHub</title><h1>This is the fake GitHub</h1>\
             <form>{kept}<label>Sign in as <input name=login value=ana autofocus></label> <button>Authorize</button></form>"
        );
        return Ok(Html(form).into_response());
    }
    let code = format!("{:032x}", fastrand::u128(..));
    let back = format!("{}?code={code}&state={}", asked("redirect_uri"), asked("state"));
    state.codes.insert(
        code,
        Code {
            login: asked("login"),
            challenge: asked("code_challenge"),
            redirect_uri: asked("redirect_uri"),
        },
    );
    Ok(Redirect::to(&back).into_response())
}

/// It refuses with the status 200, and answers in JSON only if asked to.
pub(super) async fn exchange(
    State(shared): State<Shared>,
    headers: HeaderMap,
    Form(form): Form<Fields>,
) -> Response {
    let (mut state, sent) = (shared.lock(), |name: &str| form.get(name).map_or("", String::as_str));
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, sent("code_verifier").as_bytes()));
    let code = state
        .codes
        .remove(sent("code"))
        .filter(|code| code.challenge == challenge && code.redirect_uri == sent("redirect_uri"));
    match code {
        _ if headers.get("accept").is_none_or(|kind| kind != "application/json") => {
            "error=use_json".into_response()
        }
        _ if (sent("client_id"), sent("client_secret")) != (CLIENT_ID, CLIENT_SECRET) => {
            Json(json!({ "error": "incorrect_client_credentials" })).into_response()
        }
        None => Json(json!({ "error": "bad_verification_code" })).into_response(),
        Some(Code { login, .. }) => {
            let token = format!("ghu_{:032x}", fastrand::u128(..));
            state.user_tokens.insert(token.clone(), login);
            Json(json!({ "access_token": token, "token_type": "bearer", "expires_in": 28_800 }))
                .into_response()
        }
    }
}

/// A request with this person's token.
pub(super) struct AsUser(String);

impl FromRequestParts<Shared> for AsUser {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, shared: &Shared) -> Answer<Self> {
        let login = shared.lock().user_tokens.get(bearer(&request.headers)?).cloned();
        login.map(Self).ok_or_else(|| unauthorized("Bad credentials"))
    }
}

pub(super) async fn user(AsUser(login): AsUser, State(shared): State<Shared>) -> Json<Value> {
    Json(shared.lock().profile_json(&login))
}

pub(super) async fn installations(
    AsUser(login): AsUser,
    State(shared): State<Shared>,
    OriginalUri(uri): OriginalUri,
) -> Response {
    let state = shared.lock();
    let items =
        Vec::from_iter(state.installations.iter().filter(|id| !state.seen_by(&login, **id).is_empty()));
    page(
        &state.url,
        &uri,
        &items,
        |page| json!({ "total_count": items.len(), "installations": Vec::from_iter(page.iter().map(|id| state.installation_json(**id))) }),
    )
}

pub(super) async fn repositories(
    AsUser(login): AsUser,
    State(shared): State<Shared>,
    Path(installation): Path<u64>,
    OriginalUri(uri): OriginalUri,
) -> Answer<Response> {
    let state = shared.lock();
    let items = Some(state.seen_by(&login, installation))
        .filter(|seen| !seen.is_empty())
        .ok_or_else(Refusal::not_found)?;
    let describe = |(repository, can_write): &(&Repository, bool)| {
        let mut described = state.repository_json(repository);
        described["permissions"] = json!({ "admin": false, "pull": true, "push": can_write });
        described
    };
    Ok(page(
        &state.url,
        &uri,
        &items,
        |page| json!({ "total_count": items.len(), "repositories": Vec::from_iter(page.iter().map(describe)) }),
    ))
}
