//! Passes one request on to another server.

use axum::body::{Body, Bytes, to_bytes};
use http::header::{CONNECTION, CONTENT_LENGTH, HOST, TRANSFER_ENCODING};
use http::{HeaderMap, Request, Response};

/// These describe one connection, or a length that the caller may change.
fn end_to_end(headers: &HeaderMap) -> HeaderMap {
    let mut headers = headers.clone();
    for name in [HOST, CONNECTION, CONTENT_LENGTH, TRANSFER_ENCODING] {
        headers.remove(name);
    }
    headers
}

pub async fn relay(
    http: &reqwest::Client,
    request: Request<Body>,
    url: &str,
) -> anyhow::Result<Response<Bytes>> {
    let (head, body) = request.into_parts();
    let onward = http.request(head.method, url).headers(end_to_end(&head.headers));
    let answer = onward.body(to_bytes(body, usize::MAX).await?).send().await?;
    let mut response = Response::default();
    (*response.status_mut(), *response.headers_mut()) = (answer.status(), end_to_end(answer.headers()));
    *response.body_mut() = answer.bytes().await?;
    Ok(response)
}
