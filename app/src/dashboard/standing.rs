//! Where a template stands for one reader: its state in their repositories, and their feedback.

use std::collections::HashMap;

use miner::feedback::Tally;
use miner::{Lineage, State, Template, TemplateSet};
use serde_json::{Value, json};

use super::host::Repo;
use super::view::View;
use crate::model::Finding;
use crate::service::state::state_in_force;
use crate::store::{Decider, Decision, Decisions};

pub struct Standing<'v> {
    pub state: State,
    pub reason: String,
    /// The repositories in which it has another state.
    pub exceptions: Vec<(&'v Repo, State)>,
}

impl Standing<'_> {
    pub fn state_in(&self, repository: &Repo) -> State {
        self.exceptions
            .iter()
            .find(|(each, _)| each.id == repository.id)
            .map_or(self.state, |(_, state)| *state)
    }
}

impl View {
    pub fn standing(
        &self,
        template: &Template,
        within: Option<&Repo>,
        decisions: &Decisions,
    ) -> Standing<'_> {
        let mut reached = self.repositories.iter().filter(|repository| template.reaches(&repository.key));
        let within = within.or(reached.next().filter(|_| reached.next().is_none()));
        let (state, decision) = state_in_force(template, within.map(|repository| repository.id), decisions);
        let decided = if within.is_none() {
            decisions.repositories_with(&template.lineage())
        } else {
            Default::default()
        };
        let states = decided
            .into_iter()
            .filter_map(|id| Some((self.repository(id)?, state_in_force(template, Some(id), decisions).0)));
        Standing {
            state,
            reason: decision.map_or(template.reason(), |decision| self.reason(decision)).to_owned(),
            exceptions: states.filter(|(_, there)| *there != state).collect(),
        }
    }

    /// A reason for the whole installation may speak of any of its repositories.
    pub fn reason<'d>(&self, decision: &'d Decision) -> &'d str {
        match decision.by {
            _ if self.sees_all || decision.repository.is_some() => &decision.reason,
            Decider::Person => "it was decided for the whole organization",
            Decider::Responses { .. } => "the votes of the whole organization decided it",
        }
    }
}

/// The findings of each template, by the id that it has now.
pub struct Feedback(HashMap<String, Vec<Finding>>);

impl Feedback {
    pub fn new(findings: Vec<Finding>, set: &TemplateSet) -> Self {
        let (mut by_id, mut successors) = (HashMap::<String, Vec<Finding>>::new(), HashMap::new());
        for finding in findings {
            let successor = |lineage: &Lineage| set.successor(lineage).map(|template| template.id());
            if let Some(id) = *successors
                .entry(finding.template.id().to_owned())
                .or_insert_with(|| successor(&finding.template))
            {
                by_id.entry(id.to_owned()).or_default().push(finding);
            }
        }
        Self(by_id)
    }

    pub fn of(&self, template: &Template) -> &[Finding] {
        self.0.get(template.id()).map_or(&[], Vec::as_slice)
    }

    pub fn tally(&self, template: &Template) -> Tally {
        Tally::of(self.of(template).iter().map(Finding::response))
    }
}

/// A template as a line of a list.
pub fn row(template: &Template, standing: &Standing<'_>, feedback: &Feedback) -> Value {
    let (evidence, tally) = (template.evidence(), feedback.tally(template));
    json!({
        "id": template.id(), "title": template.title(), "state": standing.state, "exceptions": standing.exceptions.len(),
        "patch_type": template.patch_type(), "confidence": (template.confidence() * 100.0).round() as u8,
        "fixes": evidence.fixes.len(), "left_alone": evidence.left_alone, "is_taught": evidence.taught,
        "by_analogy": evidence.by_analogy, "for_tests": template.is_for_tests(),
        "suggestions": feedback.of(template).len(), "approvals": tally.approvals(), "rejections": tally.rejections(),
    })
}
