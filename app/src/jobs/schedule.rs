//! Which jobs may run side by side, and when a failed one runs again, as pure functions.

use std::time::Duration;

use super::once::Unsettled;
use crate::github;
use crate::model::{Job, Task};

/// The pauses double from two seconds, so the last attempt comes over four hours after the first.
const MAX_ATTEMPTS: u32 = 14;

/// GitHub refuses for a moment what it has only just announced, and for good what it goes on refusing.
const MAX_REFUSED_ATTEMPTS: u32 = 4;

/// How many jobs of a kind one installation may run at once, and how many all of them. No kind and
/// no installation can take every place.
fn places(task: Task) -> (usize, usize) {
    match task {
        Task::Review(_) => (4, 16),
        Task::Command { .. } | Task::Recover(_) | Task::Resume { .. } => (2, 8),
        Task::Mine | Task::BackTest | Task::Poll | Task::Withdraw(_) | Task::Uninstall => (1, 8),
    }
}

pub fn may_start(job: Job, running: &[Job]) -> bool {
    let is_own = |other: &&Job| other.installation == job.installation;
    let conflicts = |other: &Job| {
        [job.task, other.task].contains(&Task::Uninstall)
            || other.task == job.task
            // They share the cache, and mining deletes mirrors.
            || other.task.is_long() && job.task.is_long()
            || job.task.pull().is_some_and(|pull| other.task.pull() == Some(pull))
    };
    let alike = || running.iter().filter(|other| other.task.kind() == job.task.kind());
    let (own, all) = places(job.task);
    !running.iter().filter(is_own).any(conflicts)
        && alike().filter(is_own).count() < own
        && alike().count() < all
}

/// The pause before another attempt and the new count of failures, or None to park the job.
pub fn next_attempt(earlier_failures: u32, error: &anyhow::Error) -> Option<(Duration, u32)> {
    if let Some(Unsettled { pause }) = error.downcast_ref() {
        return Some((*pause, earlier_failures));
    }
    let allowed = match error.downcast_ref::<github::Error>() {
        // Not the job's fault, so it costs no attempt.
        Some(github::Error::RateLimited(pause)) => return Some((*pause, earlier_failures)),
        Some(refusal) if refusal.is_final() => MAX_REFUSED_ATTEMPTS,
        _ => MAX_ATTEMPTS,
    };
    let failures = earlier_failures + 1;
    (failures < allowed).then(|| (Duration::from_secs(1 << failures), failures))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{InstallationId, PullId, RepositoryId};

    fn job(installation: u64, task: Task) -> Job {
        Job { installation: InstallationId(installation), task }
    }

    fn pull(number: u64) -> PullId {
        PullId { repository: RepositoryId(1), number }
    }

    #[test]
    fn a_busy_installation_leaves_room_for_others_and_mining_for_reviews() {
        let mut running = Vec::from_iter((1..=4).map(|number| job(1, Task::Review(pull(number)))));
        running.push(job(2, Task::Mine));

        assert!(!may_start(job(1, Task::Review(pull(5))), &running));
        assert!(
            may_start(job(2, Task::Review(pull(1))), &running) && may_start(job(1, Task::Mine), &running)
        );
    }

    #[test]
    fn one_pull_request_has_one_writer() {
        let command = |number| job(1, Task::Command { pull: pull(number), comment: 9, is_inline: false });
        let running = [job(1, Task::Review(pull(1)))];

        assert!(!may_start(command(1), &running) && may_start(command(2), &running));
        assert!(!may_start(job(1, Task::Uninstall), &running));
    }

    #[test]
    fn pauses_double_until_the_job_is_parked() {
        let error = anyhow::anyhow!("no");

        assert_eq!(next_attempt(0, &error), Some((Duration::from_secs(2), 1)));
        assert_eq!(next_attempt(3, &error), Some((Duration::from_secs(16), 4)));
        assert_eq!(next_attempt(MAX_ATTEMPTS - 1, &error), None);
    }

    #[test]
    fn a_rate_limit_sets_the_pause_and_costs_no_attempt() {
        let pause = Duration::from_secs(900);
        let error = anyhow::Error::new(github::Error::RateLimited(pause)).context("posting");

        assert_eq!(next_attempt(MAX_ATTEMPTS - 1, &error), Some((pause, MAX_ATTEMPTS - 1)));
    }
}
