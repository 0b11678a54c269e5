//! One repository's vetting counts, of which only the new ones are taken.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::cache::CacheFile;
use super::part::{Part, unwritten};
use super::{Meter, Options, Progress, Source, Stage, Summary, lessons};
use crate::vet::{self, Censuses, Questionnaire};
use crate::{Error, Snapshot};

/// The totals at one commit.
#[derive(Default, Serialize, Deserialize)]
struct Counted {
    head: String,
    rules: FxHashSet<u64>,
    censuses: Censuses,
}

/// May hold rules besides those that are asked for.
pub(crate) fn count(
    source: &Source,
    part: &Part,
    questionnaire: &Questionnaire,
    options: &Options,
    summary: &mut Summary,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<Censuses, Error> {
    let [totals, by_file] =
        ["census", "sightings"].map(|kind| CacheFile::at_head(options, &source.key, kind));
    let mut counted =
        totals.load::<Counted>().pop().filter(|counted| counted.head == part.head).unwrap_or_default();
    let missing = Vec::from_iter(
        (0..questionnaire.keys.len()).filter(|&rule| !counted.rules.contains(&questionnaire.keys[rule])),
    );
    if missing.is_empty() {
        return Ok(counted.censuses);
    }

    let source = &source.for_one_stage()?;
    let head = source.repository.resolve(&part.head)?;
    let dates = match &part.dates {
        Some(dates) => dates,
        None => {
            &vet::dates(&lessons(source, &source.repository.reader().history(head)?, options, progress).0)
        }
    };
    let (snapshot, mut ledger) =
        (Snapshot::of_commit(&source.repository, head)?, by_file.load().pop().unwrap_or_default());
    let meter = Meter::start(Stage::Vetting, &source.name, snapshot.java_files().len(), progress);
    let (mut fresh, is_whole) =
        questionnaire.count(&missing, &snapshot, &mut ledger, dates, &|| meter.advance());
    counted.head = part.head.clone();
    counted.rules.extend(missing.iter().map(|&rule| questionnaire.keys[rule]));
    counted.censuses.append(&mut fresh);
    // A blob that is missing now may be fetched later, and the counts would be stale.
    if !is_whole {
        summary.add_damaged(&source.key);
    } else if let Err(error) = by_file.replace(&[ledger]).and_then(|()| totals.replace(&[&counted])) {
        summary.warnings.extend(part.warnings.is_empty().then(|| unwritten(source, &error)));
    }
    Ok(counted.censuses)
}
