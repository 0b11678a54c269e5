//! The kinds of mistake that Precfix knows, each with its wording, labels, thresholds and repair.

mod describe;
mod effect;
mod labels;

pub(crate) use describe::{explain, title};
pub(crate) use effect::{Effect, Saving};
