//! The worker's loop: it accepts jobs, queues the polls, and lets running jobs end at shutdown.

mod attempts;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Notify, Semaphore};
use tokio::time::MissedTickBehavior;

use super::installation::Services;
use super::metrics::Counters;
use super::mine::Memories;
use super::{Installation, catch_up, crashes};
use crate::config::policy::DEFAULTS_REPOSITORY;
use crate::github::GitHub;
use crate::model::{InstallationId, Job, RepositoryId, Task};
use crate::store::{Parked, Store};
use attempts::Running;

/// How often to look for jobs whose pause has ended.
const TICK: Duration = Duration::from_millis(250);

/// Each takes every core and about a gigabyte. With two, one long mining holds up nobody.
const MININGS: usize = 2;

/// Below the 30 seconds after which Kubernetes kills.
const DRAIN: Duration = Duration::from_secs(20);

/// A push is mined after this fraction of the poll interval, with all that follow it meanwhile.
const DEBOUNCES_PER_POLL: u32 = 5;
const POLLS_PER_CATCH_UP: u32 = 6;

/// What a webhook calls for.
pub struct JobRequest {
    pub job: Job,
    /// The id and name of the repository whose default branch has moved.
    pub pushed: Option<(RepositoryId, String)>,
}

pub struct Worker {
    services: Arc<Services>,
    installations: Mutex<HashMap<InstallationId, Arc<Installation>>>,
    submitted: Notify,
}

impl Worker {
    pub fn new(store: Store, github: GitHub, poll_interval: Duration, dashboard: Option<String>) -> Self {
        let (counters, minings) = (Counters::default(), Semaphore::new(MININGS));
        let services = Arc::new(Services {
            store,
            github,
            counters,
            poll_interval,
            dashboard,
            minings,
            mining_memories: Memories::default(),
        });
        Self { services, installations: Mutex::default(), submitted: Notify::new() }
    }

    pub fn counters(&self) -> &Counters {
        &self.services.counters
    }

    pub fn store(&self) -> &Store {
        &self.services.store
    }

    pub fn installation(&self, id: InstallationId) -> Arc<Installation> {
        let mut all = self.installations.lock().expect("no panic while it is held");
        Arc::clone(
            all.entry(id).or_insert_with(|| Arc::new(Installation::new(id, Arc::clone(&self.services)))),
        )
    }

    /// Returns once the job is on disk.
    pub async fn submit(
        &self,
        JobRequest { job, pushed }: &JobRequest,
        delivery: &str,
    ) -> anyhow::Result<()> {
        let installation = self.installation(job.installation);
        installation.is_dormant.store(false, Ordering::Relaxed);
        let mut delay = Duration::ZERO;
        if let Some((id, _)) = pushed {
            installation.memory().fetched.remove(id);
        }
        match pushed {
            Some((_, name)) if name != DEFAULTS_REPOSITORY => {
                delay = self.services.poll_interval / DEBOUNCES_PER_POLL;
            }
            _ if job.task.pull().is_none() => installation.memory().inventory = None,
            _ => {}
        }
        if let Task::Withdraw(_) = job.task {
            // A repository that was made public teaches the public too.
            installation.request(Task::Mine)?;
        }
        self.pardon(*job)?;
        self.store().queue.push(*job, delay, Some(delivery))?;
        self.store().flush().await?;
        self.submitted.notify_one();
        Ok(())
    }

    /// Gives a job that was parked for killing the process one more try. Only a webhook or a person
    /// does that: were the server's own requests to, it would die again at every start.
    fn pardon(&self, job: Job) -> anyhow::Result<()> {
        let (queue, lives) = (&self.store().queue, crashes::lives(job.task));
        let is_spent = queue.unfinished_starts()?.contains(&(job, lives));
        if is_spent { queue.set_unfinished_starts(job, lives - 1) } else { Ok(()) }
    }

    /// To be called before [`Self::run`], and before connections can use up the open files.
    pub async fn prepare(&self) -> anyhow::Result<()> {
        catch_up::after_unclean_stop(&self.services).await
    }

    /// Works until `stop`, and then lets the running jobs end. It fails only if the store does.
    pub async fn run(&self, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
        let mut running = Running::default();
        tokio::select! {
            failed = self.work(&mut running) => return failed,
            () = self.catch_up() => {}
            () = stop => {}
        }
        let drain = async {
            while running.entries.values().any(|(entry, _)| !entry.job.task.is_long())
                && let Some(ended) = running.tasks.join_next_with_id().await
            {
                self.settle(&mut running, ended)?;
            }
            anyhow::Ok(())
        };
        if let Ok(drained) = tokio::time::timeout(DRAIN, drain).await {
            drained?;
        }
        for (entry, deaths) in running.entries.values() {
            self.store().queue.set_unfinished_starts(entry.job, *deaths)?;
        }
        self.store().flush().await?;
        self.store().data.set_running(false)
    }

    async fn work(&self, running: &mut Running) -> anyhow::Result<()> {
        let mut polls = tokio::time::interval(self.services.poll_interval);
        let mut ticks = tokio::time::interval(TICK);
        polls.set_missed_tick_behavior(MissedTickBehavior::Delay);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            self.start_due(running)?;
            tokio::select! {
                Some(ended) = running.tasks.join_next_with_id() => {
                    self.settle(running, ended)?;
                    self.store().flush().await?;
                }
                _ = polls.tick() => self.start_poll_round()?,
                _ = ticks.tick() => self.take_released().await?,
                () = self.submitted.notified() => {}
            }
        }
    }

    async fn catch_up(&self) {
        let (mut unlisted, mut failures) = (None::<HashSet<InstallationId>>, 0);
        loop {
            let listed = catch_up::installations(&self.services, &mut unlisted).await;
            let usual = self.services.poll_interval * POLLS_PER_CATCH_UP;
            let pause = match listed.and(catch_up::deliveries(&self.services).await) {
                Ok(()) => {
                    failures = 0;
                    usual
                }
                Err(error) => {
                    tracing::warn!("cannot catch up with GitHub yet: {error:#}");
                    failures += 1;
                    usual.min(Duration::from_secs(5 << failures.min(10)))
                }
            };
            tokio::time::sleep(pause).await;
        }
    }

    fn start_poll_round(&self) -> anyhow::Result<()> {
        catch_up::note_alive(&self.services)?;
        for installation in or_none(self.store().data.installations()) {
            if !self.installation(installation).is_dormant.load(Ordering::Relaxed) {
                self.store().queue.ensure(Job { installation, task: Task::Poll })?;
            }
        }
        self.counters().poll_rounds.inc();
        Ok(())
    }

    async fn take_released(&self) -> anyhow::Result<()> {
        for Parked { job, .. } in or_none(self.store().data.released()) {
            self.pardon(job)?;
            self.store().queue.push(job, Duration::ZERO, None)?;
            self.store().flush().await?;
            self.store().data.unpark(job)?;
        }
        Ok(())
    }
}

/// A folder that cannot be listed now, as when no file can be opened, is listed again in the next round.
fn or_none<T>(listed: anyhow::Result<Vec<T>>) -> Vec<T> {
    listed.inspect_err(|error| tracing::warn!("{error:#}")).unwrap_or_default()
}
