//! The state in force across several repositories, for whatever lists templates.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use miner::{State, Template, TemplateSet};

use super::state::{Case, Ledger, Ruling, StateInForce, Venue};
use crate::config::policy::Policy;
use crate::model::{CommentRecord, RepositoryId};

/// The templates that some repositories get. Each audience is mined apart, so one template can be
/// active for some and in shadow for others.
pub struct Offer {
    set: TemplateSet,
    positions: HashMap<String, usize>,
    taught: Vec<usize>,
}

impl Offer {
    pub fn new(set: TemplateSet) -> Arc<Self> {
        let all = || set.templates().iter().enumerate();
        let positions = all().map(|(position, each)| (each.id().to_owned(), position)).collect();
        let taught = all().filter(|(_, each)| each.evidence().taught).map(|(position, _)| position).collect();
        Arc::new(Self { set, positions, taught })
    }

    pub fn templates(&self) -> &TemplateSet {
        &self.set
    }

    /// The template itself, or a person's edit of it.
    fn version(&self, template: &Template) -> Option<&Template> {
        let all = self.set.templates();
        let edit = || self.taught.iter().find(|&&position| all[position].lineage().continues_in(template));
        self.positions.get(template.id()).or_else(edit).map(|&position| &all[position])
    }
}

/// One repository, with all that decides what speaks in it.
pub struct Member {
    pub id: RepositoryId,
    pub name: String,
    /// What templates know it by. None to leave their scope aside.
    pub key: Option<String>,
    /// None if its settings cannot be read.
    pub policy: Option<Policy>,
    pub offer: Arc<Offer>,
}

impl Member {
    fn venue(&self) -> Venue<'_> {
        Venue { id: self.id, key: self.key.as_deref(), policy: self.policy.as_ref() }
    }
}

/// The state of a template or a family in some repositories.
pub struct Status<'r> {
    /// That of a repository where it speaks most. So it speaks if it does anywhere.
    pub ruling: Ruling,
    /// For each of the repositories that it applies to.
    pub each: Vec<(&'r Member, Ruling)>,
}

impl<'r> Status<'r> {
    pub fn state(&self) -> StateInForce {
        self.ruling.state
    }

    pub fn state_in(&self, repository: RepositoryId) -> StateInForce {
        let there = self.each.iter().find(|(member, _)| member.id == repository);
        there.map_or(StateInForce::OutOfScope, |(_, ruling)| ruling.state)
    }

    /// The repositories in which it has another state.
    pub fn exceptions(&self) -> impl Iterator<Item = &(&'r Member, Ruling)> {
        self.each.iter().filter(|(_, ruling)| ruling.state != self.state())
    }

    /// Whether it has this state anywhere.
    pub fn has(&self, state: StateInForce) -> bool {
        self.state() == state || self.each.iter().any(|(_, ruling)| ruling.state == state)
    }

    /// Where the state holds, as "in 2 of 5 repositories". None if it holds in all.
    pub fn extent(&self) -> Option<String> {
        let (others, all) = (self.exceptions().count(), self.each.len());
        (others > 0).then(|| format!("in {} of {all} repositories", all - others))
    }
}

pub struct Rulings {
    pub ledger: Ledger,
    pub members: Vec<Member>,
}

impl Rulings {
    /// In one repository, or in all for None.
    pub fn of(&self, template: &Template, within: Option<RepositoryId>) -> Status<'_> {
        let case = self.ledger.case(template);
        self.gather(within, |member| Self::ruling(&case, template, member))
    }

    pub fn of_family(&self, family: &str, within: Option<RepositoryId>) -> Status<'_> {
        self.gather(within, |member| self.ledger.family_ruling(family, member.venue()))
    }

    /// For a template that is known only by a comment that it made.
    pub fn of_record(&self, record: &CommentRecord, within: Option<RepositoryId>) -> Status<'_> {
        let case = self.ledger.case_of_record(record);
        self.gather(within, |member| case.ruling_of_unseen(member.venue()))
    }

    fn ruling(case: &Case<'_>, template: &Template, member: &Member) -> Ruling {
        match member.offer.version(template) {
            Some(version) => case.ruling(version, member.venue()),
            None => Ruling::out_of_scope("this repository does not get it"),
        }
    }

    fn gather(&self, within: Option<RepositoryId>, rule: impl Fn(&Member) -> Ruling) -> Status<'_> {
        let chosen = self.members.iter().filter(|member| within.is_none_or(|id| id == member.id));
        let mut each = Vec::from_iter(chosen.map(|member| (member, rule(member))));
        let best = each.iter().map(|(_, ruling)| ruling).min_by_key(|ruling| ruling.state);
        let best = best.filter(|ruling| ruling.state != StateInForce::OutOfScope || each.len() == 1);
        let ruling =
            best.cloned().unwrap_or_else(|| Ruling::out_of_scope("none of these repositories gets it"));
        each.retain(|(_, ruling)| ruling.state != StateInForce::OutOfScope);
        Status { ruling, each }
    }

    /// The templates whose findings are wanted in a repository, each in the state and with the confidence
    /// that is in force there. With its settings, a review of this set says what the App would.
    pub fn wanted_in(&self, repository: RepositoryId) -> TemplateSet {
        // The set may be committed in public, and a person's reason may name anything.
        const DECIDED: &str = "people decided so";
        let Some(member) = self.members.iter().find(|member| member.id == repository) else {
            return TemplateSet::default();
        };
        let (mut set, mut wanted) = (member.offer.set.clone(), BTreeSet::new());
        for template in member.offer.set.templates() {
            let (case, id) = (self.ledger.case(template), template.id());
            let ruling = case.ruling(template, member.venue());
            if !ruling.state.is_wanted() {
                continue;
            }
            wanted.insert(id);
            if ruling.is_promoted {
                set.promote(id, DECIDED);
            }
            if ruling.decided != if ruling.is_promoted { State::Active } else { template.state() } {
                set.set_state(id, ruling.decided, DECIDED);
            }
            if case.tally.approvals() + case.tally.rejections() > 0 {
                set.set_confidence(id, case.tally.confidence(template.confidence()));
            }
        }
        set.retain(|template| wanted.contains(template.id()));
        set
    }
}
