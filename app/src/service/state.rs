//! Where a template stands once people have had their say, as pure functions.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use miner::feedback::{Tally, Thresholds};
use miner::{Lineage, State, Template};

use crate::model::{Finding, RepositoryId};
use crate::store::{Decider, Decision, Decisions};

/// A template's state in one repository or in all, and the decision behind it unless that is mining's.
pub fn state_in_force<'d>(
    template: &Template,
    repository: Option<RepositoryId>,
    decisions: &'d Decisions,
) -> (State, Option<&'d Decision>) {
    let lineage = template.lineage();
    let decision = decisions.in_force(&lineage, repository);
    match decision.and_then(|decision| decision.state) {
        // Doubt is no reason to speak.
        Some(State::Probation)
            if !template.state().speaks() && decisions.put_to_work_at(&lineage, repository).is_none() =>
        {
            (template.state(), None)
        }
        decided => (decided.unwrap_or(template.state()), decision),
    }
}

/// The responses to a template's suggestions, each since a person last put it to work in its repository.
pub fn tally<'f>(
    template: &Lineage,
    decisions: &Decisions,
    findings: impl IntoIterator<Item = &'f Finding>,
) -> Tally {
    let mut starts = BTreeMap::new();
    let counts = |finding: &&Finding| {
        let repository = finding.pull.repository;
        let start = || decisions.put_to_work_at(template, Some(repository));
        finding.is_journaled
            && finding.template.meets(template)
            && Some(finding.posted_at) > *starts.entry(repository).or_insert_with(start)
    };
    Tally::of(findings.into_iter().filter(counts).map(Finding::response))
}

/// Every id that a template is known to have had. Settings may name it by any of them.
pub fn ids<'a>(template: &'a Lineage, findings: &'a [Finding], former: &'a [Lineage]) -> BTreeSet<&'a str> {
    let earlier =
        findings.iter().map(|each| &each.template).chain(former).filter(|each| each.meets(template));
    earlier.chain([template]).map(Lineage::id).collect()
}

/// The latest finding of each template. Two older forms that mining has merged would otherwise each
/// count a part of the votes, and overturn the decision on the whole.
fn latest<'f>(answered: &[&'f Finding]) -> Vec<&'f Finding> {
    let mut newest_first = answered.to_vec();
    newest_first.sort_by_key(|finding| std::cmp::Reverse(finding.posted_at));
    let (mut ids, mut kept) = (BTreeSet::new(), Vec::<&Finding>::new());
    for finding in newest_first.into_iter().filter(|finding| ids.insert(finding.template.id())) {
        if kept.iter().all(|newer| !newer.template.meets(&finding.template)) {
            kept.push(finding);
        }
    }
    kept
}

/// Adds a decision wherever the responses now call for another state than they did. `thresholds`
/// gives None while a repository's settings cannot be read, and nothing is decided there meanwhile.
pub fn reconsider(
    decisions: &mut Decisions,
    findings: &[Finding],
    mut thresholds: impl FnMut(Option<RepositoryId>) -> Option<Thresholds>,
) {
    let answered: Vec<&Finding> = findings.iter().filter(|finding| finding.is_journaled).collect();
    for Finding { template, title, .. } in latest(&answered) {
        let own: Vec<&Finding> =
            answered.iter().copied().filter(|finding| finding.template.meets(template)).collect();
        let repositories: BTreeSet<_> = own.iter().map(|finding| Some(finding.pull.repository)).collect();
        let all = tally(template, decisions, own.iter().copied());
        for scope in repositories.into_iter().chain([None]) {
            let within =
                own.iter().copied().filter(|finding| scope.is_none_or(|id| id == finding.pull.repository));
            // Overruled ones too, so that only taking a rejection back makes them fewer.
            let rejections = Tally::of(within.clone().map(Finding::response)).rejections();
            let tally = tally(template, decisions, within);
            let thresholds = if rejections > 0 { thresholds(scope) } else { Some(Thresholds::default()) };
            let Some(thresholds) = thresholds else { continue };
            let state = if scope.is_some() {
                tally.local_verdict(&all, &thresholds)
            } else {
                all.shared_verdict(&thresholds)
            };

            let bearing = decisions.since_last_word(template, scope);
            let last = bearing
                .iter()
                .find(|decision| decision.by != Decider::Person && decision.repository == scope);
            let is_settled = match last.map(|last| (last.state, last.by)) {
                Some((Some(State::Retired), Decider::Responses { rejections: then }))
                    if rejections >= then =>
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
                    by: Decider::Responses { rejections },
                    command: None,
                    template: template.clone(),
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A suggestion at some second, rejected by these people.
    fn rejected(id: &str, pairs: &[&str], repository: u64, second: i64, voters: &[u64]) -> Finding {
        let votes = Vec::from_iter(
            voters.iter().map(|voter| json!({ "voter": voter, "can_write": true, "stance": "against" })),
        );
        serde_json::from_value(json!({
            "pull": { "repository": repository, "number": second }, "key": "", "template": { "id": id, "pairs": pairs },
            "title": "", "posted_at": Timestamp::from_second(second).unwrap(), "places": [], "comment": "deleted",
            "outcome": "open", "closed_at": null, "votes": votes, "is_journaled": true,
        }))
        .unwrap()
    }

    fn state_after(decisions: &mut Decisions, findings: &[Finding], repository: u64) -> Option<State> {
        reconsider(decisions, findings, |_| Some(Thresholds::default()));
        decisions.in_force(&findings.last()?.template, Some(RepositoryId(repository)))?.state
    }

    #[test]
    fn votes_on_two_templates_that_were_merged_retire_the_result_for_good() {
        let findings = [
            rejected("x", &["1"], 1, 1, &[1]),
            rejected("z", &["2"], 1, 2, &[1]),
            rejected("y", &["1", "2"], 1, 3, &[2]),
        ];
        let mut decisions = Decisions::default();

        assert_eq!(ids(&findings[2].template, &findings[..1], &[]), BTreeSet::from(["x", "y"]));
        (0..3).for_each(|_| assert_eq!(state_after(&mut decisions, &findings, 1), Some(State::Retired)));
        assert_eq!(decisions.since_last_word(&findings[2].template, Some(RepositoryId(1))).len(), 1);
    }

    #[test]
    fn rejections_still_count_elsewhere_once_a_person_has_retired_the_template_here() {
        let findings = [rejected("x", &[], 1, 1, &[1, 2]), rejected("x", &[], 2, 2, &[3])];
        let mut decisions = Decisions::default();
        let (template, here) = (findings[0].template.clone(), Some(RepositoryId(1)));
        decisions.add(Decision::by_person(template, "", State::Retired, here, String::new()));

        assert_eq!(state_after(&mut decisions, &findings, 3), Some(State::Retired));
    }

    #[test]
    fn rejections_that_a_restore_overruled_count_nowhere() {
        let mut findings = vec![rejected("x", &[], 1, 1, &[1, 2, 3])];
        let mut decisions = Decisions::default();
        assert_eq!(state_after(&mut decisions, &findings, 1), Some(State::Retired));
        let retirement = decisions.in_force(&findings[0].template, Some(RepositoryId(1))).unwrap().clone();
        decisions.add(Decision { state: Some(State::Active), by: Decider::Person, ..retirement });

        findings.push(rejected("x", &[], 2, 2, &[4]));

        assert_eq!([1, 2].map(|id| state_after(&mut decisions, &findings, id)), [Some(State::Active), None]);
    }
}
