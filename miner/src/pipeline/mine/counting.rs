//! One repository's vetting counts, of which only the new ones are taken.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::cache::CacheFile;
use super::repository_data::{RepositoryData, unwritten};
use super::{Meter, Options, Progress, Stage, Summary, mined_commits};
use crate::learn::pair::MinedCommit;
use crate::model::{CommitId, Error};
use crate::repo::{Snapshot, Source};
use crate::vet::{self, CountsByRule, Dates, Names, RuleCounter, Sightings};

/// The totals at one commit.
#[derive(Default, Serialize, Deserialize)]
struct Counted {
    head: String,
    rules: FxHashSet<u64>,
    counts_by_rule: CountsByRule,
    names: Names,
}

/// May hold rules besides those that are asked for.
pub(crate) fn count(
    source: &Source,
    data: &RepositoryData,
    counter: &RuleCounter,
    options: &Options,
    summary: &mut Summary,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<CountsByRule, Error> {
    let [totals, by_file] =
        ["census", "sightings"].map(|kind| CacheFile::at_head(options, &source.key, kind));
    let mut counted =
        totals.load::<Counted>().pop().filter(|counted| counted.head == data.head).unwrap_or_default();
    let missing =
        Vec::from_iter((0..counter.keys.len()).filter(|&rule| !counted.rules.contains(&counter.keys[rule])));
    if missing.is_empty() {
        return Ok(counted.counts_by_rule);
    }

    // A push to one repository brings a rule or two, which most of the others have nothing to do with.
    if counted.head == data.head
        && let Some(mut fresh) = counter.count_unread(&missing, &counted.names)
    {
        counted.counts_by_rule.append(&mut fresh);
        return Ok(counted.counts_by_rule);
    }

    let source = &source.for_one_stage()?;
    let head = source.repository.resolve(&data.head)?;
    let dates = match &data.dates {
        Some(dates) => dates,
        None => &dates_at(source, head, options, progress)?,
    };
    let snapshot = Snapshot::of_commit(&source.repository, head)?;
    let mut sightings = by_file.load::<Sightings>().pop().unwrap_or_default();
    let meter = Meter::start(Stage::Vetting, &source.name, snapshot.java_files().len(), progress);
    let (mut fresh, is_whole) =
        counter.count(&missing, &snapshot, &mut sightings, dates, &|| meter.advance());
    counted.counts_by_rule.append(&mut fresh);
    // A blob that is missing now may be fetched later, and the counts would be stale.
    if !is_whole {
        summary.add_damaged(&source.key);
        return Ok(counted.counts_by_rule);
    }
    let saved = by_file.replace(&[&sightings]);
    (counted.head, counted.names) = (data.head.clone(), Names::of(&snapshot, sightings));
    counted.rules.extend(missing.iter().map(|&rule| counter.keys[rule]));
    if let Err(error) = saved.and_then(|()| totals.replace(&[&counted])) {
        summary.warnings.extend(data.warnings.is_empty().then(|| unwritten(source, &error)));
    }
    Ok(counted.counts_by_rule)
}

/// They are cached, since they take the whole history to work out, and each new rule needs them.
fn dates_at(
    source: &Source,
    head: CommitId,
    options: &Options,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<Dates, Error> {
    let cache = CacheFile::at_head(options, &source.key, "dates");
    if let Some((_, dates)) = cache.load::<(String, Dates)>().pop().filter(|(at, _)| *at == head.to_string())
    {
        return Ok(dates);
    }
    let (mined, _) = mined_commits(source, &source.repository.reader().history(head)?, options, progress);
    let dates = vet::dates(&mined);
    if !source.repository.is_shallow() && !mined.iter().any(MinedCommit::is_damaged) {
        // If this fails, so will the writing of the counts, which is reported.
        let _ = cache.replace(&[(head.to_string(), &dates)]);
    }
    Ok(dates)
}
