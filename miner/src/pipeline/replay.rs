//! Back-tests the pipeline: learns from the past, and reviews each later commit as it came.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::mine::{Meter, Options, Progress, Stage, mined_commits};
use crate::learn::pair::{MinedCommit, Pair};
use crate::model::{Error, PatchType, Profile};
use crate::repo::{Commit, Source, file_name, is_own_java};
use crate::review::{Places, Review, Reviewer, Suggestion};

/// A suggestion on a past commit. It serializes as a line of `replay --format json`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Replayed {
    /// The repository's name.
    pub repo: String,
    /// The commit that was reviewed.
    pub commit: String,
    /// When it was made.
    #[serde(skip)]
    pub time: jiff::Timestamp,
    /// The later commit that made the suggested change.
    pub adopted_in: Option<String>,
    /// What would have been said.
    #[serde(flatten)]
    pub suggestion: Suggestion,
}

/// What would have been said about one repository.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Replay {
    /// How many commits were reviewed. Merges are not.
    pub commits: usize,
    /// Oldest first; a template speaks once for each commit.
    pub suggestions: Vec<Replayed>,
    /// How many of the commits fixed a bug.
    pub fixes: usize,
    /// For each of those whose change a template suggested on its parent, that template's id.
    pub foreseen: Vec<String>,
    /// How many commits could not be reviewed in full, because the clone lacks their files.
    pub incomplete: usize,
    /// How many were not reviewed, because they are past the limits.
    pub too_large: usize,
}

/// Reviews each commit of a repository that was made from `since` on. For a fair test, the
/// reviewer's templates are mined with [`Options::until`] set to the same moment. Its siblings are read
/// as they were just before then.
pub fn replay(
    reviewer: &Reviewer,
    source: &Source,
    since: jiff::Timestamp,
    options: &Options,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<Replay, Error> {
    run(reviewer, source, since, options, true, progress)
}

/// As [`replay`], but leaves [`Replay::foreseen`] empty. That spares it both sides of every bug fix.
pub fn back_test(
    reviewer: &Reviewer,
    source: &Source,
    since: jiff::Timestamp,
    options: &Options,
) -> Result<Replay, Error> {
    run(reviewer, source, since, options, false, &|_| {})
}

fn run(
    reviewer: &Reviewer,
    source: &Source,
    since: jiff::Timestamp,
    options: &Options,
    wants_foreseen: bool,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<Replay, Error> {
    let source = &source.for_one_stage()?;
    let (reviewer, reader) = (&reviewer.with_siblings_before(since), source.repository.reader());
    let learned =
        reader.last_before(source.head, since.as_second())?.map(|cut| reader.history(cut)).transpose()?;
    let learned: FxHashSet<_> = learned.into_iter().flatten().map(|commit| commit.id).collect();
    let mut later = reader.history(source.head)?;
    later.retain(|commit| {
        commit.parents.len() == 1 && commit.time >= since.as_second() && !learned.contains(&commit.id)
    });

    // What people really changed is read in full, whichever profile is on trial.
    let (mined_commits, _) =
        mined_commits(source, &later, &Options { profile: Profile::Default, ..options.clone() }, progress);
    let mut edits: FxHashMap<u64, Vec<(usize, &Pair)>> = FxHashMap::default();
    for (position, mined) in mined_commits.iter().enumerate() {
        mined.pairs.iter().for_each(|pair| edits.entry(pair.site).or_default().push((position, pair)));
    }
    let Source { repository, key, .. } = source;
    let meter = Meter::start(Stage::Reviewing, &source.name, later.len(), progress);
    let review = |(commit, mined): (&Commit, &MinedCommit)| match has_no_java(mined) {
        true => Ok(Review::default()),
        false => reviewer.review_commits(repository, key, [commit.parents[0], commit.id], Places::First),
    };
    let reviews: Vec<_> =
        later.par_iter().zip(&mined_commits).map(review).inspect(|_| meter.advance()).collect();

    let commented = first_comments(&reviews);
    let removals = |(position, (commit, mined)): (usize, (&Commit, &MinedCommit))| {
        // Mining lists no paths for a large fix.
        let paths = &mined.extent.paths;
        let may_adopt = paths.is_empty() && !commented.is_empty()
            || paths.iter().any(|path| commented.get(file_name(path)).is_some_and(|first| *first < position));
        let is_asked = mined.class.patch_type == PatchType::Bug && (wants_foreseen || may_adopt);
        let removed = is_asked.then(|| reviewer.removed_by(repository, key, [commit.parents[0], commit.id]));
        // A commit that cannot be read is reported by its review.
        removed.and_then(Result::ok).unwrap_or_default()
    };
    let removed = later.par_iter().zip(&mined_commits).enumerate().map(removals).collect();
    let trial = Trial { reviewer, source, mined_commits: &mined_commits, edits, removed, wants_foreseen };
    let steps = reviews.into_par_iter().enumerate();
    let steps = steps.map(|(position, review)| trial.commit(position, &later[position], review?));

    let mut replay = Replay { commits: later.len(), ..Replay::default() };
    for step in steps.collect::<Vec<_>>() {
        let step = step.unwrap_or_else(|error| match error {
            Error::TooLarge(_) => Replay { too_large: 1, ..Replay::default() },
            _ => Replay { incomplete: 1, ..Replay::default() },
        });
        replay.suggestions.extend(step.suggestions);
        replay.foreseen.extend(step.foreseen);
        replay.fixes += step.fixes;
        replay.incomplete += step.incomplete;
        replay.too_large += step.too_large;
    }
    Ok(replay)
}

/// Whether mining read the whole commit, and met no Java file.
fn has_no_java(mined: &MinedCommit) -> bool {
    mined.extent.files == 0 && mined.skipped.is_empty()
}

/// The position of the first commit with a suggestion in each file. A site goes by its file's name alone.
fn first_comments(reviews: &[Result<Review, Error>]) -> FxHashMap<&str, usize> {
    let mut first = FxHashMap::default();
    for (position, review) in reviews.iter().enumerate() {
        for suggestion in review.iter().flat_map(|review| &review.suggestions) {
            first.entry(file_name(&suggestion.path)).or_insert(position);
        }
    }
    first
}

struct Trial<'a> {
    reviewer: &'a Reviewer,
    source: &'a Source,
    mined_commits: &'a [MinedCommit],
    /// Each later edit by its site, with the position of its commit.
    edits: FxHashMap<u64, Vec<(usize, &'a Pair)>>,
    /// For each commit, the findings that it removed without making a rule's patch.
    removed: Vec<Vec<Suggestion>>,
    wants_foreseen: bool,
}

impl Trial<'_> {
    fn commit(&self, position: usize, commit: &Commit, review: Review) -> Result<Replay, Error> {
        let name = &self.source.name;
        let mut spoken = FxHashSet::default();
        let suggestions =
            review.suggestions.into_iter().filter(|suggestion| spoken.insert(suggestion.template.clone()));
        let replayed = suggestions.map(|suggestion| {
            let adopted = self.made_in(&suggestion).find(|&later| later > position);
            let adopted_in = adopted.map(|later| self.mined_commits[later].commit.clone());
            let time = jiff::Timestamp::from_second(commit.time).unwrap_or_default();
            Replayed { repo: name.clone(), commit: commit.id.to_string(), time, adopted_in, suggestion }
        });
        let is_fix = self.mined_commits[position].class.patch_type == PatchType::Bug;
        Ok(Replay {
            commits: 1,
            suggestions: replayed.collect(),
            fixes: usize::from(is_fix),
            foreseen: Vec::from_iter(if is_fix && self.wants_foreseen {
                self.foreseen(position, commit)?
            } else {
                None
            }),
            incomplete: usize::from(self.mined_commits[position].is_damaged() || review.is_incomplete),
            too_large: 0,
        })
    }

    /// The positions of the commits that made a suggestion's change at its site.
    fn made_in(&self, suggestion: &Suggestion) -> impl Iterator<Item = usize> {
        let edits = self.edits.get(&suggestion.site).into_iter().flatten();
        edits
            .filter(|(_, pair)| {
                self.reviewer
                    .templates()
                    .get(&suggestion.template)
                    .is_some_and(|template| template.rule().is_some_and(|rule| rule.is_made_by(&pair.shape)))
            })
            .map(|(position, _)| *position)
            .chain(
                (0..self.removed.len()).filter(|&position| {
                    self.removed[position].iter().any(|gone| gone.site == suggestion.site)
                }),
            )
    }

    fn foreseen(&self, position: usize, commit: &Commit) -> Result<Option<String>, Error> {
        if let Some(gone) = self.removed[position].first() {
            return Ok(Some(gone.template.clone()));
        }
        let speaking =
            || self.reviewer.templates().templates().iter().filter(|template| template.state.speaks());
        if !self.mined_commits[position].pairs.iter().any(|pair| {
            speaking().any(|template| template.rule().is_some_and(|rule| rule.is_made_by(&pair.shape)))
        }) {
            return Ok(None);
        }
        let reader = self.source.repository.reader();
        let parent = reader.commit(commit.parents[0])?;
        let changes =
            reader.changes(Some(&parent), commit)?.into_iter().filter(|change| is_own_java(&change.path));
        let files: Vec<_> = changes.filter_map(|change| Some((change.path, change.before?))).collect();
        // Trying a patch out is what costs, so only the places that the commit edited are tried.
        let is_edited = |site| self.mined_commits[position].pairs.iter().any(|pair| pair.site == site);
        let review =
            self.reviewer.check_files(&self.source.key, &files, &reader.project(&parent), &is_edited);
        Ok(review
            .suggestions
            .into_iter()
            .find(|suggestion| self.made_in(suggestion).any(|made| made == position))
            .map(|suggestion| suggestion.template))
    }
}
