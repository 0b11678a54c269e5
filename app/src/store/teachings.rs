//! What people have taught: templates of their own, edits of mined ones, and votes on single
//! fixes. Mining never touches this file.

use std::collections::BTreeSet;

use jiff::Timestamp;
use miner::Lineage;
use miner::feedback::Stance;
use serde::{Deserialize, Serialize};

use super::{Folder, files};
use crate::model::RepositoryId;

pub(super) const FILE: &str = "teachings.json";

/// What the repositories keep under `.github/precfix/`, as the last mining read it.
const FILED: &str = "filed.json";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Teaching {
    pub origin: Origin,
    /// It is as private as this repository.
    pub home: RepositoryId,
    /// Whether it applies in every repository that gets its home's mined templates, or only at home.
    pub is_shared: bool,
    /// Other repositories whose code it shows.
    pub draws_on: BTreeSet<RepositoryId>,
    /// Its id, and the pairs of the mined template that it replaces, if any.
    pub template: Lineage,
    /// In the format of the files under `.github/precfix/`.
    pub draft: String,
}

impl Teaching {
    /// Those three tell one from another.
    pub fn is(&self, id: &str, home: RepositoryId, is_shared: bool) -> bool {
        (self.template.id(), self.home, self.is_shared) == (id, home, is_shared)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Person { login: String, at: Timestamp },
    File { path: String },
}

/// One person's opinion on whether a commit really made a template's fix.
#[derive(Clone, Serialize, Deserialize)]
pub struct FixVote {
    pub template: Lineage,
    pub commit: String,
    pub voter: u64,
    pub stance: Stance,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Teachings {
    /// Oldest first.
    pub templates: Vec<Teaching>,
    pub votes: Vec<FixVote>,
}

impl Teachings {
    pub fn get(&self, id: &str, home: RepositoryId, is_shared: bool) -> Option<&Teaching> {
        self.templates.iter().find(|each| each.is(id, home, is_shared))
    }

    /// It replaces what was taught under its id for the same repositories.
    pub fn add(&mut self, new: Teaching) {
        self.remove(new.template.id(), new.home, new.is_shared);
        self.templates.push(new);
    }

    pub fn remove(&mut self, id: &str, home: RepositoryId, is_shared: bool) {
        self.templates.retain(|old| !old.is(id, home, is_shared));
    }

    pub fn votes_on<'a>(
        &'a self,
        template: &'a Lineage,
        commit: &'a str,
    ) -> impl Iterator<Item = &'a FixVote> {
        self.votes.iter().filter(move |vote| vote.commit == commit && vote.template.meets(template))
    }

    /// A person has one vote on a fix, and with no stance takes it back.
    pub fn vote(&mut self, template: &Lineage, commit: &str, voter: u64, stance: Option<Stance>) {
        self.votes
            .retain(|vote| !(vote.voter == voter && vote.commit == commit && vote.template.meets(template)));
        let vote = |stance| FixVote { template: template.clone(), commit: commit.to_owned(), voter, stance };
        self.votes.extend(stance.map(vote));
    }

    /// Whether more people are against a fix than for it.
    pub fn is_voted_out(&self, template: &Lineage, commit: &str) -> bool {
        let balance =
            self.votes_on(template, commit).map(|vote| if vote.stance == Stance::For { 1 } else { -1 });
        balance.sum::<i64>() < 0
    }

    /// In the form that mining takes.
    pub fn voted_out(&self) -> Vec<(Lineage, String)> {
        let rejected = self.votes.iter().filter(|vote| self.is_voted_out(&vote.template, &vote.commit));
        rejected.map(|vote| (vote.template.clone(), vote.commit.clone())).collect()
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Filed {
    pub templates: Vec<Teaching>,
    pub refused: Vec<RefusedFile>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RefusedFile {
    pub home: RepositoryId,
    pub path: String,
    /// It may quote the file.
    pub reason: String,
}

impl Folder {
    /// A damaged file is an error: reading it as empty would lose it at the next change.
    pub fn teachings(&self) -> anyhow::Result<Teachings> {
        self.read_audited(FILE, &["taught", "edited", "voted"])
    }

    pub fn teach(&self, change: impl FnOnce(&mut Teachings)) -> anyhow::Result<()> {
        let _lock = self.lock()?;
        let mut teachings = self.teachings()?;
        change(&mut teachings);
        files::write_json(&self.path(FILE), &teachings)
    }

    /// Mining writes a damaged one again.
    pub fn filed(&self) -> Filed {
        files::read_json(&self.path(FILED)).ok().flatten().unwrap_or_default()
    }

    pub fn save_filed(&self, filed: &Filed) -> anyhow::Result<()> {
        files::write_json(&self.path(FILED), filed)
    }

    /// Every taught template, such that a later one overrules an earlier one of its id: a
    /// repository's own over a shared one, and a file over the dashboard.
    pub fn taught(&self) -> anyhow::Result<Vec<Teaching>> {
        let mut all = [self.teachings()?.templates, self.filed().templates].concat();
        all.sort_by_key(|teaching| !teaching.is_shared);
        Ok(all)
    }
}
