//! What stands in the reader's repositories today: their sweeps, less what people and settings have silenced.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use miner::{Reviewer, Source, Suggestion, TemplateSet};
use sha2::{Digest, Sha256};

use super::host::Repo;
use super::sweeps::{CACHED, Key, Order, Sweep};
use super::view::View;
use crate::config::policy::Policy;
use crate::model::Activity;
use crate::store::Teaching;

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

/// The templates that a repository gets, as they were mined and taught. Most repositories get the same.
struct Given<'v> {
    first_in: &'v Repo,
    teachings: Vec<Teaching>,
    set: Arc<TemplateSet>,
    /// Of those that speak. The others change with most pushes, and hardly ever change a finding.
    digest: Key,
}

fn digest(mut set: TemplateSet) -> Key {
    set.retain(|template| template.state().speaks());
    Sha256::digest(set.to_toml()).into()
}

struct Orders<'v> {
    view: &'v View,
    public: BTreeSet<String>,
    given: Vec<Given<'v>>,
}

impl<'v> Orders<'v> {
    fn given(&mut self, repository: &'v Repo) -> anyhow::Result<(Arc<TemplateSet>, Key)> {
        let teachings = self.view.teachings(Some(repository))?;
        let mined = |each: &Repo| each.mined.as_ref().map(Arc::as_ptr);
        let is_same =
            |each: &&Given<'_>| mined(each.first_in) == mined(repository) && each.teachings == teachings;
        if let Some(known) = self.given.iter().find(is_same) {
            return Ok((Arc::clone(&known.set), known.digest));
        }
        let set = self.view.templates(Some(repository))?;
        let (digest, set) = (digest(set.clone()), Arc::new(set));
        self.given.push(Given { first_in: repository, teachings, set: Arc::clone(&set), digest });
        Ok((set, digest))
    }

    /// As in a review, a retired template is matched and then dropped. So no similar one makes its
    /// point, and a vote needs no new sweep.
    fn order(&mut self, repository: &'v Repo, source: Source, policy: Policy) -> anyhow::Result<Ordered> {
        let ((given, of_given), speaking) = (self.given(repository)?, self.view.speaking_in(repository)?);
        let mut promoted = speaking.clone();
        promoted.retain(|template| {
            given.get(template.id()).is_none_or(|own| !own.state().speaks() || !own.reaches(&repository.key))
        });
        let ids =
            Vec::from_iter(promoted.templates().iter().map(|template| (template.id(), template.title())));
        let (installation, public) = (self.view.base.clone(), self.public.clone());
        let facts = (&installation, &repository.key, source.head(), of_given, ids, &public);
        let key = Sha256::digest(format!("{facts:?}")).into();
        let reviewer = Box::new(move || {
            promoted.absorb(TemplateSet::clone(&given));
            Reviewer::new(promoted).confined(public)
        });
        self.view.dashboard.sweeps.order(Order { key, installation, source: source.clone(), reviewer });
        Ok(Ordered { source, speaking, policy, key })
    }
}

impl View {
    /// Whether it is a fault if there is no copy of a repository's code. A fork needs none, nor does
    /// a repository with no Java.
    pub fn should_have_code(&self, repository: &Repo) -> bool {
        repository.mined.as_ref().is_some_and(|mined| mined.provenance.sources.contains(&repository.id))
            || matches!(self.host.activity(repository), Some(Activity::Behind))
    }
}

/// For one repository, or for each of the reader's that has Java. It waits only briefly.
pub fn of<'v>(view: &'v View, within: Option<&Repo>) -> anyhow::Result<Vec<Standing<'v>>> {
    let public = view.repositories.iter().chain(&view.upstreams).filter(|each| !each.is_private);
    let mut orders =
        Orders { view, public: public.map(|each| each.key.clone()).collect(), given: Vec::new() };
    let (mut all, mut total, deadline) = (Vec::new(), 0, Instant::now() + PATIENCE);
    for repository in view.repositories.iter().filter(|each| within.is_none_or(|only| only.id == each.id)) {
        let (gap, swept) = match (view.host.source(repository), view.host.policy(repository)) {
            _ if repository.mined.is_none() => (Some(Gap::Unmined), None),
            (None, _) if !view.should_have_code(repository) => continue,
            _ if total > MAX_TOGETHER => (Some(Gap::Crowded), None),
            (Some(source), Ok(policy)) => {
                let ordered = orders.order(repository, source, policy)?;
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
