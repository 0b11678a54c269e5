//! What one repository brings to mining, apart from its vetting counts.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use super::cache::CacheFile;
use super::{Meter, Options, Progress, Stage, mined_commits};
use crate::advisory::security;
use crate::learn::pair::{Extent, MinedCommit};
use crate::learn::rename::{self, Renames};
use crate::learn::survey::{Findings, Usages, survey};
use crate::model::{CommitId, Error, KnownRepository, Profile, SkipReason, Template, date_of};
use crate::repo::{Snapshot, Source};
use crate::vet::{self, Dates};

#[derive(Serialize, Deserialize)]
pub(crate) struct RepositoryData {
    pub known: KnownRepository,
    pub is_upstream: bool,
    /// Where learning stops.
    pub head: String,
    pub commits: usize,
    /// Only those with a pair, a mend or a revert, and without what mining has no use for. Oldest first.
    pub mined_commits: Vec<MinedCommit>,
    /// Oldest first. The pairs have followed them, and so have today's names.
    pub renames: Vec<Renames>,
    pub usages: Usages,
    pub findings: Findings,
    /// `None` where the cache can give them again, since they grow with the commits.
    pub dates: Option<Dates>,
    pub skipped: BTreeMap<SkipReason, usize>,
    pub warnings: Vec<String>,
    /// Some of its objects could not be read.
    pub is_damaged: bool,
    #[serde(with = "crate::model::as_toml")]
    pub security: Vec<Template>,
}

pub(super) fn unwritten(source: &Source, error: &io::Error) -> String {
    format!(
        "the cache for {} could not be written, so the next run will read it all again: {error}",
        source.name
    )
}

impl RepositoryData {
    /// The commit at which learning stops.
    pub fn head_of(source: &Source, options: &Options) -> Result<CommitId, Error> {
        let Some(until) = options.until else { return Ok(source.head) };
        let nothing = || Error::NothingBefore {
            path: source.repository.path().to_owned(),
            date: date_of(until.as_second()),
        };
        source.repository.reader().last_before(source.head, until.as_second())?.ok_or_else(nothing)
    }

    /// `is_to_travel` if it will be counted where this cache is not.
    pub fn read(
        source: &Source,
        options: &Options,
        is_to_travel: bool,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Self, Error> {
        let source = &source.for_one_stage()?;
        let (head, cache) =
            (Self::head_of(source, options)?, CacheFile::at_head(options, &source.key, "part"));
        let is_current = |data: &Self| {
            data.head == head.to_string() && data.is_upstream == source.is_upstream && !is_to_travel
        };
        let mut data = match cache.load::<Self>().pop().filter(is_current) {
            Some(known) => known,
            None => {
                let (mut data, is_final) = Self::extract(source, head, options, progress)?;
                let dates = data.dates.take();
                // What a shallow or partial clone lacks may come later.
                let is_kept = is_final
                    && data.warnings.is_empty()
                    && options.cache.is_some()
                    && cache.replace(&[&data]).is_ok();
                Self { dates: dates.filter(|_| is_to_travel || !is_kept), ..data }
            }
        };
        (data.known.name, data.known.origin) = (source.name.clone(), source.repository.origin());
        match security::templates(source, options.until) {
            Ok(found) => data.security = found,
            Err(error) => {
                data.is_damaged |= matches!(error, Error::Git { .. });
                data.warnings.push(format!("the advisories of {} were not traced: {error}", source.name))
            }
        }
        Ok(data)
    }

    /// Also says whether the survey of the present code is whole, and was saved.
    fn extract(
        source: &Source,
        head: CommitId,
        options: &Options,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<(Self, bool), Error> {
        let snapshot = Snapshot::of_commit(&source.repository, head)?;
        let (name, commits) = (&source.name, source.repository.reader().history(head)?);
        let identity = source.repository.identity(&commits);
        let (mut mined_commits, cache_error) = mined_commits(source, &commits, options, progress);

        let mut warnings = Vec::from_iter(cache_error.map(|error| unwritten(source, &error)));
        if source.repository.is_shallow() {
            warnings.push(format!(
                "{name} is a shallow clone, so little can be learned; run `git fetch --unshallow` in it"
            ));
        }
        let damaged = mined_commits.iter().filter(|mined| mined.is_damaged()).count();
        if damaged > 0 {
            let (noun, verb) = if damaged == 1 { ("commit", "was") } else { ("commits", "were") };
            warnings.push(format!("{name} lacks files of {damaged} {noun}, which {verb} skipped; if it is a partial clone, clone it again without `--filter`"));
        }
        let (dates, mut skipped) = (vet::dates(&mined_commits), BTreeMap::new());
        let survey = match options.profile == Profile::Default && !source.is_upstream {
            true => Survey::of(source, &snapshot, &vet::maturity(&mined_commits, &dates), options, progress),
            false => Survey { is_whole: !snapshot.is_damaged(), is_saved: true, ..Survey::default() },
        };
        let renames = snapshot.with_project(|today| rename::follow(&mut mined_commits, today));
        for mined in &mut mined_commits {
            std::mem::take(&mut mined.skipped)
                .into_iter()
                .for_each(|(reason, count)| *skipped.entry(reason).or_default() += count as usize);
            (mined.written, mined.extent) = (Vec::new(), Extent::default());
            mined.pairs.retain(|pair| !(source.is_upstream && pair.is_internal));
        }
        mined_commits
            .retain(|mined| !mined.pairs.is_empty() || !mined.mends.is_empty() || mined.reverts.is_some());
        mined_commits.shrink_to_fit();

        let known = KnownRepository {
            key: source.key.clone(),
            name: name.clone(),
            roots: identity.roots,
            origin: identity.origin,
        };
        let (head, is_upstream, commits) = (head.to_string(), source.is_upstream, commits.len());
        Ok((
            Self {
                known,
                is_upstream,
                head,
                commits,
                mined_commits,
                renames,
                usages: survey.usages,
                findings: survey.findings,
                dates: Some(dates),
                skipped,
                warnings,
                is_damaged: damaged > 0 || !survey.is_whole,
                security: Vec::new(),
            },
            survey.is_whole && survey.is_saved,
        ))
    }
}

#[derive(Default)]
struct Survey {
    usages: Usages,
    findings: Findings,
    is_whole: bool,
    is_saved: bool,
}

impl Survey {
    fn of(
        source: &Source,
        snapshot: &Snapshot,
        is_mature: &dyn Fn(Option<u32>) -> bool,
        options: &Options,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Self {
        let cache = CacheFile::at_head(options, &source.key, "habits");
        let meter = Meter::start(Stage::Surveying, &source.name, snapshot.java_files().len(), progress);
        let mut file_cache = cache.load().pop().unwrap_or_default();
        let (usages, findings, is_whole) = survey(snapshot, &mut file_cache, is_mature, &|| meter.advance());
        Self { usages, findings, is_whole, is_saved: is_whole && cache.replace(&[file_cache]).is_ok() }
    }
}
