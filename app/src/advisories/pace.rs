//! Keeps requests to NVD within what it allows without a key.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use url::Url;

const NVD: &str = "services.nvd.nist.gov";
const REQUESTS: usize = 5;
/// NVD counts over a rolling 30 seconds, and by the time of arrival, so a margin is added.
const WINDOW: Duration = Duration::from_secs(32);

/// When the latest requests were due, oldest first.
#[derive(Default)]
pub(super) struct Pace(VecDeque<Instant>);

impl Pace {
    /// Counts a request, and returns how long it must wait.
    pub fn book(&mut self, url: &Url, now: Instant) -> Duration {
        if url.domain() != Some(NVD) {
            return Duration::ZERO;
        }
        let oldest = if self.0.len() == REQUESTS { self.0.pop_front() } else { None };
        let due = oldest.map_or(now, |oldest| now.max(oldest + WINDOW));
        self.0.push_back(due);
        due - now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds that each request waits, if they are made at these seconds.
    fn waits(host: &str, times: &[u64]) -> Vec<u64> {
        let (mut pace, start) = (Pace::default(), Instant::now());
        let url = Url::parse(&format!("https://{host}/page")).unwrap();
        times.iter().map(|time| pace.book(&url, start + Duration::from_secs(*time)).as_secs()).collect()
    }

    #[test]
    fn nvd_is_asked_at_most_five_times_in_any_thirty_seconds() {
        assert_eq!(waits(NVD, &[0; 11]), [0, 0, 0, 0, 0, 32, 32, 32, 32, 32, 64]);
        assert_eq!(waits(NVD, &[0, 20, 20, 20, 20, 21, 33]), [0, 0, 0, 0, 0, 11, 19]);
    }

    #[test]
    fn a_slow_caller_and_other_hosts_never_wait() {
        assert_eq!(waits(NVD, &[0, 7, 14, 21, 28, 35, 42]), [0; 7]);
        assert_eq!(waits("api.github.com", &[0; 7]), [0; 7]);
    }
}
