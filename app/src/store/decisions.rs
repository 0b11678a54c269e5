//! Every change of a template's state, with who or what made it and why. Mining never touches
//! this file.

use jiff::Timestamp;
use miner::{Lineage, State};
use serde::{Deserialize, Serialize};

use super::{Act, Folder, files};
use crate::model::RepositoryId;

pub(super) const FILE: &str = "decisions.json";

/// No template's id has a colon.
const FAMILY: &str = "family:";

/// What decisions about a family are kept under.
pub fn family_lineage(family: &str) -> Lineage {
    Lineage::of_id(&format!("{FAMILY}{family}"))
}

/// The family that an id in a decision or in the audit log stands for, if it is no template's.
pub fn family_named(id: &str) -> Option<&str> {
    id.strip_prefix(FAMILY)
}

/// What a person can decide.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Retire,
    /// Takes a retirement back, whether a person or the votes decided it.
    Restore,
    /// Puts it to work, whatever mining and the votes so far say.
    Promote,
    /// Takes a promotion back.
    Demote,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Decision {
    pub at: Timestamp,
    pub title: String,
    /// None for whichever state mining gives it.
    pub state: Option<State>,
    /// Where a person takes back a retirement or a promotion, the state that it gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub takes_back: Option<State>,
    /// None for the whole installation.
    pub repository: Option<RepositoryId>,
    pub reason: String,
    pub by: Decider,
    /// The id of the comment that asked for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<u64>,
    /// Or a whole family, as [`family_lineage`] writes it.
    pub template: Lineage,
}

impl Decision {
    pub fn by_person(
        template: Lineage,
        title: &str,
        step: Step,
        repository: Option<RepositoryId>,
        reason: String,
    ) -> Self {
        let (state, takes_back) = match step {
            Step::Retire => (Some(State::Retired), None),
            Step::Restore => (None, Some(State::Retired)),
            Step::Promote => (Some(State::Active), None),
            Step::Demote => (None, Some(State::Active)),
        };
        let (at, title) = (Timestamp::now(), title.to_owned());
        Self {
            at,
            title,
            state,
            takes_back,
            repository,
            reason,
            by: Decider::Person,
            command: None,
            template,
        }
    }

    /// None if the responses decided.
    pub fn step(&self) -> Option<Step> {
        (self.by == Decider::Person).then_some(match (self.state, self.takes_back) {
            (Some(State::Active | State::Probation), _) => Step::Promote,
            (Some(_), _) => Step::Retire,
            (None, Some(State::Active)) => Step::Demote,
            (None, _) => Step::Restore,
        })
    }

    /// Whether it overrules the responses so far.
    fn is_last_word(&self) -> bool {
        self.step().is_some_and(|step| step != Step::Demote)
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
        let mut bearing = self.bearing_on(template, repository);
        bearing.find(|each| matches!(each.step(), Some(Step::Restore | Step::Promote))).map(|each| each.at)
    }

    /// A person's promotion that nobody has taken back. It outlasts a retirement, so that restoring
    /// leaves the template as it was.
    pub fn promotion(&self, template: &Lineage, repository: Option<RepositoryId>) -> Option<&Decision> {
        let mut bearing = self.bearing_on(template, repository);
        let last = bearing.find(|each| matches!(each.step(), Some(Step::Promote | Step::Demote)));
        last.filter(|each| each.step() == Some(Step::Promote))
    }

    /// A person's latest decision, and what responses have decided since. Newest first.
    pub fn since_last_word(&self, template: &Lineage, repository: Option<RepositoryId>) -> Vec<&Decision> {
        let mut bearing = Vec::from_iter(self.bearing_on(template, repository));
        if let Some(last_word) = bearing.iter().position(|each| each.is_last_word()) {
            bearing.truncate(last_word + 1);
        }
        bearing
    }

    /// The strictest of a person's last word, and the latest verdicts on this repository and on all.
    pub fn in_force(&self, template: &Lineage, repository: Option<RepositoryId>) -> Option<&Decision> {
        let bearing = self.since_last_word(template, repository);
        let verdict =
            |scope| bearing.iter().find(|each| each.by != Decider::Person && each.repository == scope);
        let retirement = bearing.last().copied().filter(|each| each.step() == Some(Step::Retire));
        let person = retirement.or_else(|| self.promotion(template, repository));
        let stated = [verdict(None).copied(), verdict(repository).copied(), person].into_iter().flatten();
        stated.filter(|each| each.state.is_some()).max_by_key(|each| each.state)
    }

    pub fn all(&self) -> &[Decision] {
        &self.decisions
    }

    /// Only those about one template or family.
    pub fn about(&self, template: &Lineage) -> Self {
        Self {
            decisions: self.decisions.iter().filter(|each| each.template.meets(template)).cloned().collect(),
        }
    }

    /// What has put a template to work somewhere, which may be in shadow by mining: votes, or a
    /// promotion that has not been taken back.
    pub fn activations(&self) -> impl Iterator<Item = &Decision> {
        self.decisions.iter().filter(|each| {
            each.state == Some(State::Active)
                && (each.by != Decider::Person || self.promotion(&each.template, each.repository).is_some())
        })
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
            let state = state.map_or("as it was before".to_owned(), |state| state.to_string());
            let scope = repository.map_or("everywhere".to_owned(), |id| format!("in repository {id}"));
            tracing::info!("template {} is now {state} {scope}: {reason}", template.id());
        }
        Ok(())
    }
}
