//! Compares two texts by their lines, within a bound on the work.

use similar::{Algorithm, DiffOp, capture_diff_slices};

/// Of both texts together, from their first difference to their last. The time grows faster than
/// the lines do, and two megabytes can hold a million.
const MAX_LINES: usize = 100_000;

/// `None` if too many lines would have to be compared.
pub(crate) fn line_diff(old: &[&str], new: &[&str]) -> Option<Vec<DiffOp>> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (removed, added) = (old.len() - start - end, new.len() - start - end);
    (removed + added <= MAX_LINES).then(|| capture_diff_slices(Algorithm::Myers, old, new))
}
