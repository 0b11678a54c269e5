//! The pipeline: history, pairs, clusters, candidates, vetted templates.
//!
//! Lessons and vetting counts belong to one repository each, and the templates are a pure
//! function of a set of them.

mod cache;
mod part;
mod pool;
mod progress;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use part::lessons;
pub(crate) use progress::Meter;
pub use progress::{Progress, Stage};
pub use summary::Summary;

use crate::cluster::{Point, cluster};
use crate::generalize::{Candidate, generalize, stands_alone};
use crate::kin::{self, Kin};
use crate::trace::Advisory;
use crate::vet::{self, Census, Record};
use crate::{CommitId, Error, Lineage, Repository, Snapshot, Template, TemplateSet, security};
use cache::CacheFile;
use part::Part;
use pool::Pool;

/// A preset of the pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

/// One repository of the organization.
#[derive(Clone)]
pub struct Source {
    pub(crate) repository: Repository,
    pub(crate) head: CommitId,
    pub(crate) key: String,
    pub(crate) name: String,
    pub(crate) advisories: Arc<[Advisory]>,
    is_upstream: bool,
}

impl Source {
    /// `key` is what templates know the repository by, and must last; `name` is for people.
    pub fn new(repository: Repository, head: CommitId, key: &str, name: &str) -> Self {
        Self {
            repository,
            head,
            key: key.to_owned(),
            name: name.to_owned(),
            advisories: Arc::default(),
            is_upstream: false,
        }
    }

    /// A clone at its `HEAD`, known by its first commit and its origin, never by its folder.
    pub fn of_clone(repository: Repository) -> Result<Self, Error> {
        let head = repository.resolve("HEAD")?;
        let history = repository.reader().history(head)?;
        let first = history.iter().find(|commit| commit.is_root).unwrap_or(&history[0]).id.to_string();
        let origin = repository.origin();
        let folder = repository.path().file_name().map(|name| name.to_string_lossy().into_owned());
        let name = origin
            .as_deref()
            .and_then(|origin| origin.split_once('/'))
            .map(|(_, path)| path.to_owned())
            .or(folder);
        let key =
            format!("{:08x}", xxh3_64(format!("{first} {}", origin.unwrap_or_default()).as_bytes()) as u32);
        Ok(Self::new(repository, head, &key, name.as_ref().unwrap_or(&key)))
    }

    /// Marks it as someone else's. It teaches only about the JDK and libraries, and only what the
    /// organization's own code does not contradict.
    pub fn upstream(self) -> Self {
        Self { is_upstream: true, ..self }
    }

    /// Has mining trace these advisories in it, and make a security template of each fix.
    pub fn with_advisories(self, advisories: Arc<[Advisory]>) -> Self {
        Self { advisories, ..self }
    }

    /// What people know it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content of one of its files.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.repository.read(self.head, path)
    }

    /// Its address on the web, if it has an origin.
    pub fn address(&self) -> Option<String> {
        Some(format!("https://{}", self.repository.origin()?))
    }

    /// Its files.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        Snapshot::of_commit(&self.repository, self.head)
    }

    /// The repository that it is read from.
    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    /// The commit that it is read at.
    pub fn head(&self) -> CommitId {
        self.head
    }

    /// What templates know it by.
    pub fn key(&self) -> &str {
        &self.key
    }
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
    let mut parts: Vec<Part<'_>> = Vec::new();
    for source in sources {
        if let Some(twin) = parts.iter().find(|part| part.source.key == source.key) {
            summary.warnings.push(format!(
                "{} is the same repository as {}, and was read once",
                source.repository.path().display(),
                twin.source.repository.path().display()
            ));
            continue;
        }
        match Part::read(source, options, progress) {
            Ok(part) => parts.push(part),
            Err(error) => summary.failures.push((source.name.clone(), error)),
        }
    }

    let mut templates = learn(&parts, options, progress, &mut summary);
    for Part { source, .. } in parts.iter().filter(|part| !part.source.is_upstream) {
        match security::templates(source, options.until) {
            Ok(found) => templates.extend(found),
            Err(error) => {
                summary.warnings.push(format!("the advisories of {} were not traced: {error}", source.name))
            }
        }
    }
    templates.sort_by(Template::cmp_rank);
    summary.templates = templates.len();
    summary.active = templates.iter().filter(|template| template.state.speaks()).count();
    for part in &parts {
        summary.add(part);
    }
    Mined {
        templates: TemplateSet {
            repositories: parts.into_iter().map(|part| part.known).collect(),
            templates,
        },
        summary,
    }
}

/// Deletes what a cache folder holds about the repository with this key.
pub fn forget(cache: &Path, key: &str) -> std::io::Result<()> {
    CacheFile::remove_all(cache, key)
}

fn learn(
    parts: &[Part<'_>],
    options: &Options,
    progress: &(dyn Fn(Progress<'_>) + Sync),
    summary: &mut Summary,
) -> Vec<Template> {
    let lessons: Vec<_> = parts.iter().map(|part| (part.source.key(), part.lessons.as_slice())).collect();
    let pool = Pool::new(&lessons, &mut summary.skipped);
    summary.pairs = pool.shapes.iter().map(|(_, examples)| examples.len()).sum();

    let points = pool
        .shapes
        .par_iter()
        .map(|(shape, examples)| Point { shape, is_dense: stands_alone(shape, examples, options.profile) });
    let clusters = cluster(&points.collect::<Vec<_>>());
    let meter = Meter::start(Stage::Clustering, "", clusters.len(), progress);
    let yields: Vec<Vec<Candidate<'_>>> = clusters
        .par_iter()
        .map(|each| generalize(each, &pool.shapes, options.profile))
        .inspect(|_| meter.advance())
        .collect();
    summary.clusters = clusters.len();
    summary.fruitful_clusters = yields.iter().filter(|candidates| !candidates.is_empty()).count();

    // Two clusters can arrive at one rule; the better supported one stands for it.
    let mut candidates: Vec<Candidate<'_>> = yields.into_iter().flatten().collect();
    candidates.sort_by(|a, b| (&a.id, b.examples.len()).cmp(&(&b.id, a.examples.len())));
    candidates.dedup_by(|a, b| a.id == b.id);
    if options.profile == Profile::Paper {
        return candidates.iter().map(vet::unvetted).collect();
    }

    vet::vote_out(&mut candidates, &options.voted_out);
    let (upstreams, own): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.source.is_upstream);
    let upstreams: Vec<&str> = upstreams.iter().map(|part| part.source.key()).collect();
    // A repository that cannot be surveyed cannot be counted either, and is reported then.
    let surveys: Vec<_> = own.iter().filter_map(|part| part.habits(options, progress).ok()).collect();
    let kin = kin::kin(&surveys, &candidates);

    let all = candidates.iter().chain(kin.iter().map(|each| &each.candidate));
    let patterns: Vec<_> = all.map(|candidate| candidate.pattern.clone()).collect();
    let mut counts: Vec<(&str, Vec<Census>)> = Vec::new();
    for part in parts {
        match part.census(&patterns, options, progress) {
            Ok(census) => counts.push((part.source.key(), census)),
            Err(error) => summary.failures.push((part.source.name.clone(), error)),
        }
    }
    let census = |position: usize| counts.iter().map(|(key, census)| (*key, &census[position])).collect();
    let rivals = vet::rival_places(&candidates);
    let vetted = candidates.par_iter().enumerate().map(|(position, candidate)| {
        vet::vet(&Record {
            candidate,
            census: census(position),
            upstreams: &upstreams,
            changed_back: pool.changed_back(&candidate.examples),
            rival_places: rivals[position],
        })
    });
    let mut templates: Vec<Template> = vetted.collect();
    let carried = (candidates.len()..).zip(&kin).filter_map(|(position, Kin { candidate, precedent })| {
        let record = Record {
            candidate,
            census: census(position),
            upstreams: &upstreams,
            changed_back: 0,
            rival_places: 0,
        };
        vet::vet_kin(&record, precedent)
    });
    kin::join(&mut templates, carried.collect());
    templates
}
