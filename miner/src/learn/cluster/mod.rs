//! Groups the shapes that make the same repair, by DBSCAN (Precfix, section 4.1.2).
//!
//! Identical pairs are collapsed into one weighted shape first. The paper never compares pairs
//! without a shared call; we also compare those with no calls at all, or operator fixes could
//! never cluster.

pub(crate) mod neighbours;
mod normalize;
mod similarity;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use normalize::normalize;
pub(crate) use similarity::Features;

use crate::model::Shape;
use neighbours::{Index, MIN_SIMILARITY};

/// Farther neighbours add few general shapes that the nearest do not.
const NEAREST: usize = 3;

/// After so many shapes, what they have joined is known to the next, which then compare less.
const SHAPES_PER_ROUND: usize = 2048;

#[derive(Debug, PartialEq)]
pub(crate) struct Cluster {
    /// Each member's index among the shapes, with its nearest neighbours, nearest first.
    pub members: Vec<(usize, Vec<usize>)>,
}

/// DBSCAN with a minimum of two points, since what happened once is no pattern. Noise is left out.
/// `is_dense` says whether the identical pairs behind a shape are a neighbourhood by themselves.
///
/// With that minimum a cluster is a connected component, so no shape needs all its neighbours.
pub(crate) fn cluster(points: &[&Shape], is_dense: &(dyn Fn(usize) -> bool + Sync)) -> Vec<Cluster> {
    let shapes = Features::of_all(points);
    let (index, mut components, mut nearest) =
        (Index::new(&shapes), UnionFind::new(points.len()), Vec::new());
    for start in (0..points.len()).step_by(SHAPES_PER_ROUND) {
        let round = start..points.len().min(start + SHAPES_PER_ROUND);
        let found: Vec<_> =
            round.into_par_iter().map(|point| surroundings(point, &shapes, &index, &components)).collect();
        for (point, (near, joined)) in (start..).zip(found) {
            joined.into_iter().for_each(|other| _ = components.union(point as u32, other));
            nearest.push(near);
        }
    }

    let is_core: Vec<bool> = nearest
        .par_iter()
        .enumerate()
        .map(|(point, near): (_, &Vec<_>)| !near.is_empty() || is_dense(point))
        .collect();
    let (mut clusters, mut by_root) = (Vec::new(), FxHashMap::default());
    for (point, near) in nearest.into_iter().enumerate().filter(|(point, _)| is_core[*point]) {
        let position = *by_root.entry(components.find(point as u32)).or_insert_with(|| {
            clusters.push(Cluster { members: Vec::new() });
            clusters.len() - 1
        });
        clusters[position].members.push((point, near));
    }
    clusters
}

/// A shape's nearest neighbours, and the other components in which it has any.
fn surroundings(
    point: usize,
    shapes: &[Features],
    index: &Index<'_>,
    components: &UnionFind<u32>,
) -> (Vec<usize>, FxHashSet<u32>) {
    let (own, mut joined) = (components.find(point as u32), FxHashSet::default());
    let mut best: Vec<(f64, usize)> = Vec::new();
    index.candidates(point, |other, most| {
        // Many tie, and the earlier shape wins.
        let to_rank = best
            .get(NEAREST - 1)
            .map_or(MIN_SIMILARITY, |&(score, last)| if other < last { score } else { score.next_up() });
        let root = components.find(other as u32);
        let is_joined = root == own || joined.contains(&root);
        let least = if is_joined { to_rank } else { MIN_SIMILARITY };
        if most >= least
            && best.iter().all(|(_, known)| *known != other)
            && let Some(score) = shapes[point].similarity(&shapes[other], least)
        {
            joined.extend((!is_joined).then_some(root));
            best.insert(
                best.partition_point(|&(known, earlier)| (known, other) > (score, earlier)),
                (score, other),
            );
            best.truncate(NEAREST);
        }
    });
    (best.iter().map(|(_, other)| *other).collect(), joined)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clusters(edits: &[(&str, &str, usize)]) -> Vec<Vec<usize>> {
        let shape = |defect: &str, patch: &str| Shape {
            defect: defect.into(),
            patch: patch.into(),
            ..Shape::default()
        };
        let shapes: Vec<(Shape, usize)> =
            edits.iter().map(|(defect, patch, weight)| (shape(defect, patch), *weight)).collect();
        let found =
            cluster(&Vec::from_iter(shapes.iter().map(|(shape, _)| shape)), &|point| shapes[point].1 > 1);
        found
            .into_iter()
            .map(|cluster| cluster.members.into_iter().map(|(index, _)| index).collect())
            .collect()
    }

    #[test]
    fn like_edits_cluster_and_a_lone_edit_is_noise() {
        let found = clusters(&[
            ("Orders.build($1, $2.itemId(), $3)", "Orders.build($1, $3)", 1),
            ("$1.flush()", "$1.close()", 1),
            ("Orders.build($1, $2, $3)", "Orders.build($1, $3)", 1),
            ("$1.trim()", "$1.strip()", 2),
        ]);
        assert_eq!(found, [vec![0, 2], vec![3]]);
    }

    #[test]
    fn edits_without_calls_can_cluster() {
        assert_eq!(
            clusters(&[
                ("$1 == \"a\" + $2", "$1 != \"a\" + $2", 1),
                ("$1 == \"b\" + $2", "$1 != \"b\" + $2", 1)
            ]),
            [vec![0, 1]]
        );
    }
}
