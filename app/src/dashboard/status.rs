//! A template's status for one reader: its state in their repositories, and the feedback there.

use std::collections::HashMap;

use miner::feedback::Tally;
use miner::{Lineage, State, Template, TemplateSet};
use serde_json::{Value, json};

use super::host::Repo;
use super::view::View;
use crate::model::CommentRecord;
use crate::service::state::state_in_force;
use crate::store::{Decider, Decision, Decisions};

pub struct Status<'v> {
    pub state: State,
    pub reason: String,
    /// The repositories in which it has another state.
    pub exceptions: Vec<(&'v Repo, State)>,
}

impl Status<'_> {
    pub fn state_in(&self, repository: &Repo) -> State {
        self.exceptions
            .iter()
            .find(|(each, _)| each.id == repository.id)
            .map_or(self.state, |(_, state)| *state)
    }
}

impl View {
    pub fn status(&self, template: &Template, within: Option<&Repo>, decisions: &Decisions) -> Status<'_> {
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
        Status {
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

/// The records of each template, by the id that it has now.
pub struct Feedback(HashMap<String, Vec<CommentRecord>>);

impl Feedback {
    pub fn new(records: Vec<CommentRecord>, set: &TemplateSet) -> Self {
        let (mut by_id, mut successors) = (HashMap::<String, Vec<CommentRecord>>::new(), HashMap::new());
        for record in records {
            let successor = |lineage: &Lineage| set.successor(lineage).map(|template| template.id());
            if let Some(id) = *successors
                .entry(record.template.id().to_owned())
                .or_insert_with(|| successor(&record.template))
            {
                by_id.entry(id.to_owned()).or_default().push(record);
            }
        }
        Self(by_id)
    }

    pub fn of(&self, template: &Template) -> &[CommentRecord] {
        self.0.get(template.id()).map_or(&[], Vec::as_slice)
    }

    pub fn tally(&self, template: &Template) -> Tally {
        Tally::of(self.of(template).iter().map(CommentRecord::response))
    }
}

/// A template as a line of a list.
pub fn row(template: &Template, status: &Status<'_>, feedback: &Feedback) -> Value {
    let (evidence, tally) = (template.evidence(), feedback.tally(template));
    json!({
        "id": template.id(), "title": template.title(), "state": status.state, "exceptions": status.exceptions.len(),
        "patch_type": template.patch_type(), "confidence": (template.confidence() * 100.0).round() as u8,
        "fixes": evidence.fixes.len(), "left_alone": evidence.left_alone, "is_taught": evidence.taught,
        "is_built_in": template.detector().is_some(), "by_analogy": evidence.by_analogy, "for_tests": template.is_for_tests(),
        "suggestions": feedback.of(template).len(), "approvals": tally.approvals(), "rejections": tally.rejections(),
    })
}
