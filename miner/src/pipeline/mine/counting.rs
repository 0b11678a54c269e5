//! One repository's vetting counts, of which only the new ones are taken.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::cache::CacheFile;
use super::repository_data::{RepositoryData, unwritten};
use super::{Meter, Options, Progress, Stage, Summary, mined_commits};
use crate::model::Error;
use crate::repo::{Snapshot, Source};
use crate::vet::{self, CountsByRule, RuleCounter};

/// The totals at one commit.
#[derive(Default, Serialize, Deserialize)]
struct Counted {
    head: String,
    rules: FxHashSet<u64>,
    counts_by_rule: CountsByRule,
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

    let source = &source.for_one_stage()?;
    let head = source.repository.resolve(&data.head)?;
    let dates = match &data.dates {
        Some(dates) => dates,
        None => &vet::dates(
            &mined_commits(source, &source.repository.reader().history(head)?, options, progress).0,
        ),
    };
    let (snapshot, mut file_cache) =
        (Snapshot::of_commit(&source.repository, head)?, by_file.load().pop().unwrap_or_default());
    let meter = Meter::start(Stage::Vetting, &source.name, snapshot.java_files().len(), progress);
    let (mut fresh, is_whole) =
        counter.count(&missing, &snapshot, &mut file_cache, dates, &|| meter.advance());
    counted.head = data.head.clone();
    counted.rules.extend(missing.iter().map(|&rule| counter.keys[rule]));
    counted.counts_by_rule.append(&mut fresh);
    // A blob that is missing now may be fetched later, and the counts would be stale.
    if !is_whole {
        summary.add_damaged(&source.key);
    } else if let Err(error) = by_file.replace(&[file_cache]).and_then(|()| totals.replace(&[&counted])) {
        summary.warnings.extend(data.warnings.is_empty().then(|| unwritten(source, &error)));
    }
    Ok(counted.counts_by_rule)
}
