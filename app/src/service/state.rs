//! The state in force of one template in one repository: what mining, votes, people's decisions and
//! the settings come to. Reviews, pages and the command line all take it from here.

use std::collections::HashMap;
use std::fmt;

use miner::feedback::Tally;
use miner::{Lineage, State, Template};
use serde::Serialize;

use super::verdicts::{counted, responses};
use crate::config::policy::{Objection, Policy, ids_of};
use crate::model::{CommentRecord, RepositoryId};
use crate::store::{Decider, Decision, Decisions, Folder, family_lineage, family_named};

/// From the one that speaks most to the one that speaks least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum StateInForce {
    /// It makes suggestions
    Active,
    /// It makes suggestions, ranked last
    Probation,
    /// It would speak, but the App only records suggestions in this repository
    ShadowMode,
    /// Mining found too little for it
    Shadow,
    /// The settings silence it
    Disabled,
    /// People or their votes silenced it
    Retired,
    /// It does not apply to this repository
    OutOfScope,
}

impl StateInForce {
    pub fn speaks(self) -> bool {
        self <= Self::Probation
    }

    /// Whether its findings are wanted, be it to post them or only to record them.
    pub fn is_wanted(self) -> bool {
        self <= Self::ShadowMode
    }
}

impl From<State> for StateInForce {
    fn from(state: State) -> Self {
        match state {
            State::Active => Self::Active,
            State::Probation => Self::Probation,
            State::Shadow => Self::Shadow,
            State::Retired => Self::Retired,
        }
    }
}

impl fmt::Display for StateInForce {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Active => "active",
            Self::Probation => "probation",
            Self::ShadowMode => "shadow-mode",
            Self::Shadow => "shadow",
            Self::Disabled => "disabled",
            Self::Retired => "retired",
            Self::OutOfScope => "out-of-scope",
        })
    }
}

#[derive(Clone)]
pub enum Cause {
    Stated(String),
    Setting(Objection),
    Decided(Decision),
}

/// A state in force, with its cause.
#[derive(Clone)]
pub struct Ruling {
    pub state: StateInForce,
    pub cause: Cause,
    /// The state before scope and settings are heeded.
    pub decided: State,
    /// Whether a person's promotion holds.
    pub is_promoted: bool,
}

impl Ruling {
    fn of_state(state: State, cause: Cause) -> Self {
        Self { state: state.into(), cause, decided: state, is_promoted: false }
    }

    pub fn out_of_scope(reason: &str) -> Self {
        Self {
            state: StateInForce::OutOfScope,
            ..Self::of_state(State::Shadow, Cause::Stated(reason.to_owned()))
        }
    }

    /// A reason for the whole installation may speak of any of its repositories, so it is given only to
    /// one who sees them all.
    pub fn reason(&self, sees_all: bool) -> String {
        match &self.cause {
            Cause::Stated(reason) => reason.clone(),
            Cause::Setting(objection) => objection.to_string(),
            Cause::Decided(decision) => match family_named(decision.template.id()) {
                None => reason_of(decision, sees_all).to_owned(),
                Some(family) => {
                    let state = if self.decided.speaks() { "on probation" } else { "retired" };
                    format!("the family `{family}` is {state}: {}", reason_of(decision, sees_all))
                }
            },
        }
    }

    /// `objection` is that of the settings, which are None if they cannot be read.
    fn under(self, policy: Option<&Policy>, objection: impl FnOnce(&Policy) -> Option<Objection>) -> Self {
        let stated = |reason: &str| Cause::Stated(reason.to_owned());
        let (state, cause) = match (policy.map(objection), self.decided) {
            (_, State::Retired) | (None | Some(Some(Objection::LowConfidence { .. })), State::Shadow) => {
                return self;
            }
            (None, _) => {
                (StateInForce::Disabled, stated("nothing is reviewed until the settings can be read"))
            }
            (Some(Some(objection)), _) => (StateInForce::Disabled, Cause::Setting(objection)),
            _ if self.decided.speaks() && policy.is_some_and(Policy::is_shadow) => (
                StateInForce::ShadowMode,
                stated("with `shadow: true`, the App records suggestions and posts none"),
            ),
            _ => return self,
        };
        Self { state, cause, ..self }
    }
}

pub fn reason_of(decision: &Decision, sees_all: bool) -> &str {
    match decision.by {
        _ if sees_all || decision.repository.is_some() => &decision.reason,
        Decider::Person => "it was decided for the whole organization",
        Decider::Responses { .. } => "the votes of the whole organization decided it",
    }
}

/// The repository that a state is asked for.
#[derive(Clone, Copy)]
pub struct Venue<'a> {
    pub id: RepositoryId,
    /// What templates know it by. None to leave their scope aside.
    pub key: Option<&'a str>,
    /// None if its settings cannot be read.
    pub policy: Option<&'a Policy>,
}

/// All that an installation's people have said about its templates.
#[derive(Default)]
pub struct Ledger {
    pub decisions: Decisions,
    /// Each form that a template is known to have had, with the answered suggestions that it made.
    forms: Vec<(Lineage, Vec<CommentRecord>)>,
}

impl Ledger {
    pub fn read(folder: &Folder, records: Vec<CommentRecord>) -> anyhow::Result<Self> {
        let mut by_id = HashMap::<String, Vec<(Lineage, Vec<CommentRecord>)>>::new();
        for record in records {
            let forms = by_id.entry(record.template.id().to_owned()).or_default();
            let position = forms.iter().position(|(form, _)| *form == record.template).unwrap_or_else(|| {
                forms.push((record.template.clone(), Vec::new()));
                forms.len() - 1
            });
            forms[position].1.extend(record.is_journaled.then_some(record));
        }
        let former = folder.former_templates()?.into_iter().map(|form| (form, Vec::new()));
        Ok(Self {
            decisions: folder.decisions()?,
            forms: by_id.into_values().flatten().chain(former).collect(),
        })
    }

    /// The forms that templates have had. Settings may name a template by the id of any.
    pub fn forms(&self) -> impl Iterator<Item = &Lineage> {
        self.forms.iter().map(|(form, _)| form)
    }

    pub fn case(&self, template: &Template) -> Case<'_> {
        let mut case = self.case_of(template.lineage(), template.family());
        case.ids.extend(ids_of(template).map(str::to_owned));
        case
    }

    /// For a template of which only a comment's record is known.
    pub fn case_of_record(&self, record: &CommentRecord) -> Case<'_> {
        self.case_of(record.template.clone(), record.family.as_deref().unwrap_or_default())
    }

    fn case_of(&self, lineage: Lineage, family: &str) -> Case<'_> {
        let forms = Vec::from_iter(self.forms.iter().filter(|(form, _)| form.meets(&lineage)));
        let own = self.decisions.about(&lineage);
        let records = counted(&lineage, &own, forms.iter().flat_map(|(_, records)| records));
        Case {
            ids: forms.iter().map(|(form, _)| form.id().to_owned()).collect(),
            tally: Tally::of(responses(&records, None)),
            of_family: self.decisions.about(&family_lineage(family)),
            family: family.to_owned(),
            lineage,
            own,
            records,
        }
    }

    /// The state of a family as a whole. Its templates may each have a stricter one.
    pub fn family_ruling(&self, family: &str, venue: Venue<'_>) -> Ruling {
        let ruling = match self.decisions.in_force(&family_lineage(family), Some(venue.id)) {
            Some(decision @ Decision { state: Some(state), .. }) => {
                Ruling::of_state(*state, Cause::Decided(decision.clone()))
            }
            _ => Ruling::of_state(
                State::Active,
                Cause::Stated("each of its templates has its own state".into()),
            ),
        };
        ruling.under(venue.policy, |policy| policy.objection_to(None, &[""; 0], family, None))
    }
}

/// What the ledger holds about one template.
pub struct Case<'l> {
    lineage: Lineage,
    family: String,
    ids: Vec<String>,
    own: Decisions,
    of_family: Decisions,
    records: Vec<&'l CommentRecord>,
    /// Of all repositories.
    pub tally: Tally,
}

impl Case<'_> {
    pub fn tally_in(&self, repository: RepositoryId) -> Tally {
        Tally::of(responses(&self.records, Some(repository)))
    }

    /// `template` is the version that the repository gets.
    pub fn ruling(&self, template: &Template, venue: Venue<'_>) -> Ruling {
        if venue.key.is_some_and(|key| !template.reaches(key)) {
            return Ruling::out_of_scope("its scope leaves this repository out");
        }
        // A person vouches for what they taught, and an advisory for its fix.
        let is_vouched = template.evidence().taught || !template.advisories().is_empty();
        let mut ruling = self.decided(template.state(), template.reason(), is_vouched, venue.id);
        ruling.is_promoted |= template.evidence().promoted;
        if let Some(reason) = template.why_mute().filter(|_| ruling.decided != State::Retired) {
            return Ruling::of_state(State::Shadow, Cause::Stated(reason.to_owned()));
        }
        let confidence = self.judged_confidence(template, &ruling);
        ruling.under(venue.policy, |policy| policy.objection_to(None, &self.ids, &self.family, confidence))
    }

    /// The same for a template that is known only to have spoken there.
    pub fn ruling_of_unseen(&self, venue: Venue<'_>) -> Ruling {
        let ruling = self.decided(State::Active, "nothing here has silenced it", false, venue.id);
        ruling.under(venue.policy, |policy| policy.objection_to(None, &self.ids, &self.family, None))
    }

    /// Whether the settings want the findings in one file of a template with this ruling.
    pub fn is_wanted_in(&self, path: &str, template: &Template, ruling: &Ruling, policy: &Policy) -> bool {
        let confidence = self.judged_confidence(template, ruling);
        ruling.state.is_wanted()
            && policy.objection_to(Some(path), &self.ids, &self.family, confidence).is_none()
    }

    /// A person's promotion overrules the estimate that `min_confidence` goes by.
    fn judged_confidence(&self, template: &Template, ruling: &Ruling) -> Option<f64> {
        (!ruling.is_promoted).then(|| self.tally.confidence(template.confidence()))
    }

    /// The strictest of what was decided about the template and about its family, or else what mining said.
    fn decided(&self, mined: State, reason: &str, is_vouched: bool, repository: RepositoryId) -> Ruling {
        let here = Some(repository);
        let is_promoted = self.own.promotion(&self.lineage, here).is_some();
        let mut ruling = match self.own.in_force(&self.lineage, here) {
            // Probation must not activate a template that mining left silent.
            Some(decision @ Decision { state: Some(state), .. })
                if *state != State::Probation || mined.speaks() || is_promoted =>
            {
                Ruling::of_state(*state, Cause::Decided(decision.clone()))
            }
            _ => Ruling::of_state(mined, Cause::Stated(reason.to_owned())),
        };
        let put_to_work_at = self.own.put_to_work_at(&self.lineage, here);
        let binds = |decision: &&Decision| match decision.by {
            Decider::Person => put_to_work_at < Some(decision.at),
            Decider::Responses { .. } => {
                let is_spared = is_promoted || put_to_work_at > Some(decision.at);
                !is_vouched && !is_spared && !self.tally.is_voted_for()
            }
        };
        if let Some(decision) = self.of_family.in_force(&family_lineage(&self.family), here).filter(binds)
            && let Some(state) = decision.state.filter(|state| *state > ruling.decided)
        {
            ruling = Ruling::of_state(state, Cause::Decided(decision.clone()));
        }
        Ruling { is_promoted, ..ruling }
    }
}
