//! Starts each job that is due, and decides afterwards whether it is done, retried or parked.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use jiff::Timestamp;
use tokio::task::{self, JoinError, JoinSet};
use tracing::Instrument;

use super::{Worker, or_none};
use crate::github;
use crate::jobs::{Ending, Installation, crashes, schedule};
use crate::model::{InstallationId, Job, Task};
use crate::store::{Entry, Parked, Store};

#[derive(Default)]
pub(super) struct Running {
    pub tasks: JoinSet<anyhow::Result<Ending>>,
    /// Each with how often the process had died under it.
    pub entries: HashMap<task::Id, (Entry, u32)>,
}

impl Worker {
    pub(super) fn start_due(&self, running: &mut Running) -> anyhow::Result<()> {
        let (queue, now) = (&self.store().queue, Timestamp::now());
        let mut jobs = Vec::from_iter(running.entries.values().map(|(entry, _)| entry.job));
        let mut due = queue.entries()?;
        due.retain(|entry| entry.due.is_some_and(|due| due <= now) && !jobs.contains(&entry.job));
        let starts = queue.unfinished_starts()?;
        let deaths_of =
            |job: Job| starts.iter().find(|(other, _)| *other == job).map_or(0, |(_, count)| *count);
        let suspects = due.iter().map(|entry| (entry.job, deaths_of(entry.job)));
        let suspect = crashes::next_suspect(suspects.filter(|(_, deaths)| *deaths > 0))
            .filter(|_| running.entries.values().all(|(_, deaths)| *deaths == 0));
        for entry in due {
            let (job, deaths) = (entry.job, deaths_of(entry.job));
            if deaths >= crashes::lives(job.task) {
                self.park(&entry, &format!("the server died {deaths} times while this job was running"))?;
            } else if (deaths == 0 || suspect == Some(job)) && schedule::may_start(job, &jobs) {
                queue.set_unfinished_starts(job, deaths + 1)?;
                let span = tracing::info_span!("job", message = %job, delivery = entry.delivery);
                let attempt = attempt(job.task, self.installation(job.installation));
                jobs.push(job);
                running.entries.insert(running.tasks.spawn(attempt.instrument(span)).id(), (entry, deaths));
            }
        }
        Ok(())
    }

    fn park(&self, entry: &Entry, error: &str) -> anyhow::Result<()> {
        let (Store { queue, data, .. }, job) = (self.store(), entry.job);
        tracing::error!(
            delivery = entry.delivery,
            "{job} is parked; `precfix jobs --retry` runs it again: {error}"
        );
        data.park(&Parked { job, at: Timestamp::now(), error: error.to_owned() })?;
        queue.remove(entry)
    }

    pub(super) fn settle(
        &self,
        running: &mut Running,
        ended: Result<(task::Id, anyhow::Result<Ending>), JoinError>,
    ) -> anyhow::Result<()> {
        // A panic is one job's failure, not the server's.
        let (id, result) = ended.unwrap_or_else(|panic| (panic.id(), Err(panic.into())));
        let (entry, _) = &running.entries.remove(&id).expect("every task has an entry");
        let (Store { queue, data, .. }, job, delivery) = (self.store(), entry.job, &entry.delivery);
        queue.set_unfinished_starts(job, 0)?;
        if job.task == Task::Mine {
            // A mining that failed for one repository has still published the rest.
            self.wake_waiting(job.installation)?;
        }
        let error = match result {
            Ok(Ending::Done) => return data.unpark(job).and_then(|()| queue.remove(entry)),
            Ok(Ending::NeedsMining) => {
                let mine = Job { task: Task::Mine, ..job };
                if or_none(data.parked()).iter().all(|parked| parked.job != mine) {
                    queue.ensure(mine)?;
                }
                return queue.reschedule(entry, None, entry.failures);
            }
            Err(error) => error,
        };
        self.counters().failed_attempts.inc();
        if let Some((pause, failures)) = schedule::next_attempt(entry.failures, &error) {
            tracing::warn!(delivery, "{job} failed, next attempt in {} s: {error:#}", pause.as_secs());
            return queue.reschedule(entry, Some(Timestamp::now() + pause), failures);
        }
        self.park(entry, &format!("{error:#}"))
    }

    fn wake_waiting(&self, installation: InstallationId) -> anyhow::Result<()> {
        let queue = &self.store().queue;
        for entry in queue.entries()? {
            if entry.job.installation == installation && entry.due.is_none() {
                queue.reschedule(&entry, Some(Timestamp::now()), entry.failures)?;
            }
        }
        Ok(())
    }
}

/// Runs a task once. It is over if its installation turns out to be suspended or gone.
async fn attempt(task: Task, installation: Arc<Installation>) -> anyhow::Result<Ending> {
    // Its start must be on the disk before it can kill the process.
    installation.services.store.flush().await?;
    let error = match task.run(&installation).await {
        Err(error) => error,
        ended => return ended,
    };
    // The cause may be a repository's old name, or a token from before new permissions were granted.
    installation.memory().inventory = None;
    let github = &installation.services.github;
    let is_refusal = matches!(error.downcast_ref(), Some(github::Error::Refused { status, .. }) if status.is_client_error());
    if is_refusal {
        github.forget_token(installation.id);
    }
    if is_refusal && github.is_shut_out(installation.id).await {
        tracing::warn!("GitHub refuses this installation, which is suspended or was removed: {error:#}");
        installation.is_dormant.store(true, Ordering::Relaxed);
        return Ok(Ending::Done);
    }
    Err(error)
}
