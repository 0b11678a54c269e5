//! Turns the responses to suggestions into decisions about templates and families, as pure functions.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use miner::feedback::{FamilyTally, Response, Tally, Thresholds};
use miner::{Lineage, State};

use crate::model::{CommentRecord, RepositoryId};
use crate::store::{Decider, Decision, Decisions, family_lineage};

/// One repository, or all for None.
type Scope = Option<RepositoryId>;

/// Those of a template's or family's records that count. In each repository, those are the ones that
/// were posted since a person last restored or promoted it.
pub(super) fn counted<'r>(
    subject: &Lineage,
    decisions: &Decisions,
    records: impl IntoIterator<Item = &'r CommentRecord>,
) -> Vec<&'r CommentRecord> {
    let mut starts = BTreeMap::new();
    let counts = |record: &&CommentRecord| {
        let repository = record.pull.repository;
        let start = || decisions.put_to_work_at(subject, Some(repository));
        Some(record.posted_at) > *starts.entry(repository).or_insert_with(start)
    };
    let mut counted = Vec::from_iter(records.into_iter().filter(counts));
    counted.sort_by_key(|record| record.posted_at);
    counted
}

pub(super) fn responses<'r>(records: &[&'r CommentRecord], scope: Scope) -> Vec<Response<'r>> {
    let within = records.iter().filter(|record| scope.is_none_or(|id| id == record.pull.repository));
    within.map(|record| record.response()).collect()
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

/// A template or a family, with all its records.
struct Subject<'a> {
    lineage: &'a Lineage,
    title: &'a str,
    records: &'a [&'a CommentRecord],
}

impl Subject<'_> {
    /// `judge` gives the state that the responses in a scope call for, and the reason.
    fn reconsider(
        &self,
        decisions: &mut Decisions,
        thresholds: &mut impl FnMut(Scope) -> Option<Thresholds>,
        judge: impl Fn(Scope, &Thresholds) -> (Option<State>, String),
    ) {
        let repositories = BTreeSet::from_iter(self.records.iter().map(|record| record.pull.repository));
        for scope in repositories.into_iter().map(Some).chain([None]) {
            // Overruled and faded rejections count here too, so the number falls only when someone
            // takes a rejection back.
            let rejections = Tally::of(responses(self.records, scope)).rejections();
            let thresholds = if rejections > 0 { thresholds(scope) } else { Some(Thresholds::default()) };
            let Some((state, reason)) = thresholds.map(|thresholds| judge(scope, &thresholds)) else {
                continue;
            };

            let bearing = decisions.since_last_word(self.lineage, scope);
            let last = bearing.iter().find(|each| each.by != Decider::Person && each.repository == scope);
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
                    title: self.title.to_owned(),
                    state,
                    takes_back: None,
                    repository: scope,
                    reason,
                    by: Decider::Responses { rejections },
                    command: None,
                    template: self.lineage.clone(),
                });
            }
        }
    }
}

/// Adds a decision wherever the responses now call for another state than they did. `thresholds`
/// gives None while a repository's settings cannot be read, and nothing is decided there meanwhile.
pub fn reconsider(
    decisions: &mut Decisions,
    records: &[CommentRecord],
    mut thresholds: impl FnMut(Scope) -> Option<Thresholds>,
) {
    let answered = Vec::from_iter(records.iter().filter(|record| record.is_journaled));
    let mut families = BTreeMap::<&str, Vec<Vec<&CommentRecord>>>::new();
    for CommentRecord { template, title, family, .. } in latest(&answered) {
        let own = Vec::from_iter(answered.iter().copied().filter(|record| record.template.meets(template)));
        let counted = counted(template, decisions, own.iter().copied());
        let all = Tally::of(responses(&counted, None));
        let judge = |scope: Scope, thresholds: &Thresholds| match scope {
            None => (all.shared_verdict(thresholds), all.to_string()),
            Some(_) => {
                let tally = Tally::of(responses(&counted, scope));
                (tally.local_verdict(&all, thresholds), tally.to_string())
            }
        };
        Subject { lineage: template, title, records: &own }.reconsider(decisions, &mut thresholds, judge);
        if let Some(family) = family {
            families.entry(family).or_default().push(counted);
        }
    }
    for (family, members) in families {
        let lineage = family_lineage(family);
        let members =
            Vec::from_iter(members.into_iter().map(|records| counted(&lineage, decisions, records)));
        let judge = |scope: Scope, thresholds: &Thresholds| {
            let members = Vec::from_iter(members.iter().map(|records| responses(records, scope)));
            let tally = FamilyTally::of(&members, thresholds);
            (if scope.is_some() { tally.local_verdict() } else { tally.shared_verdict() }, tally.to_string())
        };
        let own =
            Vec::from_iter(answered.iter().copied().filter(|each| each.family.as_deref() == Some(family)));
        Subject { lineage: &lineage, title: &family_title(family), records: &own }.reconsider(
            decisions,
            &mut thresholds,
            judge,
        );
    }
}

/// What stands for a family where a template would have its title.
pub fn family_title(family: &str) -> String {
    format!("the family `{family}`")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::store::Step;

    /// A suggestion at some second, rejected by these people.
    fn rejected(id: &str, pairs: &[&str], repository: u64, second: i64, voters: &[u64]) -> CommentRecord {
        let votes = Vec::from_iter(
            voters.iter().map(|voter| json!({ "voter": voter, "can_write": true, "stance": "against" })),
        );
        serde_json::from_value(json!({
            "pull": { "repository": repository, "number": second }, "key": "", "template": { "id": id, "pairs": pairs },
            "title": "", "family": "leak", "posted_at": Timestamp::from_second(second).unwrap(), "places": [], "comment": "deleted",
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

        (0..3).for_each(|_| assert_eq!(state_after(&mut decisions, &records, 1), Some(State::Retired)));
        assert_eq!(decisions.since_last_word(&records[2].template, Some(RepositoryId(1))).len(), 1);
    }

    #[test]
    fn rejections_still_count_elsewhere_once_a_person_has_retired_the_template_here() {
        let records = [rejected("x", &[], 1, 1, &[1, 2]), rejected("x", &[], 2, 2, &[3])];
        let mut decisions = Decisions::default();
        let (template, here) = (records[0].template.clone(), Some(RepositoryId(1)));
        decisions.add(Decision::by_person(template, "", Step::Retire, here, String::new()));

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

    fn family_after(records: &[CommentRecord], repository: u64) -> Option<State> {
        let mut decisions = Decisions::default();
        reconsider(&mut decisions, records, |_| Some(Thresholds::default()));
        decisions.in_force(&family_lineage("leak"), Some(RepositoryId(repository)))?.state
    }

    /// A suggestion of each of so many templates, in one repository, rejected by these people.
    fn each_rejected(templates: i64, repository: u64, voters: &[u64]) -> Vec<CommentRecord> {
        (0..templates)
            .map(|at| rejected(&format!("{repository}-{at}"), &[], repository, at, voters))
            .collect()
    }

    #[test]
    fn a_family_goes_on_probation_and_then_retires_as_rejections_spread_over_its_templates() {
        let after = |templates, voters| family_after(&each_rejected(templates, 1, voters), 1);

        assert_eq!(after(1, &[1, 2, 3, 4, 5, 6, 7]), None);
        assert_eq!([after(2, &[1, 2]), after(2, &[1, 2, 3, 4])], [Some(State::Probation); 2]);
        assert_eq!(after(3, &[1, 2]), Some(State::Retired));
        assert_eq!(
            [4, 5, 10].map(|many| after(many, &[1])),
            [None, Some(State::Probation), Some(State::Retired)]
        );
    }

    #[test]
    fn a_family_retires_everywhere_only_once_two_repositories_reject_it() {
        let mut records = each_rejected(3, 1, &[1, 2]);
        assert_eq!(family_after(&records, 3), None);

        records.extend(each_rejected(1, 2, &[3]));

        assert_eq!(family_after(&records, 3), Some(State::Retired));
    }
}
