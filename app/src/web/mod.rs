//! The HTTP routes.

mod event;
mod metrics;
mod webhook;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use secrecy::SecretString;

use crate::jobs::Worker;

/// GitHub sends deliveries of up to 25 MB, and axum's default limit is 2 MiB.
const MAX_DELIVERY_BYTES: usize = 25 << 20;

#[derive(Clone)]
struct Shared {
    worker: Arc<Worker>,
    webhook_secret: SecretString,
}

pub fn router(worker: Arc<Worker>, webhook_secret: SecretString) -> Router {
    Router::new()
        .route("/webhook", post(webhook::receive).layer(DefaultBodyLimit::max(MAX_DELIVERY_BYTES)))
        .route("/healthz", get(async || "ok\n"))
        .route("/metrics", get(metrics::report))
        .with_state(Shared { worker, webhook_secret })
}
