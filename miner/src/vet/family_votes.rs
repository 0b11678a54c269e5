//! Adds up the responses to the templates of one family, so that a team that rejects a kind of
//! suggestion need not vote each of its templates down.

use std::fmt;

use super::feedback::{Response, Tally, Thresholds};
use crate::model::State;

/// Rejections of fewer templates say something about those, and nothing about their family.
const TEMPLATES_FOR_PROBATION: usize = 2;
const TEMPLATES_TO_RETIRE: usize = 3;

/// The responses that count for one family.
#[derive(Clone, Copy, Debug)]
pub struct FamilyTally {
    approvals: usize,
    rejections: usize,
    rejected_templates: usize,
    rejecters: usize,
    rejecting_repositories: usize,
    /// The rejections that would retire one template.
    needed: usize,
    share: f64,
}

impl FamilyTally {
    /// `members` has the responses to each template, oldest first. No template brings more votes of
    /// either kind than would retire it, so that a busy one does not decide for all. The rejections of
    /// one that people vote for are left out.
    pub fn of(members: &[Vec<Response<'_>>], thresholds: &Thresholds) -> Self {
        let tallies = Vec::from_iter(members.iter().map(|responses| Tally::of(responses.iter().copied())));
        let is_rejected = |tally: &Tally| tally.recent.rejections > 0 && !tally.is_voted_for();
        let rejected = || tallies.iter().zip(members).filter(|(tally, _)| is_rejected(tally));
        let together = Tally::of(rejected().flat_map(|(_, responses)| responses).copied());
        let needed = thresholds.needed(together.all.rejecters);
        Self {
            approvals: tallies.iter().map(|tally| tally.approvals().min(needed)).sum(),
            rejections: rejected().map(|(tally, _)| tally.recent.rejections.min(needed)).sum(),
            rejected_templates: rejected().count(),
            rejecters: together.all.rejecters,
            rejecting_repositories: together.all.rejecting_repositories,
            needed,
            share: thresholds.share.max(0.5),
        }
    }

    /// The state that one repository's responses call for there, if any.
    pub fn local_verdict(&self) -> Option<State> {
        let reaches =
            |rejections, templates| self.rejections >= rejections && self.rejected_templates >= templates;
        if self.rejections as f64 <= (self.approvals + self.rejections) as f64 * self.share {
            None
        } else if reaches(2 * self.needed, TEMPLATES_TO_RETIRE) {
            Some(State::Retired)
        } else {
            reaches(self.needed, TEMPLATES_FOR_PROBATION).then_some(State::Probation)
        }
    }

    /// The state that all repositories' responses call for everywhere, once two have rejected it.
    pub fn shared_verdict(&self) -> Option<State> {
        self.local_verdict().filter(|_| self.rejecting_repositories > 1)
    }
}

impl fmt::Display for FamilyTally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rejections, rejected_templates: templates, rejecters, .. } = *self;
        if rejections == 0 {
            return f.write_str("no votes against");
        }
        let votes = self.approvals + rejections;
        let votes = format!("{rejections} of {votes} {}", if votes == 1 { "vote" } else { "votes" });
        let people = if rejecters == 1 { "person" } else { "people" };
        write!(f, "{votes} against, on {templates} of its templates, from {rejecters} {people}")
    }
}
