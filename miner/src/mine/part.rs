//! The work that is done for one repository on its own: its lessons, and its vetting counts.

use std::hash::{Hash, Hasher};
use std::io;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use super::cache::CacheFile;
use super::{Meter, Options, Progress, Source, Stage};
use crate::history::Commit;
use crate::kin::{Habits, survey};
use crate::pair::{Lesson, extract};
use crate::template::{KnownRepository, Pattern};
use crate::vet::{Census, take_census};
use crate::{CommitId, Error, Profile, Snapshot};

/// Neighbouring commits share blobs and trees, so each thread takes a run of them.
const COMMITS_PER_TASK: usize = 32;

/// At most this much work is lost to an interruption.
const COMMITS_PER_SAVE: usize = 2048;

pub(crate) struct Part<'s> {
    pub source: &'s Source,
    pub known: KnownRepository,
    /// Where learning stops.
    pub head: CommitId,
    /// Oldest first.
    pub lessons: Vec<Lesson>,
    /// The first failure to write the cache.
    pub cache_error: OnceLock<io::Error>,
}

impl<'s> Part<'s> {
    pub fn read(
        source: &'s Source,
        options: &Options,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Self, Error> {
        let reader = source.repository.reader();
        let head = match options.until {
            None => source.head,
            Some(until) => {
                reader.last_before(source.head, until.as_second())?.ok_or_else(|| Error::NothingBefore {
                    path: source.repository.path().to_owned(),
                    date: jiff::tz::TimeZone::UTC.to_datetime(until).date(),
                })?
            }
        };
        let commits = reader.history(head)?;
        let identity = source.repository.identity(&commits);
        let known = KnownRepository {
            key: source.key.clone(),
            name: source.name.clone(),
            roots: identity.roots,
            origin: identity.origin,
        };
        let (mut lessons, cache_error) = lessons(source, &commits, options, progress);
        if source.is_upstream {
            lessons.iter_mut().for_each(|lesson| lesson.pairs.retain(|pair| !pair.is_internal));
        }
        Ok(Self {
            source,
            known,
            head,
            lessons,
            cache_error: cache_error.map_or_else(OnceLock::new, OnceLock::from),
        })
    }

    /// Such a file holds one commit's counts, so a look at the past has its own.
    fn cache_at_head(&self, options: &Options, kind: &str) -> CacheFile {
        let kind = if options.until.is_some() { &format!("past-{kind}") } else { kind };
        CacheFile::new(options.cache.as_deref(), &self.source.key, kind)
    }

    /// What its present code does right.
    pub fn habits(
        &self,
        options: &Options,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Habits, Error> {
        let cache = self.cache_at_head(options, "habits");
        let head = self.head.to_string();
        if let Some((_, habits)) = cache.load::<(String, Habits)>().into_iter().find(|(at, _)| *at == head) {
            return Ok(habits);
        }
        let snapshot = Snapshot::of_commit(&self.source.repository, self.head)?;
        let meter = Meter::start(Stage::Surveying, &self.source.name, snapshot.java_files().len(), progress);
        let (habits, is_whole) = survey(&snapshot, &|| meter.advance());
        if is_whole && let Err(error) = cache.replace(&[(&head, &habits)]) {
            self.cache_error.get_or_init(|| error);
        }
        Ok(habits)
    }

    /// One census for each pattern. Only rules that are new since the last run at this head count.
    pub fn census(
        &self,
        patterns: &[Arc<Pattern>],
        options: &Options,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Vec<Census>, Error> {
        let cache = self.cache_at_head(options, "census");
        let head = self.head.to_string();
        let key = |pattern: &Arc<Pattern>| {
            let mut hasher = Xxh3::new();
            pattern.rule.hash(&mut hasher);
            hasher.finish()
        };
        let saved = cache.load::<(String, Vec<(u64, Census)>)>().into_iter().filter(|(at, _)| *at == head);
        let mut known: FxHashMap<u64, Census> = saved.flat_map(|(_, entries)| entries).collect();

        let missing: Vec<Arc<Pattern>> =
            patterns.iter().filter(|pattern| !known.contains_key(&key(pattern))).cloned().collect();
        if !missing.is_empty() {
            let snapshot = Snapshot::of_commit(&self.source.repository, self.head)?;
            let meter =
                Meter::start(Stage::Vetting, &self.source.name, snapshot.java_files().len(), progress);
            let (census, is_whole) = take_census(&snapshot, &self.lessons, &missing, &|| meter.advance());
            let fresh = Vec::from_iter(missing.iter().map(key).zip(census));
            // A blob that is missing now may be fetched later, and the counts would be stale.
            if is_whole {
                let entry = [(&head, &fresh)];
                if let Err(error) =
                    if known.is_empty() { cache.replace(&entry) } else { cache.append(&entry) }
                {
                    self.cache_error.get_or_init(|| error);
                }
            }
            known.extend(fresh);
        }
        Ok(patterns.iter().map(|pattern| known[&key(pattern)].clone()).collect())
    }
}

/// The lesson of each commit, from the cache where it has one.
pub(crate) fn lessons(
    source: &Source,
    commits: &[Commit],
    options: &Options,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> (Vec<Lesson>, Option<io::Error>) {
    let kind = if options.profile == Profile::Paper { "paper-lessons" } else { "lessons" };
    let cache = CacheFile::new(options.cache.as_deref(), &source.key, kind);
    let mut known: FxHashMap<String, Lesson> =
        cache.load::<Lesson>().into_iter().map(|lesson| (lesson.commit.clone(), lesson)).collect();
    let missing: Vec<&Commit> =
        commits.iter().filter(|commit| !known.contains_key(&commit.id.to_string())).collect();

    let meter = Meter::start(Stage::Reading, &source.name, missing.len(), progress);
    let mut cache_error = None;
    for batch in missing.chunks(COMMITS_PER_SAVE) {
        let read = |run: &[&Commit]| {
            let reader = source.repository.reader();
            Vec::from_iter(
                run.iter()
                    .map(|commit| extract(&reader, commit, options.profile))
                    .inspect(|_| meter.advance()),
            )
        };
        let fresh: Vec<Lesson> =
            batch.par_chunks(COMMITS_PER_TASK).with_max_len(1).flat_map_iter(read).collect();
        // At a shallow clone's edge the parent is missing, and the lesson changes when it arrives.
        let is_final = |(commit, lesson): &(&&Commit, &Lesson)| {
            !lesson.is_damaged() && commit.is_root == commit.parents.is_empty()
        };
        let lasting: Vec<&Lesson> =
            batch.iter().zip(&fresh).filter(is_final).map(|(_, lesson)| lesson).collect();
        if !lasting.is_empty() {
            cache_error = cache_error.or(cache.append(&lasting).err());
        }
        known.extend(fresh.into_iter().map(|lesson| (lesson.commit.clone(), lesson)));
    }
    (commits.iter().filter_map(|commit| known.remove(&commit.id.to_string())).collect(), cache_error)
}
