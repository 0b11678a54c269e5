//! The stages that need all repositories at once: from their data to candidates, and from their
//! counts to templates.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::pool::Pool;
use super::{Meter, Mined, MiningMemory, Options, Progress, RepositoryData, Stage, Summary};
use crate::learn::analogy::{self, Analogy};
use crate::learn::cluster::cluster;
use crate::learn::generalize::memo::Shapes;
use crate::learn::generalize::{Candidate, generalize, stands_alone};
use crate::learn::rename::Past;
use crate::model::{Profile, Scope, ScopeLevel, Template, TemplateSet};
use crate::vet::{self, CountsByRule, Record, RuleCounter, RuleCounts};

pub(crate) struct Plan<'h> {
    repositories: &'h [Arc<RepositoryData>],
    profile: Profile,
    pool: Pool<'h>,
    candidates: Vec<Candidate<'h>>,
    analogies: Vec<Analogy<'h>>,
    detectors: Vec<Template>,
}

impl<'h> Plan<'h> {
    /// `repositories` are in the order of their names and keys.
    pub fn new(
        repositories: &'h [Arc<RepositoryData>],
        options: &Options,
        summary: &mut Summary,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Self {
        let mined_commits: Vec<_> = repositories
            .iter()
            .map(|data| (data.known.key.as_str(), data.mined_commits.as_slice()))
            .collect();
        let (pool, profile) = (Pool::new(&mined_commits, &mut summary.skipped), options.profile);
        summary.pairs = pool.shapes.iter().map(|(_, examples)| examples.len()).sum();

        let shapes =
            Shapes::new(&pool.shapes, profile, options.memory.as_ref().map(MiningMemory::generalized));
        let clusters = shapes.clusters(|| {
            let points = Vec::from_iter(pool.shapes.iter().map(|(shape, _)| *shape));
            cluster(&points, &|position| stands_alone(position, &shapes))
        });
        let meter = Meter::start(Stage::Clustering, "", clusters.len(), progress);
        let yields = clusters.par_iter().map(|each| generalize(each, &shapes));
        let yields: Vec<Vec<Candidate<'_>>> = yields.inspect(|_| meter.advance()).collect();
        summary.clusters = clusters.len();
        summary.fruitful_clusters = yields.iter().filter(|candidates| !candidates.is_empty()).count();

        // Two clusters can arrive at one rule; the better supported one stands for it.
        let mut candidates: Vec<Candidate<'_>> = yields.into_iter().flatten().collect();
        candidates.sort_by(|a, b| (&a.id, b.examples.len()).cmp(&(&b.id, a.examples.len())));
        candidates.dedup_by(|a, b| a.id == b.id);
        let pasts = FxHashMap::from_iter(
            repositories.iter().map(|data| (data.known.key.as_str(), Past::new(&data.renames))),
        );
        for candidate in &mut candidates {
            let followed = candidate.examples.iter().filter(|example| example.pair.first_key.is_some());
            for key in BTreeSet::from_iter(followed.map(|example| example.repository)) {
                candidate.was(&pasts[key].versions_of(&candidate.identity));
            }
        }
        let mut detectors = Vec::new();
        if profile == Profile::Default {
            vet::vote_out(&mut candidates, &options.voted_out);
            let own = repositories.iter().filter(|data| !data.is_upstream);
            let own = Vec::from_iter(own.map(|data| (data.known.key.as_str(), &data.findings)));
            detectors = vet::calibrate(&pool.credits, &own, &options.voted_out);
        }
        let surveys = repositories.iter().map(|data| (&data.usages, &pasts[data.known.key.as_str()]));
        let analogies = analogy::analogies(&Vec::from_iter(surveys), &candidates);
        Self { repositories, profile, pool, candidates, analogies, detectors }
    }

    /// What each repository is to count. The paper's recipe counts nothing.
    pub fn counter(&self) -> RuleCounter {
        let all = self.candidates.iter().chain(self.analogies.iter().map(|each| &each.candidate));
        RuleCounter::new(
            all.filter(|_| self.profile == Profile::Default).map(|candidate| candidate.pattern.clone()),
        )
    }

    /// `counts` are by repository key, in the order of the repositories.
    pub fn finish(&self, counts: &[(&str, CountsByRule)], mut summary: Summary) -> Mined {
        let mut templates = match self.profile {
            Profile::Paper => self.candidates.iter().map(vet::unvetted).collect(),
            Profile::Default => self.vet(counts),
        };
        templates.extend(self.repositories.iter().flat_map(|data| data.security.iter().cloned()));
        summary.templates = templates.len();
        summary.active = templates.iter().filter(|template| template.state.speaks()).count();
        summary.detectors = self.detectors.iter().filter(|template| template.state.speaks()).count();
        templates.extend(self.detectors.iter().cloned());
        templates.sort_by(Template::cmp_rank);
        self.repositories.iter().for_each(|data| summary.add(data));
        let repositories = self.repositories.iter().map(|data| data.known.clone()).collect();
        Mined { templates: TemplateSet { repositories, templates }, summary }
    }

    fn vet(&self, counts: &[(&str, CountsByRule)]) -> Vec<Template> {
        let mut by_rule: FxHashMap<u64, Vec<(&str, &RuleCounts)>> = FxHashMap::default();
        for (repository, counts_by_rule) in counts {
            counts_by_rule
                .iter()
                .for_each(|(rule, counts)| by_rule.entry(*rule).or_default().push((repository, counts)));
        }
        let upstreams = Vec::from_iter(
            self.repositories.iter().filter(|data| data.is_upstream).map(|data| data.known.key.as_str()),
        );
        let own = counts.iter().map(|(key, _)| *key).filter(|key| !upstreams.contains(key));
        let home = Scope::new(ScopeLevel::Repository, own.map(str::to_owned).collect());
        let record = |candidate| record(candidate, &by_rule, &home, &upstreams);

        let vetted = self.candidates.par_iter().zip(vet::rival_places(&self.candidates)).map(
            |(candidate, rival_places)| {
                vet::vet(&Record {
                    changed_back: self.pool.changed_back(&candidate.examples),
                    rival_places,
                    ..record(candidate)
                })
            },
        );
        let mut templates: Vec<Template> = vetted.collect();
        let carried = self
            .analogies
            .iter()
            .filter_map(|analogy| vet::vet_analogy(&record(&analogy.candidate), analogy));
        analogy::join(&mut templates, carried.collect());
        templates
    }
}

fn record<'a, 'h>(
    candidate: &'a Candidate<'h>,
    by_rule: &'a FxHashMap<u64, Vec<(&'a str, &'a RuleCounts)>>,
    home: &'a Scope,
    upstreams: &'a [&'a str],
) -> Record<'a, 'h> {
    let counts = by_rule.get(&vet::key_of(&candidate.pattern)).map_or(&[][..], Vec::as_slice);
    Record { candidate, counts, home, upstreams, changed_back: 0, rival_places: 0 }
}
