//! Writes every API exchange to the folder in `GITHUB_EXCHANGES`, if that is set, for
//! `tests/conformance` to check against GitHub's published schemas.

use std::io::Write;
use std::path::Path;
use std::sync::Mutex;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use serde_json::json;

static WRITER: Mutex<()> = Mutex::new(());

pub(super) async fn exchange(request: Request, next: Next) -> Response {
    let Some(folder) =
        std::env::var_os("GITHUB_EXCHANGES").filter(|_| request.uri().path().starts_with("/api/"))
    else {
        return next.run(request).await;
    };
    let (head, asked) = request.into_parts();
    let (method, url, asked) = (
        head.method.to_string(),
        head.uri.to_string(),
        to_bytes(asked, usize::MAX).await.unwrap_or_default(),
    );
    let (head, answer) = next.run(Request::from_parts(head, Body::from(asked.clone()))).await.into_parts();
    let answer = to_bytes(answer, usize::MAX).await.unwrap();

    let line = json!({
        "method": method, "url": url, "request": String::from_utf8_lossy(&asked),
        "status": head.status.as_u16(), "response": String::from_utf8_lossy(&answer),
    });
    let path = Path::new(&folder).join(format!("{}.jsonl", std::process::id()));
    let _turn = WRITER.lock().unwrap();
    let mut file = std::fs::File::options().create(true).append(true).open(path).unwrap();
    file.write_all(format!("{line}\n").as_bytes()).unwrap();
    Response::from_parts(head, Body::from(answer))
}
