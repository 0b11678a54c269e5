//! The jobs that are not done yet.
//!
//! A job is its own key, so ten pushes queue one mining. Asking for a job while it runs gives its
//! entry a new ticket, which the running job then fails to settle, and so it runs again.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::db::{Db, Table};
use crate::model::Job;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub job: Job,
    pub failures: u32,
    /// None while it waits for mining.
    pub due: Option<Timestamp>,
    /// GitHub's id of the webhook that asked for it, for the log.
    pub delivery: Option<String>,
    /// Rises with every request.
    ticket: u64,
}

#[derive(Clone)]
pub struct Queue {
    jobs: Table,
    /// How often each job was started and did not end. For a job that is not running, that is how
    /// often the process died under it.
    starts: Table,
    next_ticket: Arc<AtomicU64>,
}

fn key(job: Job) -> String {
    serde_json::to_string(&job).expect("a job is plain data")
}

impl Queue {
    pub(super) fn open(db: &Db) -> anyhow::Result<Self> {
        let queue = Self { jobs: db.table("jobs"), starts: db.table("starts"), next_ticket: Arc::default() };
        let last = queue.entries()?.last().map_or(0, |entry| entry.ticket);
        queue.next_ticket.store(last + 1, Ordering::SeqCst);
        queue.unfinished_starts().map(|_| queue)
    }

    /// Ensures that a run starts after this call, once `delay` has passed. Asking again meanwhile
    /// does not put that run off.
    pub fn push(&self, job: Job, delay: Duration, delivery: Option<&str>) -> anyhow::Result<()> {
        let now = Timestamp::now();
        let queued: Option<Entry> = self.jobs.get(&key(job))?;
        let planned = queued.and_then(|entry| entry.due).filter(|due| *due > now);
        let due = planned.into_iter().chain([now + delay]).min();
        let entry = Entry { due, delivery: delivery.map(str::to_owned), ..self.entry_for(job) };
        self.jobs.set(&key(job), &entry)
    }

    /// Whether the job is queued, or `limit` others are not.
    pub fn has_room_for(&self, job: Job, limit: usize) -> anyhow::Result<bool> {
        self.jobs
            .with(|jobs| Ok(jobs.contains_key(key(job))? || jobs.iter().keys().take(limit).count() < limit))
    }

    /// Queues the job unless it is queued, running or backing off.
    pub fn ensure(&self, job: Job) -> anyhow::Result<()> {
        self.swap(job, None, Some(&self.entry_for(job)))
    }

    /// Oldest request first.
    pub fn entries(&self) -> anyhow::Result<Vec<Entry>> {
        let mut entries = Vec::from_iter(self.jobs.under::<Entry>("")?.into_iter().map(|(_, entry)| entry));
        entries.sort_by_key(|entry| entry.ticket);
        Ok(entries)
    }

    /// Removes the entry, unless its job was pushed again since.
    pub fn remove(&self, entry: &Entry) -> anyhow::Result<()> {
        self.swap(entry.job, Some(entry), None)
    }

    /// Changes the entry, unless its job was pushed again since.
    pub fn reschedule(&self, entry: &Entry, due: Option<Timestamp>, failures: u32) -> anyhow::Result<()> {
        self.swap(entry.job, Some(entry), Some(&Entry { due, failures, ..entry.clone() }))
    }

    pub fn unfinished_starts(&self) -> anyhow::Result<Vec<(Job, u32)>> {
        self.starts
            .under("")?
            .into_iter()
            .map(|(job, count)| Ok((serde_json::from_str(&job)?, count)))
            .collect()
    }

    pub fn set_unfinished_starts(&self, job: Job, count: u32) -> anyhow::Result<()> {
        if count == 0 { self.starts.remove(&key(job)) } else { self.starts.set(&key(job), &count) }
    }

    fn entry_for(&self, job: Job) -> Entry {
        let ticket = self.next_ticket.fetch_add(1, Ordering::SeqCst);
        Entry { job, failures: 0, due: Some(Timestamp::now()), delivery: None, ticket }
    }

    fn swap(&self, job: Job, old: Option<&Entry>, new: Option<&Entry>) -> anyhow::Result<()> {
        let encode = |entry: Option<&Entry>| entry.map(serde_json::to_vec).transpose();
        let _lost_to_a_newer_request =
            self.jobs.with(|jobs| Ok(jobs.compare_and_swap(key(job), encode(old)?, encode(new)?)?))?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{InstallationId, Task};

    const MINE: Job = Job { installation: InstallationId(1), task: Task::Mine };

    fn queue() -> Queue {
        Queue::open(&Db::temporary()).unwrap()
    }

    fn only(queue: &Queue) -> Entry {
        let [entry] = queue.entries().unwrap().try_into().unwrap();
        entry
    }

    #[test]
    fn requests_during_a_run_cause_one_more_run() {
        let queue = queue();
        queue.push(MINE, Duration::ZERO, None).unwrap();
        let running = only(&queue);

        queue.push(MINE, Duration::ZERO, None).unwrap();
        queue.push(MINE, Duration::ZERO, None).unwrap();
        queue.remove(&running).unwrap();

        queue.remove(&only(&queue)).unwrap();
        assert!(queue.entries().unwrap().is_empty());
    }

    #[test]
    fn a_stream_of_delayed_requests_does_not_put_the_run_off() {
        let queue = queue();
        queue.push(MINE, Duration::from_secs(60), None).unwrap();
        let first = only(&queue).due;

        queue.push(MINE, Duration::from_secs(60), None).unwrap();

        assert!(only(&queue).due == first && first > Some(Timestamp::now()));
    }

    #[test]
    fn a_full_queue_has_room_only_for_what_it_holds() {
        let (queue, poll) = (queue(), Job { task: Task::Poll, ..MINE });
        queue.ensure(MINE).unwrap();

        let room = |job, limit| queue.has_room_for(job, limit).unwrap();
        assert_eq!([room(MINE, 1), room(poll, 1), room(poll, 2)], [true, false, true]);
    }

    #[test]
    fn ensuring_a_job_keeps_its_backoff() {
        let queue = queue();
        queue.ensure(MINE).unwrap();
        queue.reschedule(&only(&queue), Some(Timestamp::MAX), 3).unwrap();

        queue.ensure(MINE).unwrap();

        let entry = only(&queue);
        assert_eq!((entry.due, entry.failures), (Some(Timestamp::MAX), 3));
    }
}
