//! The kinds of mistake that Precfix knows, each with its wording, labels, thresholds and repair.

mod belief;
mod category;
mod detector;
pub(crate) mod detectors;
mod family;
mod fit;
mod judge;
mod remedy;
mod repair;
mod rewrites;

use belief::{Belief, Grounds, Subject};
pub(crate) use detector::{Detector, Finding, LEAST_CONFIDENCE, quote};
pub(crate) use judge::{Judgement, judge, judge_existing};
pub(crate) use remedy::Remedy;
pub(crate) use repair::gives_nothing;
pub(crate) use rewrites::support::{Facts, Support, Tally, Verdict};
pub(crate) use rewrites::{
    Effect, RewriteKind, Saving, Setting, declared_obligation, explain, neutral_constant, opens_resource,
    title,
};
