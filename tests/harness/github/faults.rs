//! The ways in which GitHub lets a client down.

use std::time::Duration;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::StatusCode;

use super::{Refusal, Shared};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// Once: answers 502 and does nothing.
    Fail,
    /// Once: does the work, then answers 502.
    FailAfterwards,
    /// Once: a secondary rate limit of one second.
    RateLimit,
    /// Until removed: answers 502.
    Outage,
    /// Until removed: keeps requests waiting.
    Stall,
}

pub(super) async fn inject(State(shared): State<Shared>, request: Request, next: Next) -> Response {
    let path = request.uri().path().to_owned();
    shared.lock().requests.push(path.clone());
    let bad_gateway = || (StatusCode::BAD_GATEWAY, "<html>Server Error</html>").into_response();
    loop {
        match take_fault(&shared, &path) {
            None => return next.run(request).await,
            Some(Fault::Stall) => tokio::time::sleep(Duration::from_millis(20)).await,
            Some(Fault::Fail | Fault::Outage) => return bad_gateway(),
            Some(Fault::FailAfterwards) => {
                next.run(request).await;
                return bad_gateway();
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
    let faults = &mut shared.lock().faults;
    let index = faults.iter().position(|(part, _)| path.contains(part))?;
    match faults[index].1 {
        lasting @ (Fault::Outage | Fault::Stall) => Some(lasting),
        _ => Some(faults.remove(index).1),
    }
}
