//! The kinds of mistake that Precfix knows, each with its wording, labels, thresholds and repair.

mod describe;
mod detector;
pub(crate) mod detectors;
mod effect;
mod labels;

pub(crate) use describe::{explain, title};
pub(crate) use detector::{Detector, Finding, quote};
pub(crate) use effect::{Effect, Saving};
