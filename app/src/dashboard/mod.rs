//! The dashboard: pages to see and steer what was learned (Precfix, figure 5(b) and section 4.2).
//!
//! A page gets all its data from a [`View`](view::View), which holds only what its reader may see.

mod access;
mod audit;
mod back_test;
mod drafts;
mod editor;
mod findings;
mod fix;
mod github;
mod host;
mod list;
mod local;
mod overview;
mod panel;
mod pass;
mod places;
mod refusal;
mod saved;
mod session;
mod sign_in;
mod standing;
mod status;
mod steer;
mod study;
mod sweeps;
mod teach;
mod template;
mod trail;
mod view;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use tokio::sync::Semaphore;

pub use local::Local;
pub use pass::Pass;

use crate::config::PublicUrl;
use crate::github::OAuth;
use crate::jobs::Worker;
use crate::render::html;
use refusal::Refusal;
use session::Sessions;

pub const CALLBACK: &str = "/auth/callback";

/// Two whole Java files, encoded as a form.
const MAX_FORM_BYTES: usize = 1 << 20;

/// A person's access is read again after this fraction of the poll interval: by default, a minute.
const ACCESS_CHECKS_PER_POLL: u32 = 5;

/// Searches of the code that may run at once. Each can take every core.
const SEARCHES: usize = 2;

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

struct Dashboard {
    gate: Gate,
    /// What `precfix browse` asks of every request.
    pass: Option<Pass>,
    /// What every link starts with.
    prefix: String,
    /// Where sign-in works. None for `precfix browse`.
    url: Option<PublicUrl>,
    drafts: drafts::Drafts,
    searches: Semaphore,
    places: places::SearchCache,
    studies: study::StudyCache,
    sweeps: Arc<sweeps::Sweeps>,
}

/// Who is let in, and to what.
enum Gate {
    GitHub {
        worker: Arc<Worker>,
        oauth: Option<Box<OAuth>>,
        sessions: Sessions,
    },
    /// Whoever has the [`Pass`], to the repositories of `precfix browse`.
    Local {
        local: Arc<Local>,
        csrf: String,
    },
}

type Shared = State<Arc<Dashboard>>;

/// Without `oauth`, every page says what is missing.
pub fn for_app(
    worker: Arc<Worker>,
    oauth: Option<OAuth>,
    url: Option<&PublicUrl>,
    poll_interval: Duration,
) -> Router {
    let sessions = Sessions::new(url.is_none_or(PublicUrl::is_https), poll_interval / ACCESS_CHECKS_PER_POLL);
    let gate = Gate::GitHub { worker, oauth: oauth.map(Box::new), sessions };
    router(gate, None, url)
}

pub fn for_browsing(local: Arc<Local>, pass: Pass) -> Router {
    router(Gate::Local { local, csrf: crate::model::secret::random() }, Some(pass), None)
}

fn router(gate: Gate, pass: Option<Pass>, url: Option<&PublicUrl>) -> Router {
    let dashboard = Arc::new(Dashboard {
        gate,
        pass,
        prefix: url.map_or("", PublicUrl::prefix).to_owned(),
        url: url.cloned(),
        drafts: drafts::Drafts::default(),
        searches: Semaphore::new(SEARCHES),
        places: places::SearchCache::default(),
        studies: study::StudyCache::default(),
        sweeps: Arc::default(),
    });
    let asset = |kind: &'static str, text: &'static str| get(async move || ([("content-type", kind)], text));
    Router::new()
        .route("/", get(sign_in::home))
        .route("/auth/login", get(sign_in::begin))
        .route(CALLBACK, get(sign_in::finish))
        .route("/auth/logout", post(sign_in::end))
        .route("/assets/style.css", asset("text/css; charset=utf-8", html::STYLE))
        .route("/assets/script.js", asset("text/javascript; charset=utf-8", html::SCRIPT))
        .route("/assets/icon.svg", asset("image/svg+xml", html::ICON))
        .route("/i/{installation}", get(overview::page))
        .route("/i/{installation}/audit", get(audit::page))
        .route("/i/{installation}/back-test", get(back_test::page))
        .route("/i/{installation}/families/{family}/state", post(steer::decide_on_family))
        .route("/i/{installation}/findings", get(findings::page))
        .route("/i/{installation}/findings.sarif", get(findings::download))
        .route("/i/{installation}/jobs/retry", post(steer::retry))
        .route("/i/{installation}/study", get(study::page))
        .route("/i/{installation}/teach", get(teach::page).post(teach::infer))
        .route("/i/{installation}/teach/preview", post(editor::preview))
        .route("/i/{installation}/teach/save", post(editor::save))
        .route("/i/{installation}/templates", get(list::page))
        .route("/i/{installation}/templates.toml", get(list::download))
        .route("/i/{installation}/templates/{template}", get(template::page))
        .route("/i/{installation}/templates/{template}/delete", post(steer::delete))
        .route("/i/{installation}/templates/{template}/edit", get(editor::page))
        .route("/i/{installation}/templates/{template}/fix", get(fix::page))
        .route("/i/{installation}/templates/{template}/patch", get(places::download))
        .route("/i/{installation}/templates/{template}/places", get(places::page))
        .route("/i/{installation}/templates/{template}/state", post(steer::decide))
        .route("/i/{installation}/templates/{template}/vote", post(steer::vote))
        .fallback(async || Refusal::NotFound)
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
        .layer(middleware::from_fn_with_state(Arc::clone(&dashboard), frame))
        .with_state(dashboard)
}

/// Gives every answer its headers, and every refusal its page.
async fn frame(State(dashboard): Shared, mut request: Request, next: Next) -> Response {
    let trail = trail::Trail::begin(&mut request);
    let mut response = match dashboard.pass.as_ref().and_then(|pass| pass.intercept(&request)) {
        Some(response) => response,
        None => next.run(request).await,
    };
    if let Some(refusal) = response.extensions_mut().remove::<Refusal>() {
        response = refusal.page(&dashboard, &trail);
    }
    (HEADERS, response).into_response()
}
