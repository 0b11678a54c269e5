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

    pub(super) fn from_answer(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        let limited = match status {
            StatusCode::TOO_MANY_REQUESTS => true,
            StatusCode::FORBIDDEN => stated_pause(headers).is_some() || body.contains("rate limit"),
            _ => false,
        };
        if limited {
            return Self::rate_limited(headers);
        }
        // A proxy's error page can be long, and spans lines.
        let message = body.chars().filter(|c| !c.is_control()).take(500).collect();
        Self::Refused { status, message }
    }

    pub(super) fn rate_limited(headers: &HeaderMap) -> Self {
        let pause = stated_pause(headers).unwrap_or(DEFAULT_PAUSE);
        Self::RateLimited(pause.clamp(Duration::from_secs(1), MAX_PAUSE))
    }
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
                Self::from_answer(source.status_code, &source.headers.unwrap_or_default(), &source.message)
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
        match Error::from_answer(status.try_into().unwrap(), &headers.collect(), body) {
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
        assert_eq!(pause(429, &[], ""), Some(60));
        assert_eq!(pause(403, &[reset, left(9)], "Resource not accessible by integration"), None);
    }
}
