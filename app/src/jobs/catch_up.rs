//! Makes up for webhooks that never arrived. GitHub does not send one again unless it is asked.

use std::collections::HashSet;

use anyhow::Context;
use jiff::{SignedDuration, Timestamp};

use super::installation::Services;
use crate::github::Delivery;
use crate::model::{InstallationId, Job, Task};
use crate::service::blocking;

/// The longest that any GitHub keeps deliveries.
const KEPT: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A delivery can be listed minutes after its time, and our clock is not GitHub's.
const OVERLAP: SignedDuration = SignedDuration::from_mins(10);

const NOTE: &str = "caught-up";

/// When the server was last known to run. It is lost together with the jobs that were stored after it.
const ALIVE: &str = "alive";
/// GitHub's clock is not ours.
const CLOCK_MARGIN: SignedDuration = SignedDuration::from_secs(60);

/// A mark that cannot be written now, as when no file can be opened, is written by the next call.
pub fn note_alive(services: &Services) -> anyhow::Result<()> {
    let data = &services.store.data;
    if !data.was_left_running()
        && let Err(error) = data.set_running(true)
    {
        tracing::warn!("{error:#}");
    }
    services.store.notes(None).set(ALIVE, &Timestamp::now())
}

/// A power cut can cost the store its latest jobs, although their webhooks were answered.
pub async fn after_unclean_stop(services: &Services) -> anyhow::Result<()> {
    let store = &services.store;
    if let Some(alive) = store.notes(None).get::<Timestamp>(ALIVE)?.filter(|_| store.data.was_left_running())
    {
        let task = Task::Resume { since: alive - CLOCK_MARGIN };
        for installation in store.data.installations()? {
            store.queue.ensure(Job { installation, task })?;
        }
    }
    note_alive(services)?;
    store.flush().await
}

/// The first round mines what was installed or pushed while the server was down. Every round
/// looks for missed uninstalls. `unlisted` are those that the last round missed on GitHub: one
/// listing can lag, so it takes two.
pub async fn installations(
    services: &Services,
    unlisted: &mut Option<HashSet<InstallationId>>,
) -> anyhow::Result<()> {
    let (queue, data) = (&services.store.queue, services.store.data.clone());
    let mut gone = HashSet::from_iter(data.installations()?);
    for listed in services.github.installations().await.context("listing the installations")? {
        gone.remove(&listed.id);
        if unlisted.is_none() && listed.suspended_at.is_none() {
            queue.ensure(Job { installation: listed.id, task: Task::Mine })?;
        }
    }
    for &installation in unlisted.iter().flat_map(|earlier| earlier.intersection(&gone)) {
        queue.ensure(Job { installation, task: Task::Uninstall })?;
    }
    *unlisted = Some(gone);
    blocking(move || data.purge_expired()).await
}

pub async fn deliveries(services: &Services) -> anyhow::Result<()> {
    let (notes, now) = (services.store.notes(None), Timestamp::now());
    let since = notes.get::<Timestamp>(NOTE)?.map_or(now - KEPT, |done| done - OVERLAP);
    let deliveries = services.github.deliveries(since).await.context("listing the deliveries")?;
    let mut failure = None;
    for delivery in missed(&deliveries) {
        match services.github.redeliver(delivery.id).await {
            Ok(()) => tracing::info!(delivery = delivery.guid, "asked for a missed delivery"),
            Err(error) if error.is_final() => {
                tracing::warn!(delivery = delivery.guid, "cannot be sent again: {error}")
            }
            Err(error) => failure = Some(error),
        }
    }
    // An attempt that fails is a new delivery, which the next round finds.
    failure.map_or_else(|| notes.set(NOTE, &now), |error| Err(error).context("asking for a missed delivery"))
}

/// One attempt at each event that never got through, oldest first.
fn missed(newest_first: &[Delivery]) -> Vec<&Delivery> {
    let arrived = newest_first.iter().filter(|delivery| delivery.has_arrived());
    let mut settled: HashSet<&str> = arrived.map(|delivery| delivery.guid.as_str()).collect();
    let first_seen = newest_first.iter().rev().filter(|delivery| settled.insert(&delivery.guid));
    // A body that was malformed or too large would be no better the second time.
    first_seen.filter(|delivery| !matches!(delivery.status_code, 400 | 413)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_is_missed_if_no_attempt_got_through() {
        let log = [(5, "c", 0), (4, "b", 202), (3, "c", 502), (2, "b", 0), (1, "a", 400)];
        let log = log.map(|(id, guid, status_code)| Delivery {
            id,
            guid: guid.into(),
            delivered_at: Timestamp::now(),
            status_code,
        });

        assert_eq!(Vec::from_iter(missed(&log).iter().map(|delivery| delivery.id)), [3]);
    }
}
