//! The stages of [`mine`](crate::pipeline::mine), one at a time, so that many machines can share the work.
//!
//! [`extract`] each repository, pool the results and ask the [`Pooled`] for its rules, [`count`]
//! those in each repository, and merge. That gives the very templates of a single run. Shards hold
//! source code, and are read only by the version that wrote them.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::mine::{self, Mined, Options, Plan, Progress, RepositoryData, Summary, frame, unframe};
use crate::java::pattern::Pattern;
use crate::model::{Error, Profile};
use crate::repo::Source;
use crate::vet::{CountsByRule, RuleCounter};

/// The stamp stands for all that the content was made from.
#[derive(Serialize, Deserialize)]
struct Shard<T> {
    stamp: u64,
    content: T,
}

#[derive(Serialize, Deserialize)]
struct Extraction {
    is_paper: bool,
    data: RepositoryData,
}

#[derive(Serialize, Deserialize)]
struct Rules(#[serde(with = "crate::model::as_toml")] Vec<Arc<Pattern>>);

fn header(kind: &str) -> Vec<u8> {
    format!("precfix {} {kind}\n", env!("CARGO_PKG_VERSION")).into_bytes()
}

fn write(kind: &str, stamp: u64, content: impl Serialize) -> Vec<u8> {
    [header(kind), frame(&[Shard { stamp, content }]).expect("a shard holds only strings, numbers and lists")]
        .concat()
}

fn read<T: DeserializeOwned>(kind: &str, bytes: &[u8]) -> Result<Shard<T>, Error> {
    let shard = bytes.strip_prefix(header(kind).as_slice()).and_then(|rest| unframe(rest)?.0.pop());
    shard.ok_or_else(|| Error::BadShard(format!("the shard of {kind} is damaged, or from another version")))
}

/// Reads a repository's history and present code. `None` if `earlier`, which may be empty, is
/// still the answer.
pub fn extract(
    source: &Source,
    options: &Options,
    earlier: &[u8],
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<Option<Vec<u8>>, Error> {
    let inputs = (
        RepositoryData::head_of(source, options)?,
        &source.name,
        options.profile,
        options.until,
        &source.advisories,
        // A fix may be traced to any of them.
        (!source.advisories.is_empty()).then(|| (source.repository.branches(), source.repository.tags())),
        source.is_upstream,
    );
    let stamp = xxh3_64(format!("{inputs:?}").as_bytes());
    if read::<Extraction>("edits", earlier)
        .is_ok_and(|known| known.stamp == stamp && known.content.data.warnings.is_empty())
    {
        return Ok(None);
    }
    let data = RepositoryData::read(source, options, true, progress)?;
    Ok(Some(write("edits", stamp, Extraction { is_paper: options.profile == Profile::Paper, data })))
}

/// Counts the rules in a repository, at the commit that was extracted. `None` likewise.
pub fn count(
    source: &Source,
    options: &Options,
    [extracted, rules, earlier]: [&[u8]; 3],
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<Option<Vec<u8>>, Error> {
    let (extracted, rules) = (read::<Extraction>("edits", extracted)?, read::<Rules>("rules", rules)?);
    let stamp = extracted.stamp ^ rules.stamp;
    if read::<(String, CountsByRule)>("counts", earlier).is_ok_and(|known| known.stamp == stamp) {
        return Ok(None);
    }
    let counter = RuleCounter::new(rules.content.0.into_iter());
    let counts_by_rule =
        mine::count(source, &extracted.content.data, &counter, options, &mut Summary::default(), progress)?;
    Ok(Some(write("counts", stamp, (source.key(), counts_by_rule))))
}

/// The extractions of all repositories.
pub struct Pooled {
    repositories: Vec<Arc<RepositoryData>>,
    stamps: Vec<u64>,
    options: Options,
}

fn stamp_of(counter: &RuleCounter) -> u64 {
    xxh3_64(&Vec::from_iter(counter.keys.iter().flat_map(|key| key.to_le_bytes())))
}

impl Pooled {
    /// Takes what [`extract`] gave, in any order.
    pub fn new(extracted: impl Iterator<Item = Vec<u8>>) -> Result<Self, Error> {
        let without_dates = |bytes: Vec<u8>| {
            let mut shard = read::<Extraction>("edits", &bytes)?;
            shard.content.data.dates = None;
            Ok(shard)
        };
        let mut all = extracted.map(without_dates).collect::<Result<Vec<_>, Error>>()?;
        let is_paper = all.iter().any(|shard| shard.content.is_paper);
        if all.iter().any(|shard| shard.content.is_paper != is_paper) {
            return Err(Error::BadShard(
                "the repositories were extracted with different profiles".to_owned(),
            ));
        }
        all.sort_by_cached_key(|shard| {
            (shard.content.data.known.name.clone(), shard.content.data.known.key.clone())
        });
        let (stamps, repositories) =
            all.into_iter().map(|shard| (shard.stamp, Arc::new(shard.content.data))).unzip();
        let options = Options {
            profile: if is_paper { Profile::Paper } else { Profile::Default },
            ..Options::default()
        };
        Ok(Self { repositories, stamps, options })
    }

    /// What each repository is to [`count`].
    pub fn rules(&self, progress: &(dyn Fn(Progress<'_>) + Sync)) -> Vec<u8> {
        let counter =
            Plan::new(&self.repositories, &self.options, &mut Summary::default(), progress).counter();
        write("rules", stamp_of(&counter), Rules(counter.patterns))
    }

    /// `counted` gives what [`count`] gave for the repository with a key.
    pub fn merge(
        &self,
        counted: &dyn Fn(&str) -> Option<Vec<u8>>,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Mined, Error> {
        let mut summary = Summary::default();
        let plan = Plan::new(&self.repositories, &self.options, &mut summary, progress);
        let (rules, mut counts) = (stamp_of(&plan.counter()), Vec::new());
        for (known, stamp) in self.repositories.iter().map(|data| &data.known).zip(&self.stamps) {
            let shard = counted(&known.key)
                .map(|bytes| read::<(String, CountsByRule)>("counts", &bytes))
                .transpose()?;
            let stale =
                || Error::BadShard(format!("{} has not been counted since the last extraction", known.name));
            counts.push((
                known.key.as_str(),
                shard.filter(|shard| shard.stamp == stamp ^ rules).ok_or_else(stale)?.content.1,
            ));
        }
        Ok(plan.finish(&counts, summary))
    }
}
