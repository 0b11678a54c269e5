//! `POST /webhook`: checks the signature, stores the job, and only then answers. GitHub never
//! resends a delivery by itself.

use axum::body::Bytes;
use axum::extract::State;
use hmac::{Hmac, KeyInit, Mac};
use http::{HeaderMap, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;

use super::{Shared, event};

/// The text of the answer appears in the App's list of recent deliveries.
pub async fn receive(
    State(shared): State<Shared>,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, &'static str) {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !is_signed(&body, header("x-hub-signature-256"), &shared.webhook_secret) {
        tracing::warn!("refused a delivery with a wrong signature");
        return (
            StatusCode::UNAUTHORIZED,
            "wrong signature: the App's webhook secret must equal PRECFIX_WEBHOOK_SECRET\n",
        );
    }

    let delivery = header("x-github-delivery");
    let job = match event::job_for(header("x-github-event"), &body) {
        Ok(Some(job)) => job,
        Ok(None) => return (StatusCode::OK, "nothing to do\n"),
        Err(error) => {
            tracing::warn!(delivery, "cannot read the delivery: {error}");
            return (StatusCode::BAD_REQUEST, "the body is not this event's JSON\n");
        }
    };
    match shared.worker.submit(job).await {
        Ok(()) => {
            tracing::info!(delivery, "queued {job}");
            (StatusCode::ACCEPTED, "queued\n")
        }
        Err(error) => {
            tracing::error!(delivery, "cannot store {job}: {error:#}");
            (StatusCode::INTERNAL_SERVER_ERROR, "the job could not be stored; see the server's log\n")
        }
    }
}

/// Whether `signature`, an `X-Hub-Signature-256` header, signs `body`. Takes constant time.
fn is_signed(body: &[u8], signature: &str, secret: &SecretString) -> bool {
    let Some(Ok(tag)) = signature.strip_prefix("sha256=").map(hex::decode) else {
        return false;
    };
    let mac = Hmac::<Sha256>::new_from_slice(secret.expose_secret().as_bytes())
        .expect("HMAC takes keys of any length");
    mac.chain_update(body).verify_slice(&tag).is_ok()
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
