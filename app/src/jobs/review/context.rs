//! What every step of one review works with, and the choice of the suggestions that are wanted.

use std::sync::Arc;

use miner::Suggestion;

use super::code::Code;
use super::ledger::Ledger;
use crate::config::policy::Policy;
use crate::github::{Pull, Thread};
use crate::jobs::{Installation, Roster};
use crate::model::{PullId, Repository};
use crate::service::{Learned, state};
use crate::store::Decisions;

/// What a pull request's review is called among its writes.
pub const REVIEW: &str = "review";

pub struct Case<'a> {
    pub installation: &'a Installation,
    pub roster: &'a Roster,
    pub repository: &'a Repository,
    pub thread: Thread<'a>,
    pub id: PullId,
    pub pull: Pull,
    pub learned: Arc<Learned>,
    pub decisions: Decisions,
    pub policy: Policy,
    pub code: Code,
}

impl Case<'_> {
    pub fn ledger(&self) -> Ledger<'_> {
        Ledger { findings: &self.installation.findings, pull: self.id, templates: self.learned.templates() }
    }

    /// The suggestions that neither people nor settings have silenced, best first. They are dropped
    /// after matching, or a runner-up would make the rejected point again in its place. It blocks.
    pub fn wanted(&self) -> anyhow::Result<Vec<Suggestion>> {
        let suggestions = &self.code.suggestions;
        let findings = if suggestions.is_empty() { Vec::new() } else { self.installation.findings.all()? };
        let (former, mut ranked) = (self.installation.folder.former_templates()?, Vec::new());
        // The miner gives each template's suggestions together.
        for group in suggestions.chunk_by(|a, b| a.template == b.template) {
            let Some(template) = self.learned.templates().get(&group[0].template) else { continue };
            let (state, _) = state::state_in_force(template, Some(self.repository.id), &self.decisions);
            let lineage = template.lineage();
            let tally = state::tally(&lineage, &self.decisions, &findings);
            let ids = state::ids(&lineage, &findings, &former);
            for mut suggestion in group.iter().filter(|_| state.speaks()).cloned() {
                suggestion.confidence = tally.confidence(template.confidence());
                if ids.iter().all(|id| self.policy.wants(&suggestion.path, id, suggestion.confidence))
                    && self.policy.admits(&suggestion, &|path| self.code.read(path))
                {
                    ranked.push((state, tally.rank(template.confidence()) + template.urgency(), suggestion));
                }
            }
        }
        ranked.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        Ok(ranked.into_iter().map(|(.., suggestion)| suggestion).collect())
    }
}
