//! Decides when each queued job runs, and what becomes of it afterwards.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;
use tracing::Instrument;

use super::{Context, Job, Outcome, Task};
use crate::github::{self, GitHub, InstallationId};
use crate::store::{Entry, Store};

/// Bounds memory and open connections.
const MAX_RUNNING: usize = 8;
/// The pauses double from two seconds, so the last attempt comes over four hours after the first.
const MAX_ATTEMPTS: u32 = 14;
/// How often to look for jobs whose pause has ended.
const TICK: Duration = Duration::from_millis(500);

pub struct Worker {
    context: Arc<Context>,
    submitted: Notify,
    poll_rounds: AtomicU64,
    abandoned: AtomicU64,
}

/// Counts for monitoring; the totals are since the server started.
pub struct Load {
    pub queued: Vec<Task>,
    pub poll_rounds: u64,
    pub abandoned: u64,
}

impl Worker {
    pub fn new(store: Store, github: GitHub) -> Self {
        Self {
            context: Arc::new(Context::new(store, github)),
            submitted: Notify::new(),
            poll_rounds: AtomicU64::new(0),
            abandoned: AtomicU64::new(0),
        }
    }

    /// Returns once the job is on disk.
    pub async fn submit(&self, job: Job) -> anyhow::Result<()> {
        self.context.store.queue()?.push(job)?;
        self.context.store.flush().await?;
        self.submitted.notify_one();
        Ok(())
    }

    pub fn load(&self) -> anyhow::Result<Load> {
        Ok(Load {
            // Read before the queue, so that a counted round's jobs are in `queued` or done.
            poll_rounds: self.poll_rounds.load(Ordering::SeqCst),
            abandoned: self.abandoned.load(Ordering::SeqCst),
            queued: self.context.store.queue()?.entries()?.iter().map(|entry| entry.job.task).collect(),
        })
    }

    /// Returns only if the store fails.
    pub async fn run(&self, poll_interval: Duration) -> anyhow::Result<()> {
        let mut tasks = JoinSet::new();
        let mut running: HashMap<tokio::task::Id, Entry> = HashMap::new();
        let mut polls = tokio::time::interval(poll_interval);
        polls.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let now = Timestamp::now();
            for entry in self.context.store.queue()?.entries()? {
                let job = entry.job;
                if entry.due.is_some_and(|due| due <= now)
                    && running.len() < MAX_RUNNING
                    && !running.values().any(|other| other.job.conflicts_with(job))
                {
                    let context = Arc::clone(&self.context);
                    let span = tracing::info_span!("job", message = %job);
                    let task = tasks.spawn(async move { job.run(&context).await }.instrument(span));
                    running.insert(task.id(), entry);
                }
            }
            tokio::select! {
                Some(ended) = tasks.join_next_with_id() => {
                    // A panic is one job's failure, not the server's.
                    let (id, result) = ended.unwrap_or_else(|panic| (panic.id(), Err(panic.into())));
                    self.settle(&running.remove(&id).expect("every task has an entry"), result)?;
                    self.context.store.flush().await?;
                }
                _ = polls.tick() => self.start_poll_round()?,
                () = self.submitted.notified() => {}
                () = tokio::time::sleep(TICK) => {}
            }
        }
    }

    fn start_poll_round(&self) -> anyhow::Result<()> {
        let queue = self.context.store.queue()?;
        for installation in self.context.store.installations()? {
            queue.ensure(Job { installation, task: Task::Poll })?;
        }
        self.poll_rounds.fetch_add(1, Ordering::SeqCst);
        Ok(())
    }

    fn settle(&self, entry: &Entry, result: anyhow::Result<Outcome>) -> anyhow::Result<()> {
        let queue = self.context.store.queue()?;
        let Job { installation, task } = entry.job;
        if task == Task::Mine {
            // A mining that failed for one repository has still published the rest.
            self.wake_waiting(installation)?;
        }
        match result {
            Ok(Outcome::Done) => queue.remove(entry),
            Ok(Outcome::NeedsMining) => {
                queue.ensure(Job { installation, task: Task::Mine })?;
                queue.reschedule(entry, None, entry.failures)
            }
            Err(error) => match next_attempt(entry.failures, &error) {
                Some((pause, failures)) => {
                    tracing::warn!("{} failed, next attempt in {} s: {error:#}", entry.job, pause.as_secs());
                    queue.reschedule(entry, Some(Timestamp::now() + pause), failures)
                }
                None => {
                    tracing::error!("{} is abandoned after {MAX_ATTEMPTS} attempts: {error:#}", entry.job);
                    self.abandoned.fetch_add(1, Ordering::SeqCst);
                    queue.remove(entry)
                }
            },
        }
    }

    fn wake_waiting(&self, installation: InstallationId) -> anyhow::Result<()> {
        let queue = self.context.store.queue()?;
        for entry in queue.entries()? {
            if entry.job.installation == installation && entry.due.is_none() {
                queue.reschedule(&entry, Some(Timestamp::now()), entry.failures)?;
            }
        }
        Ok(())
    }
}

/// The pause before another attempt and the new count of failures, or None to give up.
fn next_attempt(earlier_failures: u32, error: &anyhow::Error) -> Option<(Duration, u32)> {
    if let Some(github::Error::RateLimited(pause)) = error.downcast_ref() {
        // Not the job's fault, so it costs no attempt.
        return Some((*pause, earlier_failures));
    }
    let failures = earlier_failures + 1;
    (failures < MAX_ATTEMPTS).then(|| (Duration::from_secs(1 << failures), failures))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_until_the_job_is_abandoned() {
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
