//! Groups the shapes that make the same repair, by DBSCAN (Precfix, section 4.1.2).
//!
//! Identical pairs are collapsed into one weighted shape first. The paper never compares pairs
//! without a shared call; we also compare those with no calls at all, or operator fixes could
//! never cluster.

pub(crate) mod neighbours;
mod normalize;
mod similarity;

use rayon::prelude::*;

pub(crate) use normalize::normalize;
pub(crate) use similarity::Features;

use crate::pair::Shape;

#[derive(Debug, PartialEq)]
pub(crate) struct Cluster {
    /// Each member's index among the shapes, with its neighbours, nearest first.
    pub members: Vec<(usize, Vec<usize>)>,
}

/// DBSCAN with a minimum of two points, since what happened once is no pattern. Noise is left out.
/// `is_dense` says whether the identical pairs behind a shape are a neighbourhood by themselves.
pub(crate) fn cluster(points: &[&Shape], is_dense: &(dyn Fn(usize) -> bool + Sync)) -> Vec<Cluster> {
    let mut neighbours = neighbours::find(&Features::of_all(points));
    let is_core: Vec<bool> =
        neighbours.par_iter().enumerate().map(|(point, near)| !near.is_empty() || is_dense(point)).collect();

    let mut assigned = vec![false; points.len()];
    let mut clusters = Vec::new();
    for seed in (0..points.len()).filter(|&seed| is_core[seed]) {
        let mut pending = vec![seed];
        let mut members = Vec::new();
        while let Some(point) = pending.pop() {
            if !std::mem::replace(&mut assigned[point], true) {
                pending.extend(neighbours[point].iter().filter(|_| is_core[point]));
                members.push((point, std::mem::take(&mut neighbours[point])));
            }
        }
        if !members.is_empty() {
            clusters.push(Cluster { members });
        }
    }
    clusters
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
