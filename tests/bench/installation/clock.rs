//! When things happened, by the server's log and the fake's requests. Both read this machine's clock.

use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use crate::harness::world::{PullRequest, World};

pub fn seconds(time: &Range<Timestamp>) -> f64 {
    time.start.duration_until(time.end).as_secs_f64()
}

/// By nearest rank. None if there are no values.
pub fn percentile(values: &[f64], percent: usize) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get((sorted.len() * percent).div_ceil(100).checked_sub(1)?).copied()
}

/// When each request was under way that began from `since` on, and whose path and method are admitted.
pub fn requests(world: &World, since: Timestamp, admits: impl Fn(&str) -> bool) -> Vec<Range<Timestamp>> {
    let state = world.github.state();
    let wanted = state.answered.iter().filter(|(path, time)| time.start >= since && admits(path));
    wanted.map(|(_, time)| time.clone()).collect()
}

/// Waits for the first verdict on a pull request, and gives its time and its words.
pub fn verdict(world: &World, pull: &PullRequest) -> (Timestamp, String) {
    let job = format!("repository={} pull={}\"", pull.repo.id, pull.number);
    let find = || {
        let log = world.server.log();
        log.lines().filter(|line| line.contains(&job)).find_map(|line| {
            let entry: Value = serde_json::from_str(line).ok()?;
            let message = entry["message"].as_str()?;
            let is_verdict = message.starts_with("reviewed") || message.starts_with("not reviewed");
            Some((entry["timestamp"].as_str()?.parse().ok()?, message.to_owned())).filter(|_| is_verdict)
        })
    };
    world.server.wait_until("the pull request is reviewed", || {
        let failures = world.server.metric("precfix_failed_attempts_total");
        assert_eq!(failures, 0, "a job failed, so the times would mean nothing");
        find().is_some()
    });
    find().expect("the log only grows")
}

/// Waits until no job of this kind is left, and gives that moment.
pub fn end_of(world: &World, kind: &str) -> Timestamp {
    let began = std::time::Instant::now();
    while !world.server.is_done_with(kind) {
        let failures = world.server.metric("precfix_failed_attempts_total");
        assert_eq!(failures, 0, "a job failed, so the times would mean nothing");
        // Often enough for a short job, and too seldom to slow a long one.
        std::thread::sleep(Duration::from_millis(10).max(began.elapsed() / 300));
    }
    Timestamp::now()
}
