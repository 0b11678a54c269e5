//! The states in force in a reader's repositories, and the feedback there.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use miner::feedback::Tally;
use miner::{Lineage, Template, TemplateSet};
use serde_json::{Value, json};

use super::host::Repo;
use super::view::View;
use crate::model::{CommentRecord, CommentState};
use crate::service::rulings::{Member, Offer, Rulings, Status};
use crate::service::state::Ledger;

impl View {
    /// What decides the states in one repository, or in all the reader's. It reads the settings of each.
    pub fn rulings(&self, within: Option<&Repo>) -> anyhow::Result<Rulings> {
        let (teachings, mut offers, mut members) = (self.teachings(None)?, HashMap::new(), Vec::new());
        for repository in self.repositories.iter().filter(|each| within.is_none_or(|only| only.id == each.id))
        {
            // Most repositories get the same templates, and finding them copies them all.
            let origin = repository.mined.as_ref().map(|mined| {
                let applies =
                    teachings.iter().map(|each| each.applies_to(repository.id, &mined.provenance.sources));
                (Arc::as_ptr(mined), Vec::from_iter(applies))
            });
            let offer = match offers.entry(origin) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Offer::new(self.templates(Some(repository))?)),
            };
            members.push(Member {
                id: repository.id,
                name: repository.name.clone(),
                key: Some(repository.key.clone()),
                policy: self.host.policy(repository).ok().filter(|_| !self.host.is_unsettled()),
                offer: Arc::clone(offer),
            });
        }
        // Votes in repositories that the reader cannot see move a template's confidence too.
        Ok(Rulings { ledger: Ledger::read(&self.folder, self.host.comment_records()?)?, members })
    }

    /// The templates that speak in a repository, or that would but for shadow mode.
    pub fn speaking_in(&self, repository: &Repo) -> anyhow::Result<TemplateSet> {
        Ok(self.rulings(Some(repository))?.wanted_in(repository.id))
    }
}

/// The suggestions that each template has posted, by the id that it has now.
pub struct Feedback(HashMap<String, Vec<CommentRecord>>);

impl Feedback {
    pub fn new(records: Vec<CommentRecord>, set: &TemplateSet) -> Self {
        let (mut by_id, mut successors) = (HashMap::<String, Vec<CommentRecord>>::new(), HashMap::new());
        for record in records.into_iter().filter(|record| record.comment != CommentState::Withheld) {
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

/// A template of `set` as a line of a list.
pub fn row(template: &Template, set: &TemplateSet, status: &Status<'_>, feedback: &Feedback) -> Value {
    let (evidence, tally) = (template.evidence(), feedback.tally(template));
    let is_twin = |other: &Template| other.title() == template.title() && other.id() != template.id();
    let distinction = set
        .templates()
        .iter()
        .any(is_twin)
        .then(|| json!({ "defect": template.defect().lines().next(), "holes": template.holes() }));
    json!({
        "id": template.id(), "title": template.title(), "state": status.state(), "extent": status.extent(),
        "family": template.family(), "distinction": distinction,
        "patch_type": template.patch_type(), "confidence": (template.confidence() * 100.0).round() as u8,
        "fixes": evidence.fixes.len(), "left_alone": evidence.left_alone, "is_taught": evidence.taught,
        "is_built_in": template.detector().is_some(), "by_analogy": evidence.by_analogy, "for_tests": template.is_for_tests(),
        "suggestions": feedback.of(template).len(), "approvals": tally.approvals(), "rejections": tally.rejections(),
    })
}
