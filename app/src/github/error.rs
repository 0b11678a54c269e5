//! Why a request to GitHub failed, in the terms that decide what to do next.

use std::time::Duration;

use http::{HeaderMap, StatusCode};
use jiff::Timestamp;

/// What GitHub asks for when it names no time.
const DEFAULT_PAUSE: Duration = Duration::from_secs(60);
/// Limits reset hourly, so a longer wait can only come from a wrong clock.
const MAX_PAUSE: Duration = Duration::from_secs(3600);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("GitHub's rate limit is reached for {} s", .0.as_secs())]
    RateLimited(Duration),
    #[error("GitHub answered {status}: {message}")]
    Refused { status: StatusCode, message: String },
    #[error("GitHub's answer was not understood: {0}")]
    Unexpected(String),
    #[error("no answer from GitHub: {0}")]
    Unreachable(String),
}

impl Error {
    pub fn is(&self, expected: StatusCode) -> bool {
        matches!(self, Self::Refused { status, .. } if *status == expected)
    }

    /// GitHub refused a review for one of its comments, or for a pending review in its way. It
    /// answers 422 to passing troubles of its own too, so one with unknown words is none of these.
    pub fn blames_review(&self) -> bool {
        const CAUSES: [&str; 7] = [
            "be resolved",
            "must be part of",
            "must precede",
            "too long",
            "too large",
            "pending review",
            "is invalid",
        ];
        matches!(self, Self::Refused { status: StatusCode::UNPROCESSABLE_ENTITY, message }
            if CAUSES.iter().any(|cause| message.contains(cause)))
    }

    /// GitHub gave up on a diff. It says so with 422, 500 or 503.
    pub fn is_diff_too_large(&self) -> bool {
        matches!(self, Self::Refused { message, .. } if message.contains("diff is taking too long"))
    }

    /// GitHub stumbled. The same request may work in a moment, and a write may still take effect.
    pub fn is_passing(&self) -> bool {
        match self {
            Self::Refused { status, message } => {
                status.is_server_error()
                    || *status == StatusCode::UNPROCESSABLE_ENTITY && message.contains("try again")
            }
            Self::Unexpected(_) | Self::Unreachable(_) => true,
            Self::RateLimited(_) => false,
        }
    }

    /// GitHub understood the request and did nothing. A 401 is left out: tokens and clocks recover.
    pub fn is_final(&self) -> bool {
        matches!(self, Self::Refused { status, .. } if !self.is_passing() && *status != StatusCode::UNAUTHORIZED)
    }

    /// `None` for a success.
    pub(super) fn of_answer(status: StatusCode, headers: &HeaderMap, body: &str) -> Option<Self> {
        let is_limited = match status {
            StatusCode::TOO_MANY_REQUESTS => true,
            StatusCode::FORBIDDEN => stated_pause(headers).is_some() || body.contains("rate limit"),
            StatusCode::UNPROCESSABLE_ENTITY => body.contains("submitted too quickly"),
            // GraphQL refuses with 200.
            _ => body.contains("RATE_LIMIT") && reports_limit(body),
        };
        if is_limited {
            let pause = stated_pause(headers).unwrap_or(DEFAULT_PAUSE);
            return Some(Self::RateLimited(pause.clamp(Duration::from_secs(1), MAX_PAUSE)));
        }
        // A proxy's error page can be long, and spans lines.
        let message = body.chars().filter(|c| !c.is_control()).take(500).collect();
        (!status.is_success()).then_some(Self::Refused { status, message })
    }

    /// Where GitHub names no time, it asks for a longer wait after each refusal in a row.
    pub(super) fn lengthened(pause: Duration, earlier_refusals: u32) -> Duration {
        if pause == DEFAULT_PAUSE { (pause * (1 << earlier_refusals.min(6))).min(MAX_PAUSE) } else { pause }
    }
}

pub(super) trait IfFound<T> {
    /// `None` for what is not there.
    fn if_found(self) -> Result<Option<T>, Error>;
}

impl<T> IfFound<T> for Result<T, Error> {
    fn if_found(self) -> Result<Option<T>, Error> {
        match self {
            Err(error) if error.is(StatusCode::NOT_FOUND) => Ok(None),
            other => other.map(Some),
        }
    }
}

fn reports_limit(body: &str) -> bool {
    let reply: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
    let mut errors = reply["errors"].as_array().into_iter().flatten();
    errors.any(|error| error["type"].as_str().is_some_and(|kind| kind.starts_with("RATE_LIMIT")))
}

fn stated_pause(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
    let until_reset = || {
        let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0))?;
        Some(reset.saturating_sub(Timestamp::now().as_second().unsigned_abs()))
    };
    number("retry-after").or_else(until_reset).map(Duration::from_secs)
}

impl From<octocrab::Error> for Error {
    fn from(error: octocrab::Error) -> Self {
        match error {
            octocrab::Error::GitHub { source, .. } => {
                Self::of_answer(source.status_code, &source.headers.unwrap_or_default(), &source.message)
                    .unwrap_or(Self::Unexpected(source.message))
            }
            octocrab::Error::Json { source, .. } => Self::Unexpected(source.to_string()),
            // The outer messages repeat each other.
            other => Self::Unreachable(anyhow::Error::new(other).root_cause().to_string()),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Unexpected(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pause(status: u16, headers: &[(&'static str, String)], body: &str) -> Option<u64> {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        match Error::of_answer(status.try_into().unwrap(), &headers.collect(), body)? {
            Error::RateLimited(pause) => Some(pause.as_secs()),
            _ => None,
        }
    }

    #[test]
    fn rate_limits_are_told_from_missing_permissions() {
        let reset = ("x-ratelimit-reset", (Timestamp::now().as_second() + 600).to_string());
        let left = |count: u32| ("x-ratelimit-remaining", count.to_string());

        assert_eq!(pause(403, &[("retry-after", "7".into())], ""), Some(7));
        assert!(matches!(pause(403, &[reset.clone(), left(0)], ""), Some(590..=600)));
        assert_eq!(pause(403, &[], "You have exceeded a secondary rate limit"), Some(60));
        assert_eq!(pause(422, &[], "was submitted too quickly"), Some(60));
        assert_eq!(pause(429, &[], ""), Some(60));
        assert_eq!(pause(403, &[reset, left(9)], "Resource not accessible by integration"), None);
        assert_eq!(pause(200, &[], r#"{"errors": [{"type": "RATE_LIMITED"}]}"#), Some(60));
        assert_eq!(pause(200, &[], r#"[{"body": "RATE_LIMITED"}]"#), None);
    }

    #[test]
    fn only_a_wait_that_github_did_not_name_grows() {
        let waits = [0, 1, 2, 40].map(|earlier| Error::lengthened(DEFAULT_PAUSE, earlier).as_secs());

        assert_eq!(waits, [60, 120, 240, 3600]);
        assert_eq!(Error::lengthened(Duration::from_secs(7), 3).as_secs(), 7);
    }
}
