//! Finds the commits that fixed an advisory, after Xu et al., *Tracking Patches for Open Source
//! Software Vulnerabilities* (ESEC/FSE 2022). Where Tracer asks GitHub, this reads the history.

mod address;
mod advisory;
mod history;
mod network;
mod releases;
mod resemblance;
mod select;

use rayon::prelude::*;
use serde::Serialize;

pub use crate::model::{Advisory, Database, Link};
pub use address::{LinkKind, leads_on};

use crate::model::Error;
use crate::repo::Source;
use history::History;

/// How sure of a commit to be before naming it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// The best connected commits, or failing that the one that best fits the advisory's text.
    #[default]
    Balanced,
    /// Only what a database links or a commit's message names. No page is followed.
    Precise,
    /// Every commit that anything leads to, for a person to sift.
    Complete,
}

/// How to trace.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The layers of the reference network. The advisory is the first, and the databases the second.
    pub depth: usize,
    /// How many days before or after a fix its twins on other branches are looked for.
    pub span: u32,
    /// How sure to be.
    pub mode: Mode,
}

impl Default for Options {
    fn default() -> Self {
        Self { depth: 5, span: 30, mode: Mode::default() }
    }
}

/// A commit that fixed an advisory. It serializes as a line of `trace --format json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Traced {
    /// The advisory's id.
    pub advisory: String,
    /// The repository's name.
    pub repo: String,
    /// The commit's full id.
    pub commit: String,
    /// When it was committed, in UTC.
    pub date: jiff::civil::Date,
    /// The first line of its message.
    pub subject: String,
    /// Tracer's connectivity: 1 for each direct link from NVD or GitHub, and half for each step more.
    pub score: f64,
    /// Nothing links or names it: it only fits the advisory's text and releases.
    pub is_guess: bool,
    /// Each way from the advisory to the commit, as its steps.
    pub evidence: Vec<Vec<String>>,
}

/// The fixes of each advisory, on any branch or tag, in the advisories' order and best first.
pub fn trace(source: &Source, advisories: &[Advisory], options: &Options) -> Result<Vec<Traced>, Error> {
    if advisories.is_empty() {
        return Ok(Vec::new());
    }
    let history = History::read(source)?;
    let traced = advisories.par_iter().flat_map_iter(|advisory| select::fixes(&history, advisory, options));
    Ok(traced.collect())
}
