//! Records what a review does at one line. Each step that silences a finding says so here.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::lines::Span;
use super::{Reviewer, Suggestion};

pub(super) const NOT_NEW: &str = "it is not new in this change";
pub(super) const WAS_THERE: &str =
    "it is not new in this change: the base has the same finding, perhaps at another place";
pub(super) const COPIED_IN: &str =
    "the file names another copyright holder than the project's files do, so it counts as vendored";

pub(super) struct Trace {
    path: String,
    line: u32,
    /// A survey only looks for what matches at the line. It tries every template, wherever that applies.
    is_survey: bool,
    notes: Mutex<Notes>,
}

#[derive(Default)]
pub(super) struct Notes {
    /// What stopped the review of the file, or of the rest of it.
    pub of_file: Vec<String>,
    /// A template's id, and what silenced it. `None` only says that it has matched.
    pub of_templates: Vec<(String, Option<String>)>,
}

impl Trace {
    pub fn new(path: &str, line: u32, is_survey: bool) -> Self {
        Self { path: path.to_owned(), line, is_survey, notes: Mutex::default() }
    }

    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reviewer {
    pub(super) fn is_surveying(&self) -> bool {
        self.trace.as_ref().is_some_and(|trace| trace.is_survey)
    }

    /// Whether someone has asked about one of these lines.
    pub(super) fn traces(&self, path: &str, lines: &Span) -> bool {
        self.trace.as_ref().is_some_and(|trace| trace.path == path && lines.contains(&trace.line))
    }

    /// Notes that a template has matched, or with a `reason` that it goes no further.
    pub(super) fn note(&self, is_traced: bool, template: &str, reason: Option<&str>) {
        if let Some(trace) = self.trace.as_ref().filter(|_| is_traced) {
            trace.notes().of_templates.push((template.to_owned(), reason.map(str::to_owned)));
        }
    }

    pub(super) fn note_file(&self, path: &str, reason: &str) {
        if let Some(trace) = self.trace.as_ref().filter(|trace| trace.path == path) {
            trace.notes().of_file.push(reason.to_owned());
        }
    }

    /// In a survey, the winner may be a template that does not speak.
    pub(super) fn note_outranked(&self, loser: &Suggestion, winner: &Suggestion) {
        if loser.is_traced && !self.is_surveying() {
            let reason = match winner.is_unwanted {
                true => format!("it makes the same point as {}, which is disabled here", winner.template),
                false => format!("a line gets one suggestion, and {} comes first", winner.template),
            };
            self.note(true, &loser.template, Some(&reason));
        }
    }
}
