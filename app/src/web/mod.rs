//! The HTTP routes, and the connections that reach them.

mod bodies;
mod connections;
mod event;
mod metrics;
mod setup;
mod webhook;

use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use http::StatusCode;
use secrecy::SecretString;
use tower_service::Service;

pub use connections::serve;
pub use setup::Setup;
pub use webhook::signature;

use crate::jobs::Worker;

/// GitHub sends deliveries of up to 25 MB, and axum's default limit is 2 MiB.
const MAX_DELIVERY_BYTES: usize = 25 << 20;

const NOT_SET_UP: (StatusCode, &str) =
    (StatusCode::SERVICE_UNAVAILABLE, "Precfix is not set up yet; open the link in its log\n");

/// What there is once the App has credentials.
pub struct App {
    pub worker: Arc<Worker>,
    pub dashboard: Router,
    pub webhook_secret: SecretString,
}

pub struct Server {
    pub app: OnceLock<App>,
    /// None if the server started with credentials.
    pub setup: Option<Setup>,
}

type Shared = State<Arc<Server>>;

pub fn router(server: Arc<Server>) -> Router {
    Router::new()
        .route("/webhook", post(webhook::receive).layer(DefaultBodyLimit::max(MAX_DELIVERY_BYTES)))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics::report))
        .route("/setup", get(setup::form))
        .route("/setup/done", get(setup::finish))
        .fallback(dashboard)
        .with_state(server)
}

/// The dashboard's own routes exist only once set-up has ended.
async fn dashboard(State(server): Shared, request: Request) -> Response {
    match server.app.get() {
        Some(app) => app.dashboard.clone().call(request).await.into_response(),
        None => NOT_SET_UP.into_response(),
    }
}

/// Ready means that a delivery would be stored, which needs neither GitHub nor templates.
async fn readiness(State(server): Shared) -> (StatusCode, &'static str) {
    match server.app.get() {
        None => NOT_SET_UP,
        Some(app) if app.worker.store().flush().await.is_ok() => (StatusCode::OK, "ready\n"),
        Some(_) => (StatusCode::SERVICE_UNAVAILABLE, "the store cannot be written to\n"),
    }
}
