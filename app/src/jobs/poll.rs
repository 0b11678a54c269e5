//! Reads the votes on recent comments, and moves templates to the states that responses call for.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context as _;
use jiff::{SignedDuration, Timestamp};
use miner::feedback::{Stance, Vote};

use super::inventory::Inventory;
use super::review::duplicates;
use super::{Installation, advisories, imports, languages};
use crate::github::{Client, Error, NODES_PER_QUERY, Thumbs};
use crate::model::{CommentRecord, CommentState, Job, Task};
use crate::service::{blocking, verdicts};

/// People vote after a merge too, but not for long.
const AFTER_CLOSING: SignedDuration = SignedDuration::from_hours(14 * 24);
pub const AFTER_POSTING: SignedDuration = SignedDuration::from_hours(90 * 24);

/// A comment is read again after this fraction of its age: every five minutes on its first day,
/// and every 35 when it is a week old.
const AGE_PER_PAUSE: u32 = 288;

/// At two or three points a query and twelve rounds an hour, under a tenth of the smallest hourly limit.
const QUERIES_PER_ROUND: usize = 12;

pub async fn run(installation: &Arc<Installation>) -> anyhow::Result<()> {
    if advisories::are_due(installation)
        || languages::are_due(installation)
        || imports::have_changed(installation)
    {
        // A mining that keeps failing is not hurried: it waits for its next attempt.
        installation.services.store.queue.ensure(Job { installation: installation.id, task: Task::Mine })?;
    }
    let read = read_votes(installation).await.and(duplicates::watch(installation).await);
    // The votes that were read before a failure count too.
    let mut records = installation.comment_records.all()?;
    if records.iter().any(|record| record.is_journaled) {
        let (inventory, installation) = (installation.inventory().await?, Arc::clone(installation));
        note_families(&installation, &inventory, &mut records).await?;
        blocking(move || {
            let mut known = HashMap::new();
            let thresholds = |scope: Option<_>| {
                *known.entry(scope).or_insert_with(|| {
                    let own = scope.map(|id| installation.own_settings(id)).transpose();
                    let own = own.inspect_err(|error| tracing::warn!("{error:#}")).ok()?;
                    Some(inventory.policy(own.unwrap_or_default().0).thresholds())
                })
            };
            installation.folder.decide(|decisions| verdicts::reconsider(decisions, &records, thresholds))
        })
        .await?;
    }
    read
}

/// Gives a record its family, if it was made by an earlier release or before mining had ended.
async fn note_families(
    installation: &Installation,
    inventory: &Inventory,
    records: &mut [CommentRecord],
) -> anyhow::Result<()> {
    let lacks_family = |record: &CommentRecord| record.is_journaled && record.family.is_none();
    let ids = BTreeSet::from_iter(
        records.iter().filter(|each| lacks_family(each)).map(|each| each.pull.repository),
    );
    for repository in ids.into_iter().filter_map(|id| inventory.get(id)) {
        let Some(learned) = installation.learned_for(inventory, repository).await? else { continue };
        for record in
            records.iter_mut().filter(|each| lacks_family(each) && each.pull.repository == repository.id)
        {
            let template = learned.templates().successor(&record.template);
            record.family = template.map(|template| template.family().to_owned());
            installation.comment_records.update(record, |stored| stored.family.clone_from(&record.family))?;
        }
    }
    Ok(())
}

async fn read_votes(installation: &Installation) -> anyhow::Result<()> {
    let (client, now) = (installation.client()?, Timestamp::now());
    let records = installation.comment_records.all()?;
    spent(&records, now).try_for_each(|record| installation.comment_records.remove(record))?;
    let due = due(&records, &mut installation.memory().polled, now);

    for batch in due.chunks(NODES_PER_QUERY).take(QUERIES_PER_ROUND) {
        let comments: Vec<&str> = batch.iter().map(|(comment, _)| *comment).collect();
        let answers = client.thumbs(&comments).await.context("reading reactions")?;
        let mut missing = Vec::new();
        for &(comment, record) in batch {
            match answers.found.iter().find(|thumbs| thumbs.id == comment) {
                Some(thumbs) => match votes(&client, thumbs, &record.votes).await {
                    Ok(votes) => {
                        installation.comment_records.update(record, |stored| stored.set_votes(votes))?
                    }
                    // One repository must not stop the count. The next round asks again.
                    Err(error @ Error::Refused { .. }) => {
                        tracing::warn!(
                            "cannot check a voter's access to {}: {error}",
                            thumbs.repository.full_name
                        );
                        continue;
                    }
                    Err(error) => return Err(error).context("checking a voter's access"),
                },
                None if answers.hides_some => {}
                None => missing.push(record),
            }
            installation.memory().polled.insert(comment.to_owned(), Instant::now());
        }
        mark_deleted(installation, &missing).await?;
    }
    Ok(())
}

/// The records that can be deleted, because nobody responded in time. Each template's latest record
/// stays, since links and settings use it to find a template whose id has changed.
fn spent(records: &[CommentRecord], now: Timestamp) -> impl Iterator<Item = &CommentRecord> {
    let mut latest = HashMap::new();
    for record in records {
        let at = latest.entry(record.template.id()).or_insert(record.posted_at);
        *at = record.posted_at.max(*at);
    }
    records.iter().filter(move |each| {
        !each.is_journaled && each.posted_at < (now - AFTER_POSTING).min(latest[each.template.id()])
    })
}

/// A deleted comment keeps the votes that it had. One in a repository that has left the
/// installation is only out of sight, and may come back.
async fn mark_deleted(installation: &Installation, missing: &[&CommentRecord]) -> anyhow::Result<()> {
    let is_installed =
        |inventory: &Inventory, record: &CommentRecord| inventory.get(record.pull.repository).is_some();
    if missing.is_empty() {
        return Ok(());
    }
    let mut inventory = installation.inventory().await?;
    if missing.iter().any(|record| is_installed(&inventory, record)) {
        inventory = installation.fresh_inventory().await?;
    }
    let mut deleted = missing.iter().filter(|record| is_installed(&inventory, record));
    deleted.try_for_each(|record| {
        installation.comment_records.update(record, |stored| stored.comment = CommentState::Deleted)
    })
}

/// The comments whose turn has come, longest overdue first. `polled` forgets those whose time is over.
fn due<'f>(
    records: &'f [CommentRecord],
    polled: &mut HashMap<String, Instant>,
    now: Timestamp,
) -> Vec<(&'f str, &'f CommentRecord)> {
    let open: HashMap<&str, &CommentRecord> = (records.iter())
        .filter(|each| {
            each.posted_at > now - AFTER_POSTING && each.closed_at.is_none_or(|at| at > now - AFTER_CLOSING)
        })
        .filter_map(|each| {
            if let CommentState::Listed(node) = &each.comment { Some((node.as_str(), each)) } else { None }
        })
        .collect();
    polled.retain(|comment, _| open.contains_key(comment.as_str()));

    let overdue = |(comment, record): (&'f str, &'f CommentRecord)| {
        let pause = now.duration_since(record.posted_at).unsigned_abs() / AGE_PER_PAUSE;
        let waited = polled.get(comment).map_or(Duration::MAX, Instant::elapsed);
        Some((std::cmp::Reverse(waited.checked_sub(pause)?), comment, record))
    };
    let mut due = Vec::from_iter(open.into_iter().filter_map(overdue));
    due.sort_by_key(|(overdue, comment, _)| (*overdue, *comment));
    due.into_iter().map(|(_, comment, record)| (comment, record)).collect()
}

/// The votes as they now stand. A person's access is looked up once per comment.
pub async fn votes(client: &Client, thumbs: &Thumbs, earlier: &[Vote]) -> Result<Vec<Vote>, Error> {
    let mut votes = Vec::new();
    for (stance, reactions) in [(Stance::For, &thumbs.up), (Stance::Against, &thumbs.down)] {
        for person in reactions.people() {
            let can_write = match earlier.iter().find(|vote| vote.voter == person.id) {
                Some(vote) => vote.can_write,
                None => client.can_write(&thumbs.repository.full_name, &person.login).await?,
            };
            votes.push(Vote { voter: person.id, can_write, stance });
        }
    }
    Ok(votes)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn comments_are_read_less_often_as_they_age_and_for_a_while_after_a_merge() {
        let now = Timestamp::now();
        let record = |name: &str, age: i64, closed: Option<i64>| {
            let ago = |days: i64| now - SignedDuration::from_hours(24 * days);
            serde_json::from_value::<CommentRecord>(json!({
                "pull": { "repository": 1, "number": 1 }, "key": name, "template": { "id": "a", "pairs": [] },
                "title": "", "posted_at": ago(age), "places": [], "comment": { "listed": name }, "outcome": "open",
                "closed_at": closed.map(ago), "votes": [], "is_journaled": false,
            }))
            .unwrap()
        };
        let records = [
            record("new", 0, None),
            record("week old", 7, None),
            record("merged", 20, Some(13)),
            record("long merged", 20, Some(15)),
            record("ancient", 91, None),
        ];
        let mut polled =
            HashMap::from(["new", "week old", "ancient"].map(|name| (name.to_owned(), Instant::now())));

        let due = due(&records, &mut polled, now);

        assert_eq!(Vec::from_iter(due.iter().map(|(name, _)| *name)), ["merged", "new"]);
        assert!(!polled.contains_key("ancient"));
        assert_eq!(Vec::from_iter(spent(&records, now).map(|each| &each.key)), ["ancient"]);
        assert_eq!(spent(&records[4..], now).count(), 0);
    }
}
