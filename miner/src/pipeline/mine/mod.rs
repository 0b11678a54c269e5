//! The pipeline: history, pairs, clusters, candidates, vetted templates.
//!
//! Mined commits and vetting counts belong to one repository each, and the templates are a pure
//! function of a set of them.

mod cache;
mod commits;
mod counting;
mod memory;
mod plan;
mod pool;
mod progress;
mod repository_data;
mod summary;

use std::path::{Path, PathBuf};

use crate::repo::Source;
pub(crate) use cache::{frame, unframe};
pub(crate) use commits::mined_commits;
pub(crate) use counting::count;
pub use memory::MiningMemory;
pub(crate) use plan::Plan;
pub(crate) use progress::Meter;
pub use progress::{Progress, Stage};
pub(crate) use repository_data::RepositoryData;
pub use summary::Summary;

use crate::model::{Lineage, Profile, TemplateSet};
use cache::CacheFile;

/// How to mine.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Which preset to use.
    pub profile: Profile,
    /// Learn only from what each branch held before this moment.
    pub until: Option<jiff::Timestamp>,
    /// A folder in which a later run finds this one's work. It holds source code.
    pub cache: Option<PathBuf>,
    /// For a process that mines the same repositories again and again.
    pub memory: Option<MiningMemory>,
    /// Commits, by their full ids, that are not to count as support for one template each.
    pub voted_out: Vec<(Lineage, String)>,
}

/// The result of mining.
#[non_exhaustive]
pub struct Mined {
    /// What was learned.
    pub templates: TemplateSet,
    /// How it went.
    pub summary: Summary,
}

/// Learns templates from repositories as one organization, on the current rayon pool.
///
/// The result depends neither on the order of `sources` nor on the number of threads. A
/// repository that cannot be read is left out, and named in the summary.
pub fn mine(sources: &[Source], options: &Options, progress: &(dyn Fn(Progress<'_>) + Sync)) -> Mined {
    let mut sources: Vec<&Source> = sources.iter().collect();
    sources.sort_by_key(|source| (&source.name, &source.key, source.head));
    let mut summary = Summary::default();
    options.memory.iter().for_each(MiningMemory::begin_mining);
    let (mut repositories, mut read) = (Vec::new(), Vec::<&Source>::new());
    for source in sources {
        if let Some(twin) = read.iter().find(|other| other.key == source.key) {
            let [path, other] = [source, twin].map(|each| each.repository.path().display());
            summary.warnings.push(format!("{path} is the same repository as {other}, and was read once"));
            continue;
        }
        match memory::read(source, options, progress) {
            Ok(data) => (_, _) = (repositories.push(data), read.push(source)),
            Err(error) => summary.add_failure(source, error),
        }
    }

    let plan = Plan::new(&repositories, options, &mut summary, progress);
    let (counter, mut counts) = (plan.counter(), Vec::new());
    for (data, source) in repositories.iter().zip(read) {
        match count(source, data, &counter, options, &mut summary, progress) {
            Ok(counts_by_rule) => counts.push((source.key(), counts_by_rule)),
            Err(error) => summary.add_failure(source, error),
        }
    }
    plan.finish(&counts, summary)
}

/// Deletes what a cache folder holds about the repository with this key.
pub fn forget(cache: &Path, key: &str) -> std::io::Result<()> {
    CacheFile::remove_all(cache, key)
}
