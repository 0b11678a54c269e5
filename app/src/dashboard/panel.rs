//! The panel that shows the state of a template or a family, and offers what would change it.

use miner::{Lineage, Template};
use serde_json::{Value, json};

use super::access::Fields;
use super::refusal::Answer;
use super::view::{View, kept};
use crate::config::policy::Objection;
use crate::model::RepositoryId;
use crate::service::rulings::{Rulings, Status};
use crate::service::state::{Cause, Ruling, StateInForce, reason_of};
use crate::store::{Step, family_named};

/// The latest of a history that is shown.
pub const LATEST: usize = 20;

pub struct Panel<'a> {
    pub view: &'a View,
    pub rulings: &'a Rulings,
    /// What its decisions are kept under.
    pub subject: &'a Lineage,
    /// None for a family, and for a template that the reader may not see.
    pub template: Option<&'a Template>,
    /// In one repository, or in all for None.
    pub status: &'a dyn Fn(Option<RepositoryId>) -> Status<'a>,
}

impl Panel<'_> {
    /// The page is about the repository in `within`. The field `where` has the one that was last
    /// chosen in the form, and `done` says that a change has just been made there.
    pub fn values(&self, within: Option<RepositoryId>, fields: &Fields) -> Answer<Value> {
        let (view, status, everywhere) = (self.view, (self.status)(within), (self.status)(None));
        let chosen = match fields.has("where") {
            true => view.chosen(fields.get("where"))?.map(|repository| repository.id),
            false => within,
        };
        let may_change = |id| view.repository(id).is_some_and(|repository| repository.can_write);
        let places = everywhere.each.iter().filter(|(member, _)| may_change(member.id));
        let places = Vec::from_iter(
            places.map(|(member, _)| json!({ "id": member.id.to_string(), "name": member.name })),
        );
        let offers = |step| {
            status
                .each
                .iter()
                .any(|(member, ruling)| may_change(member.id) && self.would_change(step, ruling))
        };
        let exception = |(name, ruling): (&String, &Ruling)| json!({ "name": name, "state": ruling.state, "reason": ruling.reason(view.sees_all) });
        Ok(json!({
            "state": status.state(), "extent": status.extent(), "reason": status.ruling.reason(view.sees_all),
            "exceptions": Vec::from_iter(status.exceptions().map(|(member, ruling)| exception((&member.name, ruling)))),
            "applies": !status.each.is_empty(), "places": places, "chosen": chosen.map(|id| id.to_string()),
            "can_retire": offers(Step::Retire), "can_restore": offers(Step::Restore),
            "can_promote": offers(Step::Promote), "can_demote": offers(Step::Demote),
            "kept": kept(fields), "history": self.history(),
            "notice": fields.has("where").then(|| self.notice(chosen)).flatten().filter(|_| fields.has("done")),
        }))
    }

    fn would_change(&self, step: Step, ruling: &Ruling) -> bool {
        let is_family = family_named(self.subject.id()).is_some();
        let is_too_unsure = matches!(ruling.cause, Cause::Setting(Objection::LowConfidence { .. }));
        let is_held_back =
            is_too_unsure || matches!(ruling.state, StateInForce::Shadow | StateInForce::Probation);
        match step {
            Step::Retire => ruling.state != StateInForce::Retired,
            Step::Restore => ruling.state == StateInForce::Retired || is_family && is_held_back,
            Step::Promote => {
                is_held_back && !is_family && self.template.is_none_or(|each| each.why_mute().is_none())
            }
            Step::Demote => ruling.is_promoted && ruling.state != StateInForce::Retired,
        }
    }

    /// What a person last decided there, and what has come of it. Nothing is taken from the address,
    /// which says only what was asked for.
    fn notice(&self, there: Option<RepositoryId>) -> Option<String> {
        let decisions = self.rulings.ledger.decisions.all().iter().rev();
        let mut own = decisions.filter(|each| each.repository == there && each.template.meets(self.subject));
        let lead = match own.find_map(|each| each.step())? {
            Step::Retire => "Retired.",
            Step::Restore => "Restored. Its votes there count afresh.",
            Step::Promote => "Promoted.",
            Step::Demote => "The promotion is taken back.",
        };
        let status = (self.status)(there);
        let speaking = Vec::from_iter(status.each.iter().filter(|(_, ruling)| ruling.state.speaks()));
        let outcome = match (family_named(self.subject.id()), &speaking[..]) {
            (Some(family), _) => self.family_outcome(family, there),
            (_, []) if status.state() == StateInForce::Retired => {
                "It will not be suggested there again.".into()
            }
            (_, []) => format!("It does not speak there: {}.", status.ruling.reason(self.view.sees_all)),
            (_, [(only, _)]) => format!("It speaks in {} from the next review on.", only.name),
            (_, some) => {
                format!(
                    "It speaks in {} of {} repositories from the next review on.",
                    some.len(),
                    status.each.len()
                )
            }
        };
        Some(format!("{lead} {outcome}"))
    }

    fn family_outcome(&self, family: &str, there: Option<RepositoryId>) -> String {
        let members = self.rulings.members.iter().filter(|member| there.is_none_or(|id| id == member.id));
        let mut templates = Vec::from_iter(members.flat_map(|member| member.offer.templates().templates()));
        templates.retain(|template| template.family() == family);
        templates.sort_by_key(|template| template.id());
        templates.dedup_by_key(|template| template.id());
        match templates.iter().filter(|template| self.rulings.of(template, there).state().speaks()).count() {
            0 => "None of its templates speaks there.".to_owned(),
            1 => "One of its templates speaks there.".to_owned(),
            many => format!("{many} of its templates speak there."),
        }
    }

    fn history(&self) -> Vec<Value> {
        let decisions = self.rulings.ledger.decisions.all().iter().rev();
        let history = decisions.filter(|each| each.template.meets(self.subject)).filter_map(|decision| {
            let place = decision
                .repository
                .map_or(Some("all repositories"), |id| Some(&self.view.repository(id)?.name))?;
            Some(json!({
                "date": decision.at.strftime("%F").to_string(), "state": decision.state, "place": place,
                "reason": reason_of(decision, self.view.sees_all),
            }))
        });
        history.take(LATEST).collect()
    }
}
