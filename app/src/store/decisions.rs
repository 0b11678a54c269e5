//! Every change of a template's state, with who or what made it and why. Mining never touches
//! this file.

use std::collections::BTreeSet;

use jiff::Timestamp;
use miner::{Lineage, State};
use serde::{Deserialize, Serialize};

use super::{Act, Folder, files};
use crate::model::RepositoryId;

pub(super) const FILE: &str = "decisions.json";

#[derive(Clone, Serialize, Deserialize)]
pub struct Decision {
    pub at: Timestamp,
    pub title: String,
    /// None for whichever state mining gives it.
    pub state: Option<State>,
    /// None for the whole installation.
    pub repository: Option<RepositoryId>,
    pub reason: String,
    pub by: Decider,
    /// The id of the comment that asked for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<u64>,
    pub template: Lineage,
}

impl Decision {
    pub fn by_person(
        template: Lineage,
        title: &str,
        state: State,
        repository: Option<RepositoryId>,
        reason: String,
    ) -> Self {
        let (at, title, state) = (Timestamp::now(), title.to_owned(), Some(state));
        Self { at, title, state, repository, reason, by: Decider::Person, command: None, template }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    /// A maintainer or the operator. It overrules the responses so far.
    Person,
    Responses {
        rejections: usize,
    },
}

/// Oldest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Decisions {
    decisions: Vec<Decision>,
}

impl Decisions {
    /// A command that was carried out already, or that a later one has overtaken, is passed over.
    pub fn add(&mut self, decision: Decision) {
        let overtakes = |other: &Decision| {
            other.command >= decision.command
                && other.repository == decision.repository
                && other.template.meets(&decision.template)
        };
        if decision.command.is_none() || !self.decisions.iter().any(overtakes) {
            self.decisions.push(decision);
        }
    }

    /// About a template in one repository or, for None, in all. Newest first.
    fn bearing_on<'d>(
        &'d self,
        template: &Lineage,
        repository: Option<RepositoryId>,
    ) -> impl Iterator<Item = &'d Decision> {
        self.decisions.iter().rev().filter(move |each| {
            (each.repository.is_none() || each.repository == repository) && each.template.meets(template)
        })
    }

    /// When a person last restored or promoted it, which overruled the responses until then.
    pub fn put_to_work_at(&self, template: &Lineage, repository: Option<RepositoryId>) -> Option<Timestamp> {
        let mut by_people = self.bearing_on(template, repository).filter(|each| each.by == Decider::Person);
        by_people.find(|each| each.state.is_some_and(State::speaks)).map(|each| each.at)
    }

    /// A person's latest decision, and what responses have decided since. Newest first.
    pub fn since_last_word(&self, template: &Lineage, repository: Option<RepositoryId>) -> Vec<&Decision> {
        let mut bearing = Vec::from_iter(self.bearing_on(template, repository));
        if let Some(last_word) = bearing.iter().position(|each| each.by == Decider::Person) {
            bearing.truncate(last_word + 1);
        }
        bearing
    }

    /// The strictest of a person's last word, and the latest verdicts on this repository and on all.
    pub fn in_force(&self, template: &Lineage, repository: Option<RepositoryId>) -> Option<&Decision> {
        let bearing = self.since_last_word(template, repository);
        let verdict =
            |scope| bearing.iter().find(|each| each.by != Decider::Person && each.repository == scope);
        let person = bearing.last().filter(|each| each.by == Decider::Person);
        let stated = [verdict(None), verdict(repository), person].into_iter().flatten().copied();
        stated.filter(|each| each.state.is_some()).max_by_key(|each| each.state)
    }

    pub fn all(&self) -> &[Decision] {
        &self.decisions
    }

    /// The repositories that have a decision of their own about a template.
    pub fn repositories_with(&self, template: &Lineage) -> BTreeSet<RepositoryId> {
        self.decisions
            .iter()
            .filter(|each| each.template.meets(template))
            .filter_map(|each| each.repository)
            .collect()
    }

    /// The templates that someone has put to work somewhere, which may be in shadow by mining.
    pub fn promotions(&self) -> impl Iterator<Item = &Lineage> {
        self.decisions.iter().filter(|each| each.state == Some(State::Active)).map(|each| &each.template)
    }
}

impl Folder {
    /// A damaged file is an error: reading it as empty would bring every retired template back.
    pub fn decisions(&self) -> anyhow::Result<Decisions> {
        self.read_audited(FILE, &["retired", "restored", "promoted"])
    }

    /// Makes a person's decision, once the audit log has it in the words of an [`Act`].
    pub fn obey(&self, decision: Decision, by: &str, did: &str, detail: &str) -> anyhow::Result<()> {
        self.audit(
            &Act::new(by, did, decision.repository).on(decision.template.id(), &decision.title).with(detail),
        )?;
        self.decide(|decisions| decisions.add(decision))
    }

    pub fn decide(&self, decide: impl FnOnce(&mut Decisions)) -> anyhow::Result<()> {
        let _lock = self.lock()?;
        let mut decisions = self.decisions()?;
        let known = decisions.decisions.len();
        decide(&mut decisions);
        if decisions.decisions.len() == known {
            return Ok(());
        }
        files::write_json(&self.path(FILE), &decisions)?;
        for Decision { template, state, repository, reason, .. } in &decisions.decisions[known..] {
            let state = state.map_or("as mined".to_owned(), |state| state.to_string());
            let scope = repository.map_or("everywhere".to_owned(), |id| format!("in repository {id}"));
            tracing::info!("template {} is now {state} {scope}: {reason}", template.id());
        }
        Ok(())
    }
}
