//! What every step of one review works with, and the choice of the suggestions that are wanted.

use std::sync::Arc;

use miner::Suggestion;

use super::code::Code;
use super::recorder::Recorder;
use crate::config::policy::Policy;
use crate::github::{Pull, Thread};
use crate::jobs::{Installation, Inventory};
use crate::model::{PullId, Repository};
use crate::service::{Learned, state};
use crate::store::Decisions;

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
    pub decisions: Decisions,
    pub policy: Policy,
    pub code: Code,
}

impl ReviewContext<'_> {
    pub fn recorder(&self) -> Recorder<'_> {
        Recorder {
            records: &self.installation.comment_records,
            pull: self.id,
            templates: self.learned.templates(),
        }
    }

    /// The suggestions that neither people nor settings have silenced, best first. They are filtered
    /// after matching: otherwise a similar template would take the place of a rejected one, and make
    /// the same point. It blocks.
    pub fn wanted(&self) -> anyhow::Result<Vec<Suggestion>> {
        let suggestions = &self.code.suggestions;
        let records =
            if suggestions.is_empty() { Vec::new() } else { self.installation.comment_records.all()? };
        let (former, mut ranked) = (self.installation.folder.former_templates()?, Vec::new());
        // The miner gives each template's suggestions together.
        for group in suggestions.chunk_by(|a, b| a.template == b.template) {
            let Some(template) = self.learned.templates().get(&group[0].template) else { continue };
            let (state, _) = state::state_in_force(template, Some(self.repository.id), &self.decisions);
            let lineage = template.lineage();
            let tally = state::tally(&lineage, &self.decisions, &records);
            let ids = state::ids(&lineage, &records, &former);
            for mut suggestion in group.iter().filter(|_| state.speaks()).cloned() {
                suggestion.confidence = tally.confidence(template.confidence());
                if ids.iter().all(|id| {
                    self.policy.wants(&suggestion.path, id, template.family(), suggestion.confidence)
                }) && self
                    .policy
                    .admits(&suggestion, self.learned.templates(), &|path| self.code.read(path))
                {
                    ranked.push((state, tally.rank(template.confidence()) + template.urgency(), suggestion));
                }
            }
        }
        ranked.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        Ok(ranked.into_iter().map(|(.., suggestion)| suggestion).collect())
    }
}
