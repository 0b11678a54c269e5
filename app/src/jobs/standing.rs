//! Where a template stands once people have had their say, as pure functions.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use miner::feedback::{Tally, Thresholds};
use miner::{Lineage, State, Template};

use crate::github::RepositoryId;
use crate::store::{Decider, Decision, Decisions, Finding};

/// A template's state in one repository or in all, and the decision behind it unless that is mining's.
pub fn state_in_force<'d>(
    template: &Template,
    repository: Option<RepositoryId>,
    decisions: &'d Decisions,
) -> (State, Option<&'d Decision>) {
    let decision = decisions.in_force(&template.lineage(), repository);
    match decision.and_then(|decision| decision.state) {
        // Doubt is no reason to speak.
        Some(State::Probation) if !template.state().speaks() => (template.state(), None),
        decided => (decided.unwrap_or(template.state()), decision),
    }
}

/// The responses to a template's suggestions since a person last decided about it in `scope`.
pub fn tally<'f>(
    template: &Lineage,
    scope: Option<RepositoryId>,
    decisions: &Decisions,
    findings: impl IntoIterator<Item = &'f Finding>,
) -> Tally {
    let bearing = decisions.since_last_word(template, scope);
    let since = bearing.last().filter(|decision| decision.by == Decider::Person).map(|decision| decision.at);
    let counted = (findings.into_iter()).filter(|finding| {
        finding.is_journaled && Some(finding.posted_at) > since && finding.template.meets(template)
    });
    Tally::of(counted.map(Finding::response))
}

/// Adds a decision wherever the responses now call for another state than they did.
pub fn reconsider(
    decisions: &mut Decisions,
    findings: &[Finding],
    mut thresholds: impl FnMut(Option<RepositoryId>) -> Thresholds,
) {
    let answered = || findings.iter().filter(|finding| finding.is_journaled);
    let templates: BTreeMap<&str, &Finding> =
        answered().map(|finding| (finding.template.id(), finding)).collect();
    for Finding { template, title, .. } in templates.into_values() {
        let own: Vec<&Finding> = answered().filter(|finding| finding.template.meets(template)).collect();
        let repositories: BTreeSet<_> = own.iter().map(|finding| Some(finding.pull.repository)).collect();
        let all = tally(template, None, decisions, own.iter().copied());
        for scope in repositories.into_iter().chain([None]) {
            let within =
                own.iter().copied().filter(|finding| scope.is_none_or(|id| id == finding.pull.repository));
            let tally = tally(template, scope, decisions, within);
            let thresholds = if tally.rejections() > 0 { thresholds(scope) } else { Thresholds::default() };
            let state = if scope.is_some() {
                tally.local_verdict(&all, &thresholds)
            } else {
                tally.shared_verdict(&thresholds)
            };

            let bearing = decisions.since_last_word(template, scope);
            let last = bearing
                .iter()
                .find(|decision| decision.by != Decider::Person && decision.repository == scope);
            let is_settled = match last.map(|last| (last.state, last.by)) {
                // Only taking a rejection back undoes a retirement.
                Some((Some(State::Retired), Decider::Responses { rejections }))
                    if tally.rejections() >= rejections =>
                {
                    true
                }
                earlier => earlier.and_then(|(state, _)| state) == state,
            };
            if !is_settled {
                decisions.add(Decision {
                    at: Timestamp::now(),
                    title: title.clone(),
                    state,
                    repository: scope,
                    reason: tally.to_string(),
                    by: Decider::Responses { rejections: tally.rejections() },
                    template: template.clone(),
                });
            }
        }
    }
}
