//! The stages that need all repositories at once: from their parts to candidates, and from their
//! counts to templates.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::pool::Pool;
use super::{Meter, Mined, Options, Part, Profile, Progress, Stage, Summary};
use crate::cluster::cluster;
use crate::generalize::{Candidate, generalize, stands_alone};
use crate::kin::{self, Kin};
use crate::template::Scope;
use crate::vet::{self, Census, Censuses, Questionnaire, Record};
use crate::{ScopeLevel, Template, TemplateSet};

pub(crate) struct Plan<'h> {
    parts: &'h [Part],
    profile: Profile,
    pool: Pool<'h>,
    candidates: Vec<Candidate<'h>>,
    kin: Vec<Kin<'h>>,
}

impl<'h> Plan<'h> {
    /// `parts` are in the order of their names and keys.
    pub fn new(
        parts: &'h [Part],
        options: &Options,
        summary: &mut Summary,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Self {
        let lessons: Vec<_> =
            parts.iter().map(|part| (part.known.key.as_str(), part.lessons.as_slice())).collect();
        let (pool, profile) = (Pool::new(&lessons, &mut summary.skipped), options.profile);
        summary.pairs = pool.shapes.iter().map(|(_, examples)| examples.len()).sum();

        let is_dense =
            |position: usize| stands_alone(pool.shapes[position].0, &pool.shapes[position].1, profile);
        let clusters = cluster(&Vec::from_iter(pool.shapes.iter().map(|(shape, _)| *shape)), &is_dense);
        let meter = Meter::start(Stage::Clustering, "", clusters.len(), progress);
        let yields = clusters.par_iter().map(|each| generalize(each, &pool.shapes, profile));
        let yields: Vec<Vec<Candidate<'_>>> = yields.inspect(|_| meter.advance()).collect();
        summary.clusters = clusters.len();
        summary.fruitful_clusters = yields.iter().filter(|candidates| !candidates.is_empty()).count();

        // Two clusters can arrive at one rule; the better supported one stands for it.
        let mut candidates: Vec<Candidate<'_>> = yields.into_iter().flatten().collect();
        candidates.sort_by(|a, b| (&a.id, b.examples.len()).cmp(&(&b.id, a.examples.len())));
        candidates.dedup_by(|a, b| a.id == b.id);
        if profile == Profile::Default {
            vet::vote_out(&mut candidates, &options.voted_out);
        }
        let kin = kin::kin(&Vec::from_iter(parts.iter().map(|part| &part.habits)), &candidates);
        Self { parts, profile, pool, candidates, kin }
    }

    /// What each repository is to count. The paper's recipe counts nothing.
    pub fn questionnaire(&self) -> Questionnaire {
        let all = self.candidates.iter().chain(self.kin.iter().map(|each| &each.candidate));
        Questionnaire::new(
            all.filter(|_| self.profile == Profile::Default).map(|candidate| candidate.pattern.clone()),
        )
    }

    /// `counts` are by repository key, in the order of the parts.
    pub fn finish(&self, counts: &[(&str, Censuses)], mut summary: Summary) -> Mined {
        let mut templates = match self.profile {
            Profile::Paper => self.candidates.iter().map(vet::unvetted).collect(),
            Profile::Default => self.vet(counts),
        };
        templates.extend(self.parts.iter().flat_map(|part| part.security.iter().cloned()));
        templates.sort_by(Template::cmp_rank);
        summary.templates = templates.len();
        summary.active = templates.iter().filter(|template| template.state.speaks()).count();
        self.parts.iter().for_each(|part| summary.add(part));
        let repositories = self.parts.iter().map(|part| part.known.clone()).collect();
        Mined { templates: TemplateSet { repositories, templates }, summary }
    }

    fn vet(&self, counts: &[(&str, Censuses)]) -> Vec<Template> {
        let mut by_rule: FxHashMap<u64, Vec<(&str, &Census)>> = FxHashMap::default();
        for (repository, censuses) in counts {
            censuses
                .iter()
                .for_each(|(rule, census)| by_rule.entry(*rule).or_default().push((repository, census)));
        }
        let upstreams = Vec::from_iter(
            self.parts.iter().filter(|part| part.is_upstream).map(|part| part.known.key.as_str()),
        );
        let own = counts.iter().map(|(key, _)| *key).filter(|key| !upstreams.contains(key));
        let home = Scope { level: ScopeLevel::Repository, within: own.map(str::to_owned).collect() };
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
            .kin
            .iter()
            .filter_map(|Kin { candidate, precedent }| vet::vet_kin(&record(candidate), precedent));
        kin::join(&mut templates, carried.collect());
        templates
    }
}

fn record<'a, 'h>(
    candidate: &'a Candidate<'h>,
    by_rule: &'a FxHashMap<u64, Vec<(&'a str, &'a Census)>>,
    home: &'a Scope,
    upstreams: &'a [&'a str],
) -> Record<'a, 'h> {
    let census = by_rule.get(&vet::key_of(&candidate.pattern)).map_or(&[][..], Vec::as_slice);
    Record { candidate, census, home, upstreams, changed_back: 0, rival_places: 0 }
}
