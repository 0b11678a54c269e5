//! Sends webhooks, lists the attempts, and sends one again when the App asks.

use std::sync::LazyLock;
use std::time::Duration;

use aws_lc_rs::hmac;
use axum::Json;
use axum::extract::{OriginalUri, Path, State};
use axum::response::Response;
use http::StatusCode;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::auth::AsApp;
use super::rest::page;
use super::{Answer, Refusal, Shared};

pub const WEBHOOK_SECRET: &str = "only for the fake GitHub";

#[derive(Clone)]
pub struct Delivery {
    pub guid: String,
    pub event: String,
    pub body: String,
    /// 0 if there was no answer.
    pub status: u16,
    pub at: Timestamp,
}

impl Delivery {
    pub fn new(event: &str, payload: &Value) -> Self {
        let guid = format!("{:032x}", fastrand::u128(..));
        Self { guid, event: event.to_owned(), body: payload.to_string(), status: 0, at: Timestamp::now() }
    }

    /// Returns the status of the answer, or 0.
    pub fn send(&self, url: &str, secret: &str) -> u16 {
        static HTTP: LazyLock<reqwest::blocking::Client> = LazyLock::new(|| {
            reqwest::blocking::Client::builder().no_proxy().pool_max_idle_per_host(0).build().unwrap()
        });
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), self.body.as_bytes());
        let request = (HTTP.post(url))
            .header("content-type", "application/json")
            .header("x-github-event", &self.event)
            .header("x-github-delivery", &self.guid)
            .header("x-hub-signature-256", format!("sha256={}", hex::encode(tag)));
        request.body(self.body.clone()).send().map_or(0, |answer| answer.status().as_u16())
    }
}

/// Tries once, and records how it went. It blocks.
pub(super) fn attempt(shared: &Shared, delivery: Delivery) -> u16 {
    let url = shared.lock().hook_url.clone();
    let status = url.map_or(0, |url| delivery.send(&url, WEBHOOK_SECRET));
    shared.lock().deliveries.push(Delivery { status, at: Timestamp::now(), ..delivery });
    status
}

pub(super) async fn config(_: AsApp, State(shared): State<Shared>) -> Json<Value> {
    Json(
        json!({ "content_type": "json", "url": shared.lock().hook_url.as_deref().unwrap_or("http://127.0.0.1:0/webhook") }),
    )
}

pub(super) async fn list(_: AsApp, State(shared): State<Shared>, OriginalUri(uri): OriginalUri) -> Response {
    let state = shared.lock();
    let describe = |(id, delivery): &(usize, &Delivery)| {
        json!({
            "id": id, "guid": delivery.guid, "delivered_at": format!("{:.0}", delivery.at), "event": delivery.event,
            "status_code": delivery.status, "status": "", "redelivery": false, "duration": 0.1,
            "action": null, "installation_id": null, "repository_id": null,
        })
    };
    let newest_first = Vec::from_iter(state.deliveries.iter().enumerate().rev());
    page(&state.url, &uri, &newest_first, |page| page.iter().map(describe).collect())
}

pub(super) async fn redeliver(
    _: AsApp,
    State(shared): State<Shared>,
    Path(id): Path<usize>,
) -> Answer<(StatusCode, Json<Value>)> {
    let delivery = shared.lock().deliveries.get(id).cloned().ok_or_else(Refusal::not_found)?;
    tokio::spawn(async move {
        // A restarted server asks before the scenario has learned its new port.
        while shared.lock().hook_url.is_none() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        tokio::task::spawn_blocking(move || attempt(&shared, delivery));
    });
    Ok((StatusCode::ACCEPTED, Json(json!({}))))
}
