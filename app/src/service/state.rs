//! Works out a template's state from mining, votes and people's decisions, as pure functions.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use miner::feedback::{Tally, Thresholds};
use miner::{Lineage, State, Template};

use crate::model::{CommentRecord, RepositoryId};
use crate::store::{Decider, Decision, Decisions};

/// A template's state in one repository, or in all for None. The decision that set it is returned too,
/// unless the state comes from mining.
pub fn state_in_force<'d>(
    template: &Template,
    repository: Option<RepositoryId>,
    decisions: &'d Decisions,
) -> (State, Option<&'d Decision>) {
    let lineage = template.lineage();
    let decision = decisions.in_force(&lineage, repository);
    match decision.and_then(|decision| decision.state) {
        // Probation must not activate a template that mining left silent.
        Some(State::Probation)
            if !template.state().speaks() && decisions.put_to_work_at(&lineage, repository).is_none() =>
        {
            (template.state(), None)
        }
        decided => (decided.unwrap_or(template.state()), decision),
    }
}

/// Counts the responses to a template's suggestions. In each repository, only comments posted since a
/// person last activated the template count.
pub fn tally<'f>(
    template: &Lineage,
    decisions: &Decisions,
    records: impl IntoIterator<Item = &'f CommentRecord>,
) -> Tally {
    let mut starts = BTreeMap::new();
    let counts = |record: &&CommentRecord| {
        let repository = record.pull.repository;
        let start = || decisions.put_to_work_at(template, Some(repository));
        record.is_journaled
            && record.template.meets(template)
            && Some(record.posted_at) > *starts.entry(repository).or_insert_with(start)
    };
    Tally::of(records.into_iter().filter(counts).map(CommentRecord::response))
}

/// Every id that a template is known to have had. Settings may name it by any of them.
pub fn ids<'a>(
    template: &'a Lineage,
    records: &'a [CommentRecord],
    former: &'a [Lineage],
) -> BTreeSet<&'a str> {
    let earlier = records.iter().map(|each| &each.template).chain(former).filter(|each| each.meets(template));
    earlier.chain([template]).map(Lineage::id).collect()
}

/// The latest record of each template. Two older forms that mining has merged would otherwise each
/// count a part of the votes, and overturn the decision on the whole.
fn latest<'f>(answered: &[&'f CommentRecord]) -> Vec<&'f CommentRecord> {
    let mut newest_first = answered.to_vec();
    newest_first.sort_by_key(|record| std::cmp::Reverse(record.posted_at));
    let (mut ids, mut kept) = (BTreeSet::new(), Vec::<&CommentRecord>::new());
    for record in newest_first.into_iter().filter(|record| ids.insert(record.template.id())) {
        if kept.iter().all(|newer| !newer.template.meets(&record.template)) {
            kept.push(record);
        }
    }
    kept
}

/// Adds a decision wherever the responses now call for another state than they did. `thresholds`
/// gives None while a repository's settings cannot be read, and nothing is decided there meanwhile.
pub fn reconsider(
    decisions: &mut Decisions,
    records: &[CommentRecord],
    mut thresholds: impl FnMut(Option<RepositoryId>) -> Option<Thresholds>,
) {
    let answered: Vec<&CommentRecord> = records.iter().filter(|record| record.is_journaled).collect();
    for CommentRecord { template, title, .. } in latest(&answered) {
        let own: Vec<&CommentRecord> =
            answered.iter().copied().filter(|record| record.template.meets(template)).collect();
        let repositories: BTreeSet<_> = own.iter().map(|record| Some(record.pull.repository)).collect();
        let all = tally(template, decisions, own.iter().copied());
        for scope in repositories.into_iter().chain([None]) {
            let within =
                own.iter().copied().filter(|record| scope.is_none_or(|id| id == record.pull.repository));
            // Overruled rejections count here too, so the number falls only when someone takes a
            // rejection back.
            let rejections = Tally::of(within.clone().map(CommentRecord::response)).rejections();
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
    fn rejected(id: &str, pairs: &[&str], repository: u64, second: i64, voters: &[u64]) -> CommentRecord {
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

    fn state_after(decisions: &mut Decisions, records: &[CommentRecord], repository: u64) -> Option<State> {
        reconsider(decisions, records, |_| Some(Thresholds::default()));
        decisions.in_force(&records.last()?.template, Some(RepositoryId(repository)))?.state
    }

    #[test]
    fn votes_on_two_templates_that_were_merged_retire_the_result_for_good() {
        let records = [
            rejected("x", &["1"], 1, 1, &[1]),
            rejected("z", &["2"], 1, 2, &[1]),
            rejected("y", &["1", "2"], 1, 3, &[2]),
        ];
        let mut decisions = Decisions::default();

        assert_eq!(ids(&records[2].template, &records[..1], &[]), BTreeSet::from(["x", "y"]));
        (0..3).for_each(|_| assert_eq!(state_after(&mut decisions, &records, 1), Some(State::Retired)));
        assert_eq!(decisions.since_last_word(&records[2].template, Some(RepositoryId(1))).len(), 1);
    }

    #[test]
    fn rejections_still_count_elsewhere_once_a_person_has_retired_the_template_here() {
        let records = [rejected("x", &[], 1, 1, &[1, 2]), rejected("x", &[], 2, 2, &[3])];
        let mut decisions = Decisions::default();
        let (template, here) = (records[0].template.clone(), Some(RepositoryId(1)));
        decisions.add(Decision::by_person(template, "", State::Retired, here, String::new()));

        assert_eq!(state_after(&mut decisions, &records, 3), Some(State::Retired));
    }

    #[test]
    fn rejections_that_a_restore_overruled_count_nowhere() {
        let mut records = vec![rejected("x", &[], 1, 1, &[1, 2, 3])];
        let mut decisions = Decisions::default();
        assert_eq!(state_after(&mut decisions, &records, 1), Some(State::Retired));
        let retirement = decisions.in_force(&records[0].template, Some(RepositoryId(1))).unwrap().clone();
        decisions.add(Decision { state: Some(State::Active), by: Decider::Person, ..retirement });

        records.push(rejected("x", &[], 2, 2, &[4]));

        assert_eq!([1, 2].map(|id| state_after(&mut decisions, &records, id)), [Some(State::Active), None]);
    }
}
