//! `POST /webhook`: checks the signature, stores the job, and only then answers. GitHub never
//! resends a delivery by itself.

use axum::body::Bytes;
use axum::extract::State;
use hmac::{Hmac, KeyInit, Mac};
use http::{HeaderMap, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;

use super::{NOT_SET_UP, Shared, event};

/// The worker reads the whole queue whenever a job ends.
const MAX_QUEUED: usize = 10_000;

/// The text of the answer appears in the App's list of recent deliveries.
pub async fn receive(State(server): Shared, headers: HeaderMap, body: Bytes) -> (StatusCode, &'static str) {
    let Some(app) = server.app.get() else { return NOT_SET_UP };
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !is_signed(&body, header("x-hub-signature-256"), &app.webhook_secret) {
        app.worker.counters().refused_deliveries.inc();
        tracing::warn!("refused a delivery with a wrong signature");
        return (
            StatusCode::UNAUTHORIZED,
            "wrong signature: the App's webhook secret must equal PRECFIX_WEBHOOK_SECRET\n",
        );
    }
    app.worker.counters().deliveries.inc();

    let delivery = header("x-github-delivery");
    let request = match event::request_for(header("x-github-event"), &body) {
        Ok(Some(request)) => request,
        Ok(None) => return (StatusCode::OK, "nothing to do\n"),
        Err(error) => {
            tracing::warn!(delivery, "cannot read the delivery: {error}");
            return (StatusCode::BAD_REQUEST, "the body is not this event's JSON\n");
        }
    };
    if app.worker.store().queue.has_room_for(request.job, MAX_QUEUED).is_ok_and(|has_room| !has_room) {
        tracing::warn!(delivery, "the queue is full, so {} must wait for a later delivery", request.job);
        return (
            StatusCode::SERVICE_UNAVAILABLE,
            "the queue is full; Precfix will ask for this delivery again\n",
        );
    }
    match app.worker.submit(&request, delivery).await {
        Ok(()) => {
            tracing::info!(delivery, "queued {}", request.job);
            (StatusCode::ACCEPTED, "queued\n")
        }
        Err(error) => {
            tracing::error!(delivery, "cannot store {}: {error:#}", request.job);
            (StatusCode::INTERNAL_SERVER_ERROR, "the job could not be stored; see the server's log\n")
        }
    }
}

fn mac(body: &[u8], secret: &SecretString) -> Hmac<Sha256> {
    let mac = Hmac::<Sha256>::new_from_slice(secret.expose_secret().as_bytes());
    mac.expect("HMAC takes keys of any length").chain_update(body)
}

/// The `X-Hub-Signature-256` header that GitHub would send with `body`.
pub fn signature(body: &[u8], secret: &SecretString) -> String {
    format!("sha256={}", hex::encode(mac(body, secret).finalize().into_bytes()))
}

/// Takes constant time.
fn is_signed(body: &[u8], signature: &str, secret: &SecretString) -> bool {
    let tag = signature.strip_prefix("sha256=").and_then(|tag| hex::decode(tag).ok());
    tag.is_some_and(|tag| mac(body, secret).verify_slice(&tag).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signature_from_githubs_documentation_is_accepted_for_its_body_only() {
        let secret = "It's a Secret to Everybody".into();
        let signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";

        assert!(is_signed(b"Hello, World!", signature, &secret));
        assert!(!is_signed(b"Hello, World?", signature, &secret));
        assert!(!is_signed(b"Hello, World!", "", &secret));
    }
}
