//! The inner stages that `tests/bench` times by themselves.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::mine::{Options, RepositoryData};
use crate::java;
use crate::learn::cluster::neighbours::{Index, MAX_HAMMING, MIN_SIMILARITY};
use crate::learn::cluster::{self, Features};
use crate::model::{Error, Shape};
use crate::repo::Source;

pub fn parse(text: String) -> bool {
    java::parse_plainly(text).root().is_broken()
}

/// Distinct shapes.
pub struct Shapes(Vec<Shape>);

impl Shapes {
    pub fn of(sources: &[Source], options: &Options) -> Result<Self, Error> {
        let mut all = BTreeSet::new();
        for source in sources {
            let mined_commits = RepositoryData::read(source, options, false, &|_| {})?.mined_commits;
            all.extend(mined_commits.into_iter().flat_map(|mined| mined.pairs).map(|pair| pair.shape));
        }
        Ok(Self(all.into_iter().collect()))
    }

    /// So many distinct ones, as further organizations would have them: round by round, `rename`
    /// gives each shape's code other names.
    pub fn varied(&self, count: usize, rename: impl Fn(&str, usize) -> String) -> Self {
        let mut all = BTreeSet::new();
        for (round, shape) in (0..).flat_map(|round| self.0.iter().map(move |shape| (round, shape))) {
            if all.len() == count {
                break;
            }
            all.insert(Shape {
                defect: rename(&shape.defect, round),
                patch: rename(&shape.patch, round),
                ..shape.clone()
            });
        }
        Self(all.into_iter().collect())
    }

    /// Every so many, to leave about `count`.
    pub fn thinned(&self, count: usize) -> Self {
        Self(self.0.iter().step_by(self.0.len().div_ceil(count)).cloned().collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// How many clusters they make.
    pub fn cluster(&self) -> usize {
        cluster::cluster(&Vec::from_iter(&self.0), &|_| false).len()
    }

    /// How many ordered pairs of neighbours a filter finds. As in the paper, two shapes with calls
    /// and none in common are no neighbours.
    pub fn neighbours(&self, filter: Filter) -> usize {
        let shapes = Features::of_all(&Vec::from_iter(&self.0));
        if filter == Filter::Ours {
            let index = Index::new(&shapes);
            let count = |(position, shape): (usize, &Features)| {
                let mut others = BTreeSet::new();
                index.candidates(position, |other, _| _ = others.insert(other));
                others
                    .into_iter()
                    .filter_map(|other| shape.similarity(&shapes[other], MIN_SIMILARITY))
                    .count()
            };
            return shapes.par_iter().enumerate().map(count).sum();
        }
        let are_near = |a: &Features, b: &Features| {
            (filter == Filter::None || (a.sketch.simhash ^ b.sketch.simhash).count_ones() <= MAX_HAMMING)
                && a.similarity(b, MIN_SIMILARITY).is_some()
                && (a.calls == b.calls || a.calls.iter().any(|call| b.calls.contains(call)))
        };
        shapes
            .par_iter()
            .map(|a| shapes.iter().filter(|b| !std::ptr::eq(a, *b) && are_near(a, b)).count())
            .sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filter {
    None,
    SimHash,
    Ours,
}
