//! What a detector is, and what it reports.

use std::ops::Range;

use super::repair::Repair;
use super::{Belief, Remedy};
use crate::java::pattern::rewrite::Splice;
use crate::java::{Kind, Node, Unit};
use crate::model::{Body, BugPattern, Consequence, Evidence, Labels, PatchType, Scope, State, Template};

/// A detector that is expected to be right less often waits in shadow until history speaks for it.
pub(crate) const LEAST_CONFIDENCE: f64 = 0.7;

/// Knows one kind of mistake, and needs no history to find it.
pub(crate) struct Detector {
    /// The id of its template, under which votes are kept. It must never change.
    pub id: &'static str,
    /// The kind of mistake, which several detectors may share.
    pub family: &'static str,
    /// The template's title. A finding has a more particular one.
    pub title: &'static str,
    /// Why the mistake matters, or what to do about it. It follows a finding's evidence.
    pub why: &'static str,
    /// Members of a class that have the mistake, and the same put right.
    pub example: [&'static str; 2],
    pub pattern: BugPattern,
    pub consequence: Consequence,
    /// The share of its findings that are expected to be worth taking, before any history or vote.
    pub confidence: f64,
    /// The names in `@SuppressWarnings` that other tools have for this mistake. Its id works too.
    pub suppressed_by: &'static [&'static str],
    /// `find` is called for each node of these kinds.
    pub looks_at: &'static [Kind],
    pub find: for<'t> fn(&Unit<'t>, Node<'t>) -> Option<Finding>,
}

impl Detector {
    /// Its template, before history has said anything about it.
    pub fn template(&self) -> Template {
        let (state, reason) = match self.confidence < LEAST_CONFIDENCE {
            true => {
                (State::Shadow, "it is built in, but wrong too often to speak until fixes here bear it out")
            }
            false => (State::Active, "it is built in"),
        };
        Template {
            id: self.id.to_owned(),
            title: self.title.to_owned(),
            message: self.why.to_owned(),
            state,
            reason: reason.to_owned(),
            patch_type: PatchType::Bug,
            confidence: self.confidence,
            labels: Labels {
                pattern: Some(self.pattern),
                consequence: Some(self.consequence),
                ..Labels::default()
            },
            body: Body::Detector { id: self.id.to_owned(), example: self.example.map(str::to_owned) },
            scope: Scope::default(),
            evidence: Evidence::default(),
        }
    }
}

/// What a template of any kind has found at one place.
pub(crate) struct Finding {
    /// The bytes that the comment is about.
    pub range: Range<usize>,
    /// Equal for the same code, whatever its layout.
    pub code: u64,
    /// One line, with code between backticks. `None` for the template's own.
    pub title: Option<String>,
    /// What in this code shows the mistake. It comes before the template's message.
    pub evidence: Option<String>,
    pub remedy: Option<Remedy>,
    /// Where the mistake stems from. Of a detector's findings with one cause, only the first is kept.
    pub cause: Option<usize>,
    /// What a review puts to the rest of the repository before it reports this.
    pub belief: Option<Belief>,
}

impl Finding {
    /// `at` should be small, since the comment covers its lines.
    pub fn new(at: Node<'_>, title: String, evidence: String) -> Self {
        Self { title: Some(title), evidence: Some(evidence), ..Self::plain(at.range(), at.hash()) }
    }

    pub fn plain(range: Range<usize>, code: u64) -> Self {
        Self { range, code, title: None, evidence: None, remedy: None, cause: None, belief: None }
    }

    /// Offers an edit. It must be the only right one, and compile with no new import.
    pub fn with_fix(self, range: Range<usize>, text: String) -> Self {
        Self { remedy: Some(Remedy::Patch { splice: Splice { range, text }, imports: Vec::new() }), ..self }
    }

    pub fn with_repair(self, repair: Option<Repair>) -> Self {
        Self { remedy: repair.map(Remedy::from), ..self }
    }
}

/// Longer code in a sentence is hard to read.
const MAX_QUOTED_CHARS: usize = 60;

/// Code on one line between backticks, for a title or a message.
pub(crate) fn quote(code: &str) -> String {
    let line = Vec::from_iter(code.split_whitespace()).join(" ").replace('`', "'").replace(" .", ".");
    match line.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("`{}…`", &line[..end]),
        None => format!("`{line}`"),
    }
}
