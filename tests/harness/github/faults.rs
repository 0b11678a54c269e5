//! The ways in which GitHub lets a client down.

use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{Refusal, Shared};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// Once: answers 502 and does nothing.
    Fail,
    /// Once: does the work, then answers 502.
    FailAfterwards,
    /// Once: answers 502 at once, and does the work after this long.
    Late(Duration),
    /// Once: does the work after this long, whether or not the client has waited.
    Slow(Duration),
    /// Once: answers 502, and does the work when a scenario sets `finishes_held_writes`.
    Held,
    /// Once: answers 422 for a trouble of its own.
    Stumble,
    /// Until removed: answers 403.
    Forbid,
    /// Once: a secondary rate limit of one second.
    RateLimit,
    /// Once: the hourly limit is used up, and is reset in two seconds.
    Exhausted,
    /// Until removed: answers 502.
    Outage,
    /// Until removed: keeps requests waiting.
    Stall,
}

pub(super) async fn inject(State(shared): State<Shared>, request: Request, next: Next) -> Response {
    let now = Timestamp::now() + SignedDuration::from_secs(shared.lock().clock_skew);
    let date = jiff::fmt::rfc2822::DateTimePrinter::new().timestamp_to_rfc9110_string(&now).unwrap();
    let (path, began) = (format!("{} {}", request.uri().path(), request.method()), Timestamp::now());
    shared.lock().requests.push(path.clone());
    let answer = answer(shared.clone(), &path, request, next).await;
    shared.lock().answered.push((path, began..Timestamp::now()));
    ([("date", date)], answer).into_response()
}

async fn answer(shared: Shared, path: &str, request: Request, next: Next) -> Response {
    let bad_gateway = || (StatusCode::BAD_GATEWAY, "<html>Server Error</html>").into_response();
    loop {
        match take_fault(&shared, path) {
            None => return next.run(request).await,
            Some(Fault::Stall) => tokio::time::sleep(Duration::from_millis(20)).await,
            Some(Fault::Fail | Fault::Outage) => return bad_gateway(),
            Some(Fault::FailAfterwards) => {
                next.run(request).await;
                return bad_gateway();
            }
            Some(fault @ (Fault::Late(_) | Fault::Slow(_) | Fault::Held)) => {
                let (head, body) = request.into_parts();
                let body = Body::from(to_bytes(body, usize::MAX).await.unwrap_or_default());
                let work = tokio::spawn(async move {
                    if let Fault::Late(delay) | Fault::Slow(delay) = fault {
                        tokio::time::sleep(delay).await;
                    }
                    while fault == Fault::Held && !shared.lock().finishes_held_writes {
                        tokio::time::sleep(Duration::from_millis(20)).await;
                    }
                    next.run(Request::from_parts(head, body)).await
                });
                return if matches!(fault, Fault::Slow(_)) { work.await.unwrap() } else { bad_gateway() };
            }
            Some(Fault::Stumble) => {
                let errors = ["An internal error occurred, please try again."];
                let body =
                    json!({ "message": "Unprocessable Entity", "errors": errors, "documentation_url": "" });
                return Refusal(StatusCode::UNPROCESSABLE_ENTITY, body).into_response();
            }
            Some(Fault::Forbid) => {
                return Refusal::new(StatusCode::FORBIDDEN, "Resource not accessible by integration")
                    .into_response();
            }
            Some(Fault::Exhausted) => {
                let reset = (Timestamp::now().as_second() + 2).to_string();
                let headers = [("x-ratelimit-remaining", "0".to_owned()), ("x-ratelimit-reset", reset)];
                return (headers, Refusal::new(StatusCode::FORBIDDEN, "API rate limit exceeded"))
                    .into_response();
            }
            Some(Fault::RateLimit) => {
                let refusal =
                    Refusal::new(StatusCode::FORBIDDEN, "You have exceeded a secondary rate limit.");
                return ([("retry-after", "1")], refusal).into_response();
            }
        }
    }
}

fn take_fault(shared: &Shared, path: &str) -> Option<Fault> {
    let mut state = shared.lock();
    if let Some((share, dice)) = &mut state.flakiness
        && dice.f64() < *share
    {
        return Some(if dice.bool() { Fault::Fail } else { Fault::FailAfterwards });
    }
    let faults = &mut state.faults;
    let index = faults.iter().position(|(part, _)| path.contains(part))?;
    match faults[index].1 {
        lasting @ (Fault::Outage | Fault::Stall | Fault::Forbid) => Some(lasting),
        _ => Some(faults.remove(index).1),
    }
}
