//! Learns from the older part of a history and reviews the rest, so that a team can judge Precfix
//! before it has said anything.

use std::collections::BTreeSet;

use miner::{Options, Replayed, Reviewer, Sibling, Source};

use super::detectors;
use crate::config::policy::Policy;
use crate::model::RepositoryId;
use crate::store::{BackTest, Folder, Said};

/// The share of the commits that is held back, in tenths, and the most that is worth the time.
const HELD_BACK: usize = 3;
const MAX_COMMITS: usize = 5000;

/// A repository to be reviewed, or only to be learned from.
pub struct Participant {
    pub id: RepositoryId,
    pub source: Source,
    /// None if it is only learned from.
    pub policy: Option<Policy>,
}

/// Saves a back-test for each participant that has a policy. `public` holds the keys of the
/// repositories whose code everyone may see. It blocks.
pub fn run(
    participants: &[Participant],
    public: BTreeSet<String>,
    mut options: Options,
    folder: &Folder,
) -> anyhow::Result<()> {
    let times =
        participants.iter().filter_map(|each| each.source.repository().times(each.source.head()).ok());
    let mut times = Vec::from_iter(times.flatten());
    times.sort();
    let held_back = (times.len() * HELD_BACK).div_ceil(10).min(MAX_COMMITS);
    let Some(&since) = times.get(times.len() - held_back) else { return Ok(()) };
    options.until = Some(since);

    let all = Vec::from_iter(participants.iter().map(|each| each.source.clone()));
    let siblings = all.iter().filter_map(Sibling::of).map(|sibling| sibling.before(since));
    let reviewer =
        Reviewer::new(miner::mine(&all, &options, &|_| {}).templates).confined(public).beside(siblings);
    let sources = BTreeSet::from_iter(participants.iter().map(|each| each.id));
    for Participant { id, source, policy } in participants {
        let Some(policy) = policy else { continue };
        let replay = miner::back_test(&reviewer, source, since, &options)
            .inspect_err(|error| tracing::warn!("cannot back-test {}: {error}", source.name()));
        let (has_failed, replay) = (replay.is_err(), replay.unwrap_or_default());
        let wanted = replay
            .suggestions
            .into_iter()
            .filter(|each| policy.admits(&each.suggestion, reviewer.templates(), &|path| source.read(path)));
        let said = wanted.map(|Replayed { commit, time, adopted_in, suggestion, .. }| Said {
            commit,
            at: time,
            adopted_in,
            template: suggestion.template,
            title: suggestion.title,
            path: suggestion.path,
            line: suggestion.start_line,
            original: suggestion.original,
            replacement: suggestion.replacement,
        });
        folder.save_back_test(
            *id,
            &BackTest {
                sources: sources.clone(),
                detectors: detectors::DIGEST.clone(),
                since,
                until: source
                    .repository()
                    .times(source.head())
                    .ok()
                    .and_then(|times| times.into_iter().max()),
                commits: replay.commits,
                incomplete: replay.incomplete,
                too_large: replay.too_large,
                has_failed,
                said: said.collect(),
            },
        )?;
    }
    Ok(())
}
