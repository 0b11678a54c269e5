//! What every step of one review works with, and the choice of the suggestions that are wanted.

use std::sync::Arc;

use miner::feedback::Outcome;
use miner::{State, Suggestion};

use super::code::Code;
use super::recorder::Recorder;
use crate::config::policy::Policy;
use crate::github::{Pull, Thread};
use crate::jobs::{Installation, Inventory};
use crate::model::{CommentRecord, PullId, Repository, RepositoryId};
use crate::service::Learned;
use crate::service::state::{Ledger, Venue};

/// The name under which `once` tracks the posting of a review.
pub const REVIEW: &str = "review";

pub struct ReviewContext<'a> {
    pub installation: &'a Installation,
    pub inventory: &'a Inventory,
    pub repository: &'a Repository,
    pub thread: Thread<'a>,
    pub id: PullId,
    pub pull: Pull,
    pub learned: Arc<Learned>,
    pub policy: Policy,
    pub code: Code,
}

/// A template's scope is left to the matcher, which also knows the module.
fn venue(id: RepositoryId, policy: &Policy) -> Venue<'_> {
    Venue { id, key: None, policy: Some(policy) }
}

impl ReviewContext<'_> {
    pub fn recorder(&self) -> Recorder<'_> {
        Recorder {
            records: &self.installation.comment_records,
            pull: self.id,
            templates: self.learned.templates(),
        }
    }

    fn venue(&self) -> Venue<'_> {
        venue(self.repository.id, &self.policy)
    }

    /// The suggestions that neither people nor settings have silenced, best first. They are filtered
    /// after matching: otherwise a similar template would take the place of a rejected one, and make
    /// the same point. It blocks.
    pub fn wanted(&mut self, has_history: bool) -> anyhow::Result<Vec<Suggestion>> {
        if self.code.suggestions.is_empty() && !has_history {
            return Ok(Vec::new());
        }
        let ledger = Arc::new(self.installation.ledger()?);
        let (known, id, policy) = (Arc::clone(&ledger), self.repository.id, self.policy.clone());
        self.code.heed(move |template, path| {
            let case = known.case(template);
            case.is_wanted_in(path, template, &case.ruling(template, venue(id, &policy)), &policy)
        })?;
        let (suggestions, mut ranked) = (&self.code.suggestions, Vec::new());
        // The miner gives each template's suggestions together.
        for group in suggestions.chunk_by(|a, b| a.template == b.template) {
            let Some(template) = self.learned.templates().get(&group[0].template) else { continue };
            let case = ledger.case(template);
            let ruling = case.ruling(template, self.venue());
            let is_wanted = |Suggestion { path, .. }: &&Suggestion| {
                case.is_wanted_in(path, template, &ruling, &self.policy)
                    && self.policy.covers(path, &|path| self.code.read(path))
            };
            for mut suggestion in group.iter().filter(is_wanted).cloned() {
                suggestion.confidence = case.tally.confidence(template.confidence());
                let rank = case.tally.rank(template.confidence()) + template.urgency();
                ranked.push((ruling.decided, rank, suggestion));
            }
        }
        ranked.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        Ok(ranked.into_iter().map(|(.., suggestion)| suggestion).collect())
    }

    /// How many of these comments still apply: their mistake is there, and their template is not
    /// retired. It blocks.
    pub fn still_open(&self, records: &[CommentRecord]) -> anyhow::Result<usize> {
        let open = Vec::from_iter(records.iter().filter(|record| record.outcome == Outcome::Open));
        let ledger = if open.is_empty() { Ledger::default() } else { self.installation.ledger()? };
        let ruling = |record: &CommentRecord| match self.learned.templates().successor(&record.template) {
            Some(template) => ledger.case(template).ruling(template, self.venue()),
            None => ledger.case_of_record(record).ruling_of_unseen(self.venue()),
        };
        Ok(open.into_iter().filter(|record| ruling(record).decided != State::Retired).count())
    }
}
