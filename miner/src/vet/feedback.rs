//! Decides from people's responses what becomes of a template (Precfix, section 4.2).

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

pub use super::family_votes::FamilyTally;
use crate::model::State;

/// What mining found weighs as much as this many votes.
const MINED_WEIGHT: f64 = 10.0;

/// Suggestions are ignored for many reasons besides being wrong, so it takes this many to halve
/// a template's rank.
const IGNORED_TO_HALVE: f64 = 20.0;

/// With this many votes for it, a template goes on speaking even if mining loses faith in it.
const ENDORSEMENTS: usize = 3;

/// A rejection no longer counts once the template has made this many further suggestions.
const REJECTION_LIFE: usize = 150;

/// An applied suggestion does not answer a rejection that comes this many suggestions later.
const APPLIED_LIFE: usize = 40;

/// What a 👍 and an applied suggestion weigh against rejections that nobody has seconded. Even a poor
/// template has some of its suggestions applied, so a 👍 says more. The simulation in the tests chose
/// these weights and the two lives.
const THUMB_WEIGHT: f64 = 3.0;
const APPLIED_WEIGHT: f64 = 0.6;

/// One person's response to one suggestion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vote {
    /// Identifies the person, whatever name they go by.
    pub voter: u64,
    /// Whether they can write to the repository. Anyone can react on a public one.
    pub can_write: bool,
    /// What they think.
    pub stance: Stance,
}

/// Whether a suggestion was right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    /// 👍
    For,
    /// 👎
    Against,
}

/// What became of the code that a suggestion was about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It is still there.
    #[default]
    Open,
    /// It got the fix, by the button or by hand.
    Applied,
    /// It was removed or rewritten, which says nothing about the suggestion.
    Gone,
    /// It was merged as it was.
    Ignored,
}

/// Everything that came of one suggestion.
#[derive(Clone, Copy, Debug)]
pub struct Response<'a> {
    repository: u64,
    votes: &'a [Vote],
    outcome: Outcome,
}

impl<'a> Response<'a> {
    /// `repository` is any number that tells repositories apart.
    pub fn new(repository: u64, votes: &'a [Vote], outcome: Outcome) -> Self {
        Self { repository, votes, outcome }
    }
}

/// How much rejection retires a template.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Thresholds {
    /// Rejections that are enough when they come from two people or more.
    pub rejections: usize,
    /// Rejections that are enough from one person, who may be a project's only maintainer.
    pub lone_rejections: usize,
    /// Rejections must also exceed this share of the votes: a busy template collects some anyway.
    pub share: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { rejections: 3, lone_rejections: 5, share: 0.25 }
    }
}

impl Thresholds {
    /// The rejections that retire a template, when they come from so many people.
    pub(super) fn needed(&self, rejecters: usize) -> usize {
        if rejecters > 1 { self.rejections } else { self.lone_rejections }
    }
}

/// Some responses, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sum {
    pub approvals: usize,
    /// Those of the approvals that are a 👍.
    pub thumbs: usize,
    pub rejections: usize,
    pub rejecters: usize,
    pub rejecting_repositories: usize,
    /// Whether several people rejected the same suggestion.
    pub is_seconded: bool,
}

/// What one suggestion got from those who count.
struct Ballot {
    repository: u64,
    thumbs: usize,
    rejecters: Vec<u64>,
    outcome: Outcome,
}

impl Ballot {
    fn of(Response { repository, votes, outcome }: Response<'_>) -> Self {
        let mut rejects = BTreeMap::<u64, bool>::new();
        for vote in votes.iter().filter(|vote| vote.can_write) {
            *rejects.entry(vote.voter).or_default() |= vote.stance == Stance::Against;
        }
        let rejecters =
            Vec::from_iter(rejects.iter().filter(|(_, rejects)| **rejects).map(|(voter, _)| *voter));
        Self { repository, thumbs: rejects.len() - rejecters.len(), rejecters, outcome }
    }

    fn is_ignored(&self) -> bool {
        self.outcome == Outcome::Ignored && self.thumbs == 0 && self.rejecters.is_empty()
    }
}

impl Sum {
    /// Rejections count from one position on, and applied suggestions from another.
    fn of(ballots: &[Ballot], rejections_from: usize, applied_from: usize) -> Self {
        let rejected = || ballots[rejections_from..].iter().filter(|each| !each.rejecters.is_empty());
        let applied = ballots[applied_from..].iter().filter(|each| each.outcome == Outcome::Applied).count();
        let thumbs = ballots.iter().map(|each| each.thumbs).sum();
        Self {
            approvals: thumbs + applied,
            thumbs,
            rejections: rejected().map(|each| each.rejecters.len()).sum(),
            rejecters: BTreeSet::from_iter(rejected().flat_map(|each| &each.rejecters)).len(),
            rejecting_repositories: BTreeSet::from_iter(rejected().map(|each| each.repository)).len(),
            is_seconded: rejected().any(|each| each.rejecters.len() > 1),
        }
    }

    fn is_disputed(&self, share: f64) -> bool {
        let rejections = self.rejections as f64;
        let outweighs = |approvals: f64| rejections > (approvals + rejections) * share;
        let weighed =
            THUMB_WEIGHT * self.thumbs as f64 + APPLIED_WEIGHT * (self.approvals - self.thumbs) as f64;
        outweighs(self.approvals as f64) && (self.is_seconded || outweighs(weighed))
    }

    fn verdict(&self, thresholds: &Thresholds) -> Option<State> {
        match self.is_disputed(thresholds.share) {
            true if self.rejections >= thresholds.needed(self.rejecters) => Some(State::Retired),
            true if self.rejections >= 2 => Some(State::Probation),
            true => None,
            false => (self.approvals >= ENDORSEMENTS).then_some(State::Active),
        }
    }
}

/// The responses that count for one template.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub(super) all: Sum,
    /// Without what has faded. It decides the state.
    pub(super) recent: Sum,
    ignored: usize,
}

impl Tally {
    /// Only people with write access count, and each once per suggestion; one who voted both ways
    /// counts as against. An applied suggestion is one more vote for it. For a verdict, `responses`
    /// must come oldest first.
    pub fn of<'a>(responses: impl IntoIterator<Item = Response<'a>>) -> Self {
        let ballots = Vec::from_iter(responses.into_iter().map(Ballot::of));
        let rejections_from = ballots.len().saturating_sub(REJECTION_LIFE);
        // Counted back from the last rejection, so that no template is retired by time alone.
        let last = ballots.iter().rposition(|each| !each.rejecters.is_empty());
        let applied_from = last
            .filter(|last| *last >= rejections_from)
            .map_or(0, |last| (last + 1).saturating_sub(APPLIED_LIFE));
        Self {
            all: Sum::of(&ballots, 0, 0),
            recent: Sum::of(&ballots, rejections_from, applied_from),
            ignored: ballots.iter().filter(|each| each.is_ignored()).count(),
        }
    }

    /// How many votes are for it, applied suggestions among them.
    pub fn approvals(&self) -> usize {
        self.all.approvals
    }

    /// How many votes are against it.
    pub fn rejections(&self) -> usize {
        self.all.rejections
    }

    /// Whether more votes are for it than against it. Its family's rejections then leave it alone.
    pub fn is_voted_for(&self) -> bool {
        self.recent.approvals > self.recent.rejections
    }

    /// The state that one repository's responses call for there, if any. `all` is the tally of every
    /// repository: a few votes from elsewhere keep an unlucky start from ending a good template,
    /// and no number of them overrules a repository that goes on rejecting it.
    pub fn local_verdict(&self, all: &Self, thresholds: &Thresholds) -> Option<State> {
        let own = self.recent;
        let borrowed = all.approvals().saturating_sub(self.approvals()).min(own.rejections).min(ENDORSEMENTS);
        Sum { approvals: own.approvals + borrowed, ..own }.verdict(thresholds)
    }

    /// The state that all repositories' responses call for everywhere. Rejections from one
    /// repository alone are that repository's business.
    pub fn shared_verdict(&self, thresholds: &Thresholds) -> Option<State> {
        let is_widespread = self.recent.rejecting_repositories > 1;
        self.recent.verdict(thresholds).filter(|state| *state == State::Active || is_widespread)
    }

    /// The confidence that mining gave, moved by the votes.
    pub fn confidence(&self, mined: f64) -> f64 {
        (mined * MINED_WEIGHT + self.approvals() as f64)
            / (MINED_WEIGHT + (self.approvals() + self.rejections()) as f64)
    }

    /// What to order suggestions by, highest first. Being ignored lowers this and nothing else.
    pub fn rank(&self, mined: f64) -> f64 {
        let heeded = IGNORED_TO_HALVE + self.approvals() as f64;
        self.confidence(mined) * heeded / (heeded + self.ignored as f64)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Sum { approvals, rejections, rejecters, .. } = self.recent;
        let (all, age) = (approvals + rejections, if self.recent == self.all { "" } else { "recent " });
        let votes = format!("{all} {age}{}", if all == 1 { "vote" } else { "votes" });
        match rejecters {
            _ if all == 0 => write!(f, "no {age}votes"),
            0 => write!(f, "{votes} for, and none against"),
            1 => write!(f, "{rejections} of {votes} against, from 1 person"),
            people => write!(f, "{rejections} of {votes} against, from {people} people"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each string is one suggestion: `-A` is A against, `+A` is A for, and a person in lower case
    /// has no write access. `applied` and `ignored` are outcomes, and `elsewhere` another repository.
    fn tally(suggestions: &[&str]) -> Tally {
        let vote = |word: &str| Vote {
            voter: word.as_bytes()[1].into(),
            can_write: word.as_bytes()[1].is_ascii_uppercase(),
            stance: if word.starts_with('-') { Stance::Against } else { Stance::For },
        };
        let votes: Vec<Vec<_>> = (suggestions.iter())
            .map(|words| words.split(' ').filter(|word| word.len() == 2).map(vote).collect())
            .collect();
        Tally::of(suggestions.iter().zip(&votes).map(|(words, votes)| {
            let outcome = match words {
                _ if words.contains("applied") => Outcome::Applied,
                _ if words.contains("ignored") => Outcome::Ignored,
                _ => Outcome::Open,
            };
            Response::new(words.contains("elsewhere").into(), votes, outcome)
        }))
    }

    fn verdict(suggestions: &[&str]) -> Option<State> {
        tally(suggestions).recent.verdict(&Thresholds::default())
    }

    fn retires(suggestions: &[&str]) -> bool {
        verdict(suggestions) == Some(State::Retired)
    }

    #[test]
    fn three_rejections_from_two_people_retire_and_two_mean_probation() {
        assert!(retires(&["-A -B -C"]));
        assert!(retires(&["-A -B", "-A"]));
        assert_eq!(verdict(&["-A -B"]), Some(State::Probation));
        assert_eq!(verdict(&["-A"]), None);
        assert_eq!(verdict(&[]), None);
    }

    #[test]
    fn one_person_needs_five() {
        assert!(!retires(&["-A"; 4]));
        assert!(retires(&["-A"; 5]));
    }

    #[test]
    fn rejections_must_be_over_a_quarter_of_the_votes_and_applying_is_a_vote() {
        assert!(retires(&["-A -B -C", "+D +E +F", "+D +E +F", "+D +E"]));
        assert!(!retires(&["-A -B -C", "+D +E +F", "+D +E +F", "+D +E +F"]));
        assert!(!retires(&["-A -B -C", "+D +E +F", "+D +E +F", "+D +E applied"]));
    }

    #[test]
    fn old_rejections_fade_and_three_new_ones_still_retire() {
        let after =
            |pause: usize, last: &'static str| [vec!["-A -B"], vec!["ignored"; pause], vec![last]].concat();

        assert!(retires(&after(148, "-C")));
        assert_eq!(verdict(&after(149, "-C")), None);
        assert!(retires(&after(500, "-A -B -C")));
        assert_eq!(tally(&after(149, "-C")).to_string(), "1 of 1 recent vote against, from 1 person");
    }

    #[test]
    fn a_thumb_up_answers_a_rejection_that_nobody_seconded() {
        assert!(retires(&["-A", "-B", "+D +E", "-C"]));
        assert!(!retires(&["-A", "-B", "+D +E +F", "-C"]));
        assert!(retires(&["-A -B", "+D +E +F", "-C"]));
        let applied = |times| [vec!["applied"; times], vec!["-A", "-B", "+D +E", "-C"]].concat();
        assert!(retires(&applied(4)) && !retires(&applied(5)));
    }

    #[test]
    fn suggestions_that_were_applied_long_before_do_not_answer_rejections() {
        let (applied, pause, rejected) = (["applied"; 9], ["ignored"; 40], ["-A -B -C"]);

        assert!(retires(&[&applied[..], &pause, &rejected].concat()));
        assert!(!retires(&[&applied[..], &rejected, &pause].concat()));
    }

    #[test]
    fn people_without_write_access_neither_retire_nor_save_a_template() {
        assert!(!retires(&["-A -B -c -d -e"]));
        assert!(retires(&["-A -B -C +d +e +f +g +h +i +j +k +l +m"]));
    }

    #[test]
    fn a_person_counts_once_per_suggestion() {
        assert_eq!(tally(&["-A -A +A +B +B"]).to_string(), "1 of 2 votes against, from 1 person");
    }

    #[test]
    fn rejections_in_one_repository_decide_nothing_for_the_others() {
        let shared = |suggestions| tally(suggestions).shared_verdict(&Thresholds::default());

        assert_eq!(shared(&["-A -B -C", "+D elsewhere"]), None);
        assert_eq!(shared(&["-A -B", "-C elsewhere"]), Some(State::Retired));
        assert_eq!(shared(&["applied", "applied", "+A"]), Some(State::Active));
    }

    #[test]
    fn votes_from_elsewhere_count_but_only_three() {
        let local = |own| tally(own).local_verdict(&tally(&["applied"; 50]), &Thresholds::default());

        assert_eq!(local(&["-A -B -C", "+D +E +F", "+D +E"]), Some(State::Retired));
        assert_eq!(local(&["-A -B -C", "+D +E +F", "+D +E +F"]), Some(State::Active));
    }

    #[test]
    fn being_ignored_lowers_the_rank_and_nothing_else() {
        let ignored = tally(&["ignored"; 20]);

        assert_eq!((ignored.rank(0.5), ignored.confidence(0.5)), (0.25, 0.5));
        assert_eq!(verdict(&["ignored"; 1000]), None);
        assert!(tally(&["applied"]).confidence(0.5) > 0.5 && tally(&["-A"]).confidence(0.5) < 0.5);
    }
}
