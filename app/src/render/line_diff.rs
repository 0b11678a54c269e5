//! Compares two texts by their lines, so that a page, a patch and the terminal show the same change.

use std::hash::Hash;

use similar::{Algorithm, DiffOp, capture_diff_slices};

/// The lines are text, or bytes for a patch.
pub fn line_diff<Line: Hash + Ord>(old: &[Line], new: &[Line]) -> Vec<DiffOp> {
    capture_diff_slices(Algorithm::Myers, old, new)
}
