//! `/setup`: registers the App by GitHub's manifest flow. It opens only with the token from the
//! server's log, and closes for good once the credentials are saved.

use axum::extract::{Query, State};
use axum::response::{Html, IntoResponse, Redirect, Response};
use http::StatusCode;
use minijinja::{Environment, Value, context};
use serde::Deserialize;
use tokio::sync::{Mutex, Notify};

use super::Shared;
use crate::config::PublicUrl;
use crate::github::{self, Site, manifest};
use crate::model::secret::{is_same, random};
use crate::store::{DataFolder, SavedCredentials};

const PAGE: &str = include_str!("setup.html");

/// Addresses that are easily pasted for the server's own. A final `/webhook` is simply dropped.
const ROUTES: [&str; 6] = ["/setup", "/setup/done", "/auth/callback", "/healthz", "/readyz", "/metrics"];

/// The address holds the token, so it must be neither passed on nor kept.
const HEADERS: [(&str, &str); 3] = [
    ("content-security-policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
];

pub struct Setup {
    token: String,
    port: u16,
    data: DataFolder,
    site: Site,
    public_url: Option<PublicUrl>,
    stage: Mutex<Stage>,
    saved: Notify,
}

enum Stage {
    /// With the latest manifest that was offered, if any.
    Open(Option<Offer>),
    Closed,
}

struct Offer {
    /// GitHub sends it back, which shows that this page began the registration.
    state: String,
    site: Site,
    public_url: PublicUrl,
}

impl Setup {
    pub fn new(port: u16, data: DataFolder, site: Site, public_url: Option<PublicUrl>) -> Self {
        Self {
            token: random(),
            port,
            data,
            site,
            public_url,
            stage: Mutex::new(Stage::Open(None)),
            saved: Notify::new(),
        }
    }

    pub fn path(&self) -> String {
        format!("/setup?token={}", self.token)
    }

    pub async fn until_saved(&self) {
        self.saved.notified().await;
    }
}

fn page(status: StatusCode, values: Value) -> Response {
    let html = Environment::new()
        .render_named_str("setup.html", PAGE, values)
        .expect("the page is a valid template");
    (status, HEADERS, Html(html)).into_response()
}

fn refusal(status: StatusCode, notice: &str) -> Response {
    page(status, context! { notice })
}

fn closed() -> Response {
    refusal(StatusCode::NOT_FOUND, "Precfix is set up, so this page is closed.")
}

#[derive(Deserialize)]
pub struct Choices {
    #[serde(default)]
    token: String,
    public_url: Option<String>,
    github_url: Option<String>,
    organization: Option<String>,
    /// The person has come back to change their choices.
    change: Option<String>,
}

/// The first step asks, and the second sends GitHub what was answered. They are apart because a
/// browser cannot put what is typed into the manifest.
pub async fn form(State(server): Shared, Query(choices): Query<Choices>) -> Response {
    let Some(setup) = &server.setup else { return closed() };
    let mut stage = setup.stage.lock().await;
    let Stage::Open(offer) = &mut *stage else { return closed() };
    if !is_same(&choices.token, &setup.token) {
        return refusal(
            StatusCode::FORBIDDEN,
            "Open the link that `precfix serve` printed when it last started.",
        );
    }

    let has_answers = [&choices.organization, &choices.public_url, &choices.github_url];
    let has_answers = has_answers.iter().any(|answer| answer.is_some()) && choices.change.is_none();
    let public_url = choices.public_url.or(setup.public_url.as_ref().map(ToString::to_string));
    let (github_url, organization) = (
        choices.github_url.unwrap_or(setup.site.to_string()),
        choices.organization.as_deref().unwrap_or_default().trim(),
    );
    let owner = Some(organization).filter(|name| !name.is_empty());
    let (mut problem, mut action, mut manifest) = (None, None, None);
    match public_url.as_deref().map(|public_url| check(public_url, &github_url, organization)) {
        Some(Ok((site, public_url))) if has_answers => {
            // A reload, or a browser that looks ahead, must not spoil the form that is on the screen.
            let state = offer.take().map_or_else(random, |earlier| earlier.state);
            action = Some(format!("{}?state={state}", site.new_app_url(owner)));
            manifest = Some(manifest::for_server(&public_url.to_string(), owner).to_string());
            *offer = Some(Offer { state, site, public_url });
        }
        Some(Err(cause)) => problem = Some(cause),
        _ => {}
    }
    let status = if problem.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    let (token, public_url) = (setup.token.as_str(), public_url.unwrap_or_default());
    page(
        status,
        context! { port => setup.port, token, public_url, github_url, organization, problem, action, manifest },
    )
}

fn check(public_url: &str, github_url: &str, organization: &str) -> Result<(Site, PublicUrl), String> {
    let site: Site = github_url.trim().parse().map_err(|cause| format!("GitHub's address: {cause}"))?;
    let public_url: PublicUrl =
        public_url.parse().map_err(|cause| format!("This server's address: {cause}"))?;
    if let Some(route) = ROUTES.iter().find(|route| public_url.prefix().ends_with(*route)) {
        return Err(format!("This server's address: leave out {route}, which is only one of its pages."));
    }
    if public_url.is_unspecified() {
        return Err("That is where the server listens, and leads nowhere. Give the address by which GitHub reaches it.".to_owned());
    }
    if public_url.is_loopback() && !site.is_loopback() {
        return Err(
            "GitHub cannot reach an address on this machine, and refuses it. Use a tunnel.".to_owned()
        );
    }
    if !organization.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')) {
        return Err("Give the organization's name as it stands in its address, such as acme-inc.".to_owned());
    }
    Ok((site, public_url))
}

#[derive(Deserialize)]
pub struct Return {
    #[serde(default)]
    code: String,
    #[serde(default)]
    state: String,
}

pub async fn finish(State(server): Shared, Query(Return { code, state }): Query<Return>) -> Response {
    let Some(setup) = &server.setup else { return closed() };
    let mut stage = setup.stage.lock().await;
    let offer = match &*stage {
        Stage::Open(Some(offer)) if is_same(&state, &offer.state) => offer,
        Stage::Open(_) => {
            return refusal(
                StatusCode::FORBIDDEN,
                "This server did not begin that registration. Open the link in its log.",
            );
        }
        Stage::Closed => return closed(),
    };
    match save(&setup.data, offer, &code).await {
        Ok(app_page) => {
            *stage = Stage::Closed;
            tracing::info!("registered the App; install it at {app_page}/installations/new");
            setup.saved.notify_one();
            (HEADERS, Redirect::to(&format!("{app_page}/installations/new"))).into_response()
        }
        Err(error) => {
            tracing::error!("set-up failed: {error:#}");
            let notice = format!(
                "The App's credentials could not be fetched and saved: {error:#}. Reload to try again. \
                 If that fails too, delete the App on GitHub and begin again from the link in the log."
            );
            refusal(StatusCode::BAD_GATEWAY, &notice)
        }
    }
}

/// Returns the address of the App's page.
async fn save(data: &DataFolder, offer: &Offer, code: &str) -> anyhow::Result<String> {
    let app = github::register(&offer.site, code).await?;
    let secret = app.webhook_secret.filter(|secret| !secret.is_empty());
    data.save_credentials(&SavedCredentials {
        github_url: offer.site.to_string(),
        public_url: offer.public_url.to_string(),
        app_id: app.id,
        private_key: app.pem,
        webhook_secret: secret.ok_or_else(|| anyhow::anyhow!("GitHub gave the App no webhook secret"))?,
        client_id: app.client_id,
        client_secret: app.client_secret,
    })?;
    Ok(app.html_url)
}
