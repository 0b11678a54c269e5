//! What stands in the reader's repositories today: their sweeps, less what people and settings have silenced.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use miner::{Reviewer, Source, Suggestion, Template, TemplateSet};
use sha2::{Digest, Sha256};

use super::host::Repo;
use super::sweeps::{CACHED, Key, Order, Sweep};
use super::view::{NoCode, View};
use crate::config::policy::Policy;
use crate::service::rulings::{Member, Offer, Rulings};

/// How long a page waits for its sweeps. Small repositories are then done, and need no second look.
const PATIENCE: Duration = Duration::from_secs(2);

/// With more findings, one page's sweeps would push each other out of the cache.
const MAX_TOGETHER: usize = CACHED / 2;

/// Why a repository's findings are missing, or may not be all.
#[derive(Clone, Copy, PartialEq)]
pub enum Gap {
    Unmined,
    Sweeping,
    Unreadable,
    /// It has too many findings to keep.
    Cut,
    /// The repositories before it have too many.
    Crowded,
}

/// A repository whose sweep has been ordered.
pub struct Ordered {
    pub source: Source,
    /// The templates that speak there, with their state and confidence in force.
    pub speaking: TemplateSet,
    policy: Policy,
    key: Key,
}

pub struct Standing<'v> {
    pub repository: &'v Repo,
    pub gap: Option<Gap>,
    pub swept: Option<(Ordered, Arc<Sweep>)>,
}

impl Standing<'_> {
    pub fn findings(&self) -> impl Iterator<Item = &Suggestion> {
        self.swept.iter().flat_map(|(Ordered { speaking, policy, .. }, sweep)| {
            sweep.findings.chunk_by(|a, b| a.template == b.template).flat_map(move |group| {
                let confidence = speaking.get(&group[0].template).map(|template| template.confidence());
                group.iter().filter(move |&each| {
                    confidence.is_some_and(|confidence| {
                        let mut in_force = each.clone();
                        in_force.confidence = confidence;
                        // The sweep has left out the generated files.
                        policy.admits(&in_force, speaking, &|_| None)
                    })
                })
            })
        })
    }

    pub fn warnings(&self) -> &[String] {
        self.swept.as_ref().map_or(&[], |(_, sweep)| &sweep.warnings)
    }
}

struct Orders<'v> {
    view: &'v View,
    rulings: &'v Rulings,
    /// The keys of the public repositories.
    public: BTreeSet<String>,
    /// Most repositories get the same templates.
    digests: HashMap<*const Offer, Key>,
}

/// Of the templates that speak. The others change with most pushes, and hardly ever change a finding.
fn digest(offer: &Offer) -> Key {
    let mut set = offer.templates().clone();
    set.retain(|template| template.state().speaks());
    Sha256::digest(set.to_toml()).into()
}

impl Orders<'_> {
    /// As in a review, a retired template is matched and then dropped. So no similar one makes its
    /// point, but it takes no other point's line, and no room among the findings that are kept.
    fn order(&mut self, member: &Member, source: Source, policy: Policy) -> Ordered {
        let (offer, speaking) = (Arc::clone(&member.offer), self.rulings.wanted_in(member.id));
        let mut promoted = speaking.clone();
        promoted.retain(|each| offer.templates().get(each.id()).is_none_or(|mined| !mined.state().speaks()));
        let of_offer = *self.digests.entry(Arc::as_ptr(&offer)).or_insert_with(|| digest(&offer));
        let (installation, public) = (self.view.base.clone(), self.public.clone());
        let mined = offer.templates().templates().iter().filter(|each| each.state().speaks());
        let silenced = &BTreeSet::from_iter(mined.map(Template::id))
            - &BTreeSet::from_iter(speaking.templates().iter().map(Template::id));
        let silenced = BTreeSet::from_iter(silenced.into_iter().map(str::to_owned));
        let facts =
            (&installation, member.id, source.head(), of_offer, promoted.to_toml(), &silenced, &public);
        let key = Sha256::digest(format!("{facts:?}")).into();
        let reviewer = Box::new(move || {
            promoted.absorb(offer.templates().clone());
            let reviewer = Reviewer::new(promoted).confined(public);
            reviewer.heeding(move |template, _| silenced.contains(template.id()).then(String::new))
        });
        self.view.dashboard.sweeps.order(Order { key, installation, source: source.clone(), reviewer });
        Ordered { source, speaking, policy, key }
    }
}

/// For one repository, or for each of the reader's that has Java. It waits only briefly.
pub fn of<'v>(view: &'v View, within: Option<&Repo>) -> anyhow::Result<Vec<Standing<'v>>> {
    let rulings = view.rulings(within)?;
    let public = view.repositories.iter().chain(&view.upstreams).filter(|each| !each.is_private);
    let public = public.map(|each| each.key.clone()).collect();
    let mut orders = Orders { view, rulings: &rulings, public, digests: HashMap::new() };
    let (mut all, mut total, deadline) = (Vec::new(), 0, Instant::now() + PATIENCE);
    for member in &rulings.members {
        let Some(repository) = view.repository(member.id) else { continue };
        let (gap, swept) = match (view.code(repository), member.policy.clone()) {
            _ if repository.mined.is_none() => (Some(Gap::Unmined), None),
            (Err(NoCode::NotNeeded), _) => continue,
            _ if total > MAX_TOGETHER => (Some(Gap::Crowded), None),
            (Ok(source), Some(policy)) => {
                let ordered = orders.order(member, source, policy);
                match view.dashboard.sweeps.result(&ordered.key, deadline) {
                    None => (Some(Gap::Sweeping), None),
                    Some(sweep) => {
                        total += sweep.findings.len();
                        let cut = (sweep.left_out > 0).then_some(Gap::Cut);
                        (sweep.is_incomplete.then_some(Gap::Unreadable).or(cut), Some((ordered, sweep)))
                    }
                }
            }
            _ => (Some(Gap::Unreadable), None),
        };
        all.push(Standing { repository, gap, swept });
    }
    Ok(all)
}
