//! Gathers what decides the states of templates, for the commands that show or change them.

use std::collections::HashMap;
use std::sync::Arc;

use miner::TemplateSet;

use super::worktree::Worktree;
use super::{obeying, output};
use crate::config::policy::{File, Policy};
use crate::model::{Problem, RepositoryId};
use crate::service::rulings::{Member, Offer, Rulings};
use crate::service::state::Ledger;
use crate::store::{Audience, Folder};

pub struct InForce {
    /// Every template that any of the repositories gets.
    pub set: TemplateSet,
    pub rulings: Rulings,
}

impl InForce {
    /// In a checkout, under its own settings. Outside one that the templates know, their scope is left aside.
    pub fn local(set: TemplateSet, tree: &Worktree) -> Self {
        let policy = obeying::try_policy("this repository", &|path| tree.read(None, path));
        let policy = policy.unwrap_or_else(|error| {
            output::warning(&format!("{error:#}; the states are shown without its settings"));
            Policy::default()
        });
        let key = tree.git().and_then(|repository| set.recognize(repository)).map(str::to_owned);
        let name =
            key.as_ref().and_then(|key| set.repository_name(key)).unwrap_or("this repository").to_owned();
        let member =
            Member { id: RepositoryId(0), name, key, policy: Some(policy), offer: Offer::new(set.clone()) };
        Self { set, rulings: Rulings { ledger: Ledger::default(), members: vec![member] } }
    }

    /// In an installation, under the settings that its server read last.
    pub fn installed(folder: &Folder) -> anyhow::Result<Self> {
        let mut mined = Vec::new();
        for audience in folder.audiences()? {
            mined.extend(folder.templates(audience)?.map(|(provenance, set)| (audience, provenance, set)));
        }
        let Some((_, widest, _)) = mined.first() else {
            let help = "wait until its first mining has ended";
            return Err(Problem::new("the installation has no templates yet", help).into());
        };
        let (teachings, mut set) = (folder.taught()?, TemplateSet::default());
        mined.iter().for_each(|(_, _, own)| set.absorb(own.clone()));
        for teaching in &teachings {
            // One repository's edit of a template is not what the others get.
            if teaching.is_shared || set.successor(&teaching.template).is_none() {
                teaching.join(&mut set, &teaching.home.to_string());
            }
        }

        let parse = |text: Option<String>| File::parse(text.unwrap_or_default().as_bytes());
        let organization = parse(folder.defaults()?.map(|defaults| defaults.text))?;
        let (mut offers, mut members) = (HashMap::new(), Vec::new());
        for &id in &widest.considered {
            // Only GitHub knows which repositories are public, but the public templates come from those.
            let own = mined.iter().rposition(|(audience, provenance, _)| {
                *audience == Audience::Only(id)
                    || *audience == Audience::Public && provenance.sources.contains(&id)
            });
            let (_, provenance, own_set) = &mined[own.unwrap_or_default()];
            let applies =
                Vec::from_iter(teachings.iter().map(|each| each.applies_to(id, &provenance.sources)));
            let offer = offers.entry((own, applies)).or_insert_with_key(|(_, applies)| {
                let mut set = own_set.clone();
                for (teaching, _) in teachings.iter().zip(applies).filter(|(_, applies)| **applies) {
                    teaching.join(&mut set, &teaching.home.to_string());
                }
                Offer::new(set)
            });
            let key = id.to_string();
            members.push(Member {
                id,
                name: set.repository_name(&key).unwrap_or(&key).to_owned(),
                key: Some(key),
                policy: Some(Policy {
                    own: parse(folder.settings(id)?)?,
                    organization: organization.clone(),
                }),
                offer: Arc::clone(offer),
            });
        }
        Ok(Self { set, rulings: Rulings { ledger: Ledger::read(folder, folder.responses()?)?, members } })
    }

    /// The repository with this name or id.
    pub fn repository(&self, name: Option<&str>) -> Result<Option<RepositoryId>, Problem> {
        let is_meant = |member: &&Member, name: &str| {
            member.name.eq_ignore_ascii_case(name) || member.id.to_string() == name
        };
        let find = |name| {
            let found = self.rulings.members.iter().find(|member| is_meant(member, name));
            found.map(|member| member.id).ok_or_else(|| {
                Problem::new(
                    format!("no mined repository is called {name}"),
                    "write it as owner/name, or give its numeric id",
                )
            })
        };
        name.map(find).transpose()
    }

    /// A name in the settings that silences nothing is most likely mistyped.
    pub fn warn_of_unknown_names(&self, within: Option<RepositoryId>) {
        let known = self.rulings.ledger.forms().filter(|form| self.set.successor(form).is_some());
        let former = Vec::from_iter(known.map(|form| form.id()));
        let mut places = Vec::<(String, Vec<&str>)>::new();
        for member in self.rulings.members.iter().filter(|member| within.is_none_or(|id| id == member.id)) {
            for warning in member.policy.iter().flat_map(|policy| policy.unknown_names(&self.set, &former)) {
                match places.iter_mut().find(|(known, _)| *known == warning) {
                    Some((_, names)) => names.push(&member.name),
                    None => places.push((warning, vec![&member.name])),
                }
            }
        }
        for (warning, names) in places {
            let place = if let [only] = names[..] {
                only.to_owned()
            } else {
                format!("{} repositories", names.len())
            };
            output::warning(&format!("in the settings of {place}, {warning}"));
        }
    }
}
