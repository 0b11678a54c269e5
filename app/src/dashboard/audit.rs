//! The audit log, as far as it concerns the reader's repositories.

use std::cmp::Reverse;

use miner::State;
use serde_json::json;

use super::access::Visit;
use super::refusal::Answer;
use super::view::paged;
use crate::store::{Act, Decider, Decision, family_named};

const PAGE: usize = 50;

/// What votes decide is kept with the decisions alone, since no person did it.
fn act_of_votes(decision: &Decision) -> Act {
    let did = match decision.state {
        Some(State::Retired) => "retired",
        Some(State::Probation) => "put on probation",
        Some(_) => "endorsed",
        None => "no longer decide the state of",
    };
    let act = Act::new("Votes", did, decision.repository).on(decision.template.id(), &decision.title);
    Act { at: decision.at, ..act.with(&decision.reason) }
}

pub async fn page(visit: Visit) -> Answer {
    visit.answer(|view, fields| {
        let (set, mut acts) = (view.templates(None)?, view.folder.acts()?);
        // What was said in a repository that has been removed may be private, and access to it is unknown.
        let is_unseen = |act: &&mut Act| act.repository.is_some_and(|id| view.repository(id).is_none());
        acts.iter_mut().filter(is_unseen).for_each(|act| act.detail.clear());
        let decisions = view.folder.decisions()?;
        acts.extend(decisions.all().iter().rev().filter(|each| each.by != Decider::Person).map(act_of_votes));
        acts.sort_by_key(|act| Reverse(act.at));
        let describe = |act: &Act| {
            let repository = act.repository.and_then(|id| view.repository(id));
            // To one who sees all repositories, any other is one that has been removed.
            let is_removed = act.repository.is_some() && repository.is_none();
            let id = act.template.as_ref().map(|(id, _)| id.as_str());
            let (current, family) = (id.and_then(|id| set.get(id)), id.and_then(family_named));
            // A title or a reason may speak of any repository that its author could see.
            let title = match view.sees_all && !is_removed {
                true => act.template.as_ref().map(|(_, title)| title.as_str()),
                false => current.map(|template| template.title()),
            };
            let is_open = view.sees_all || repository.is_some();
            let place = match repository {
                Some(repository) => &repository.name,
                None if is_removed => "a repository that has been removed",
                None => "all repositories",
            };
            (is_open || !is_removed && (current.is_some() || family.is_some())).then(|| json!({
                "at": act.at.strftime("%F %R").to_string(), "by": act.by, "did": act.did, "title": title,
                "is_about_template": id.is_some(), "template": current.map(|template| template.id()), "family": family,
                "place": place, "detail": is_open.then_some(&act.detail),
            }))
        };
        let acts = Vec::from_iter(acts.iter().filter_map(describe));
        let (shown, pages) = paged(&acts, PAGE, fields, &[]);
        view.page("audit", "Audit log", json!({ "acts": shown, "pages": pages }))
    })
    .await
}
