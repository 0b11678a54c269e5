//! Reads a repository's commits, each only once.

use std::io;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cache::CacheFile;
use super::{Meter, Options, Progress, Stage};
use crate::learn::pair::{MinedCommit, extract};
use crate::model::Profile;
use crate::repo::{Commit, Source};

/// Neighbouring commits share blobs and trees, so each thread takes a run of them.
const COMMITS_PER_TASK: usize = 32;

/// At most this much work is lost to an interruption.
const COMMITS_PER_SAVE: usize = 2048;

/// What each commit teaches, from the cache where it has one.
pub(crate) fn mined_commits(
    source: &Source,
    commits: &[Commit],
    options: &Options,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> (Vec<MinedCommit>, Option<io::Error>) {
    let kind = if options.profile == Profile::Paper { "paper-lessons" } else { "lessons" };
    let cache = CacheFile::new(options.cache.as_deref(), &source.key, kind);
    let mut known: FxHashMap<String, MinedCommit> =
        cache.load::<MinedCommit>().into_iter().map(|mined| (mined.commit.clone(), mined)).collect();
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
        let fresh: Vec<MinedCommit> =
            batch.par_chunks(COMMITS_PER_TASK).with_max_len(1).flat_map_iter(read).collect();
        // At a shallow clone's edge the parent is missing, and the result changes when it arrives.
        let is_final = |(commit, mined): &(&&Commit, &MinedCommit)| {
            !mined.is_damaged() && commit.is_root == commit.parents.is_empty()
        };
        let lasting: Vec<&MinedCommit> =
            batch.iter().zip(&fresh).filter(is_final).map(|(_, mined)| mined).collect();
        if !lasting.is_empty() {
            cache_error = cache_error.or(cache.append(&lasting).err());
        }
        known.extend(fresh.into_iter().map(|mined| (mined.commit.clone(), mined)));
    }
    (commits.iter().filter_map(|commit| known.remove(&commit.id.to_string())).collect(), cache_error)
}
