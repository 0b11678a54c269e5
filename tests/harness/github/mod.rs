//! A stateful GitHub Enterprise Server on loopback.
//!
//! It refuses what GitHub is documented or reported to refuse, and shares no code with the client
//! that it checks. [`World`](super::world::World) plays the people.

mod advisories;
mod auth;
mod comments;
mod diff;
mod faults;
mod graphql;
mod hooks;
mod record;
mod registration;
mod rest;
mod review;
mod shapes;
mod state;
mod transport;
mod visitors;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, patch, post};
use axum::{Json, Router, middleware};
use http::StatusCode;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

pub use auth::{APP_ID, Key};
pub use faults::Fault;
pub use hooks::{Delivery, WEBHOOK_SECRET};
pub use state::{Advisory, BOT, Comment, Grant, Pull, Repository, State, Thumb};
pub use visitors::{CLIENT_ID, CLIENT_SECRET};

pub struct FakeGitHub {
    pub url: String,
    state: Shared,
    _runtime: Runtime,
}

impl FakeGitHub {
    pub fn start(key: &Key) -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Shared(Arc::new(Mutex::new(State::new(&url, key))));

        let repository = Router::new()
            .route("/", get(rest::repository))
            .route("/security-advisories", get(advisories::of_repository))
            .route("/languages", get(rest::languages))
            .route("/contents/{*path}", get(rest::contents))
            .route("/collaborators/{login}/permission", get(rest::permission))
            .route("/issues/{number}/comments", get(comments::of_pull).post(comments::remark))
            .route("/pulls", get(rest::open_pulls))
            .route("/pulls/comments", get(comments::of_repository))
            .route("/pulls/comments/{id}", patch(comments::edit).delete(comments::delete))
            .route("/pulls/{number}", get(rest::pull))
            .route("/pulls/{number}/files", get(rest::files))
            .route("/pulls/{number}/comments", get(comments::of_pull))
            .route("/pulls/{number}/comments/{id}/replies", post(comments::reply))
            .route("/pulls/{number}/reviews", get(review::list).post(review::create))
            .route("/pulls/{number}/reviews/{id}", delete(review::discard));
        let router = Router::new()
            .route("/api/v3/meta", get(async || Json(json!({ "verifiable_password_authentication": false }))))
            .route("/api/v3/advisories/{id}", get(advisories::global))
            .route("/api/v3/app", get(auth::app))
            .route("/api/v3/app/installations", get(auth::installations))
            .route("/api/v3/app/installations/{id}/access_tokens", post(auth::create_token))
            .route("/api/v3/app/hook/config", get(hooks::config))
            .route("/api/v3/app/hook/deliveries", get(hooks::list))
            .route("/api/v3/app/hook/deliveries/{id}/attempts", post(hooks::redeliver))
            .route("/api/v3/app-manifests/{code}/conversions", post(registration::convert))
            .route("/api/v3/installation/repositories", get(rest::repositories))
            .route("/api/v3/user", get(visitors::user))
            .route("/api/v3/user/installations", get(visitors::installations))
            .route("/api/v3/user/installations/{id}/repositories", get(visitors::repositories))
            .route("/login/oauth/authorize", get(visitors::authorize))
            .route("/login/oauth/access_token", post(visitors::exchange))
            .nest("/api/v3/repos/{owner}/{name}", repository)
            .route("/api/graphql", post(graphql::query))
            .route("/settings/apps/new", post(registration::confirm))
            .route("/organizations/{organization}/settings/apps/new", post(registration::confirm))
            .route("/{owner}/{name}/info/refs", get(transport::advertise))
            .route("/{owner}/{name}/git-upload-pack", post(transport::upload_pack))
            .layer(middleware::from_fn(record::exchange))
            .layer(middleware::from_fn_with_state(state.clone(), faults::inject))
            .with_state(state.clone());
        runtime.spawn(async { axum::serve(listener, router).await });
        Self { url, state, _runtime: runtime }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Sends a webhook, and returns the status of the answer, or 0 if there was none.
    pub fn deliver(&self, delivery: Delivery) -> u16 {
        hooks::attempt(&self.state, delivery)
    }
}

#[derive(Clone)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        // A failed assertion must not be buried under the panics of later requests.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An error in GitHub's shape.
struct Refusal(StatusCode, Value);

impl Refusal {
    fn new(status: StatusCode, message: &str) -> Self {
        Self(status, json!({ "message": message, "documentation_url": "https://docs.github.com/rest" }))
    }

    fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "Not Found")
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(self.1)).into_response()
    }
}

type Answer<T = Json<Value>> = Result<T, Refusal>;
