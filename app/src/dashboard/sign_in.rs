//! The front page, and signing in and out.

use std::sync::Arc;
use std::time::Duration;

use axum::Form;
use axum::extract::{Query, State};
use axum::response::{AppendHeaders, Html, IntoResponse, Redirect};
use http::HeaderMap;
use serde_json::json;

use super::access::Fields;
use super::refusal::{Answer, Refusal};
use super::session::{Session, Sessions};
use super::{Dashboard, Gate, Shared, local};
use crate::github::OAuth;
use crate::model::secret;
use crate::render::html;

const PENDING_LIFE: Duration = Duration::from_secs(600);

/// The cookie that holds the state, the verifier and where to go on, while the browser is at GitHub.
/// Each sign-in has its own, since several tabs may be there at once.
fn pending_name(state: &str) -> String {
    format!("precfix-sign-in-{}", state.get(..8).unwrap_or_default())
}

impl Dashboard {
    pub(super) fn session(&self, headers: &HeaderMap) -> Option<Arc<Session>> {
        match &self.gate {
            Gate::GitHub { sessions, .. } => sessions.find(headers),
            Gate::Local { .. } => None,
        }
    }

    fn door(&self) -> Answer<(&OAuth, &Sessions)> {
        match &self.gate {
            Gate::GitHub { oauth: Some(oauth), sessions, .. } => Ok((oauth, sessions)),
            Gate::GitHub { .. } => Err(Refusal::Unavailable(
                "Nobody can sign in yet: the server needs PRECFIX_PUBLIC_URL, PRECFIX_CLIENT_ID and PRECFIX_CLIENT_SECRET.",
            )),
            Gate::Local { .. } => Err(Refusal::NotFound),
        }
    }
}

pub async fn home(State(dashboard): Shared, headers: HeaderMap) -> Answer {
    let (root, gate) = (&dashboard.prefix, &dashboard.gate);
    let Gate::GitHub { sessions, .. } = gate else {
        return Ok(Redirect::to(&format!("/i/{}", local::INSTALLATION)).into_response());
    };
    let session = sessions.find(&headers).ok_or(Refusal::SignedOut)?;
    let installations = session.visitor.installations().await?;
    if let [(only, _)] = installations[..] {
        return Ok(Redirect::to(&format!("{root}/i/{only}")).into_response());
    }
    let values = json!({
        "root": root, "title": "Installations", "installations": installations,
        "login": session.visitor.account.login, "csrf": session.csrf,
    });
    Ok(Html(html::render("installations.html", &values)?).into_response())
}

pub async fn begin(State(dashboard): Shared, Query(query): Query<Fields>) -> Answer {
    let (oauth, sessions) = dashboard.door()?;
    let (state, verifier) = (secret::random(), secret::random());
    let pending = format!("{state}.{verifier}.{}", hex::encode(query.get("next")));
    let cookie = sessions.set_cookie(&pending_name(&state), &pending, PENDING_LIFE);
    Ok(([cookie], Redirect::to(&oauth.authorize_url(&state, &verifier))).into_response())
}

pub async fn finish(State(dashboard): Shared, headers: HeaderMap, Query(query): Query<Fields>) -> Answer {
    let (oauth, sessions) = dashboard.door()?;
    let name = pending_name(query.get("state"));
    let pending = sessions.cookie(&headers, &name).unwrap_or_default();
    let (verifier, next) = match pending.split('.').collect::<Vec<_>>()[..] {
        [state, verifier, next] if secret::is_same(query.get("state"), state) => (verifier, next),
        _ => return Err(Refusal::StraySignIn),
    };
    if query.get("code").is_empty() {
        return Err(Refusal::Forbidden("GitHub says that the sign-in was declined.".into()));
    }
    let visitor = oauth.sign_in(query.get("code"), verifier).await.map_err(|error| {
        tracing::warn!(
            "a sign-in failed; if all do, check the client ID, its secret and the App's callback URL: {error}"
        );
        Refusal::Unavailable("GitHub did not confirm the sign-in. Try again; the server's log has the cause.")
    })?;
    // Anyone can write a link that asks to go on elsewhere.
    let is_own = |path: &String| path.starts_with("/i/") && path.bytes().all(|byte| byte.is_ascii_graphic());
    let next = hex::decode(next).ok().and_then(|bytes| String::from_utf8(bytes).ok()).filter(is_own);
    let cookies =
        AppendHeaders([sessions.set_cookie(&name, "", Duration::ZERO), sessions.begin(visitor, &headers)]);
    Ok((cookies, Redirect::to(&format!("{}{}", dashboard.prefix, next.as_deref().unwrap_or("/"))))
        .into_response())
}

pub async fn end(State(dashboard): Shared, headers: HeaderMap, Form(form): Form<Fields>) -> Answer {
    let (_, sessions) = dashboard.door()?;
    let front = Redirect::to(&format!("{}/", dashboard.prefix));
    let Some(session) = sessions.find(&headers) else { return Ok(front.into_response()) };
    // A tab may still hold an earlier session's token. No other site can make a browser send this origin.
    let origin = headers.get(http::header::ORIGIN);
    if dashboard.url.as_ref().zip(origin).is_none_or(|(url, origin)| url.origin() != *origin) {
        form.check_csrf(&session.csrf)?;
    }
    Ok(([sessions.end(&headers)], front).into_response())
}
