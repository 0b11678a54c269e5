//! The pipeline: history, pairs, clusters, candidates, vetted templates.
//!
//! Lessons and vetting counts belong to one repository each, and the templates are a pure
//! function of a set of them.

mod cache;
mod counting;
mod lessons;
mod part;
mod plan;
mod pool;
mod progress;
mod source;
mod summary;

use std::path::{Path, PathBuf};

pub(crate) use cache::{frame, unframe};
pub(crate) use counting::count;
pub(crate) use lessons::lessons;
pub(crate) use part::Part;
pub(crate) use plan::Plan;
pub(crate) use progress::Meter;
pub use progress::{Progress, Stage};
pub use source::Source;
pub use summary::Summary;

use crate::{Lineage, TemplateSet};
use cache::CacheFile;

/// A preset of the pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// Every commit, insertions too, with types and vetting.
    #[default]
    Default,
    /// The paper's recipe: keyword commits of at most five files, replaced code only, no vetting.
    Paper,
}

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
    let (mut parts, mut read) = (Vec::new(), Vec::<&Source>::new());
    for source in sources {
        if let Some(twin) = read.iter().find(|other| other.key == source.key) {
            let [path, other] = [source, twin].map(|each| each.repository.path().display());
            summary.warnings.push(format!("{path} is the same repository as {other}, and was read once"));
            continue;
        }
        match Part::read(source, options, false, progress) {
            Ok(part) => (_, _) = (parts.push(part), read.push(source)),
            Err(error) => summary.add_failure(source, error),
        }
    }

    let plan = Plan::new(&parts, options, &mut summary, progress);
    let (questionnaire, mut counts) = (plan.questionnaire(), Vec::new());
    for (part, source) in parts.iter().zip(read) {
        match count(source, part, &questionnaire, options, &mut summary, progress) {
            Ok(censuses) => counts.push((source.key(), censuses)),
            Err(error) => summary.add_failure(source, error),
        }
    }
    plan.finish(&counts, summary)
}

/// Deletes what a cache folder holds about the repository with this key.
pub fn forget(cache: &Path, key: &str) -> std::io::Result<()> {
    CacheFile::remove_all(cache, key)
}
