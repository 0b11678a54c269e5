//! What a template says at one place.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use serde::Serialize;

use super::lines::Span;
use crate::java;
use crate::java::pattern::rewrite::{self, Splice};
use crate::model::{Consequence, PatchType};
use crate::repo::{decode, encode, encoding_of};

/// One template speaking at one place. It serializes as a line of `check --format json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The template's id.
    pub template: String,
    /// The template's.
    pub family: String,
    /// From the repository's root.
    pub path: String,
    /// One-based.
    pub start_line: u32,
    /// One-based and inclusive.
    pub end_line: u32,
    /// Those whole lines, with `\n` between them.
    pub original: String,
    /// What to put in their place; `None` for advice.
    pub replacement: Option<String>,
    /// Java that illustrates advice.
    pub example: Option<String>,
    /// What the file must import besides, such as `java.util.Locale` or `static a.B.c`.
    pub imports: Vec<String>,
    /// One line, with code between backticks.
    pub title: String,
    /// What to change and why, with code between backticks.
    pub message: String,
    /// The template's.
    pub patch_type: PatchType,
    /// What the mistake can lead to, if it is a bug.
    pub consequence: Option<Consequence>,
    /// The ids of the advisories whose fix is at stake.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub advisories: Vec<String>,
    /// The template's.
    pub confidence: f64,
    /// The same for this finding after a push, a rebase, a move of the file, or new mining.
    pub fingerprint: String,
    /// Whether it rests on the code of a private sibling, which its readers may not be able to open.
    #[serde(skip)]
    pub is_confidential: bool,
    /// The fingerprints under which another template would make the same point at this place.
    #[serde(skip)]
    pub same_points: Vec<String>,
    /// The line of the call that a detector's finding is about, which is where a rule would report it.
    #[serde(skip)]
    pub(crate) call_line: Option<u32>,
    /// The replacement with the imported names in full.
    #[serde(skip)]
    pub(crate) qualified: Option<String>,
    /// What keeps a known patch from being offered.
    #[serde(skip)]
    pub(crate) obstacle: Option<&'static str>,
    #[serde(skip)]
    pub(crate) tier: Tier,
    #[serde(skip)]
    pub(crate) rank: usize,
    #[serde(skip)]
    pub(crate) site: u64,
    #[serde(skip)]
    pub(crate) splice: Option<Splice>,
    /// Whether the reviewer's objection holds against it.
    #[serde(skip)]
    pub(crate) is_unwanted: bool,
    /// Whether the change under review brought its template.
    #[serde(skip)]
    pub(crate) is_added: bool,
    /// Whether it comes of the line that is being explained.
    #[serde(skip)]
    pub(crate) is_traced: bool,
}

/// Which suggestions come first in a review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    Advisory,
    Detector,
    Rule,
}

impl Tier {
    pub fn of(template: &crate::model::Template) -> Self {
        match template.detector() {
            Some(_) => Self::Detector,
            None if template.rule().is_some() => Self::Rule,
            None => Self::Advisory,
        }
    }
}

impl Suggestion {
    pub(super) fn lines(&self) -> Span {
        self.start_line..=self.end_line
    }

    /// Best first.
    pub(super) fn cmp_rank(&self, other: &Self) -> Ordering {
        let [ours, theirs] = [self, other]
            .map(|each| (each.is_added, each.tier, each.rank, &each.template, &each.path, each.start_line));
        ours.cmp(&theirs)
    }

    /// Whether it takes a line from a suggestion with a worse claim. An unwanted one takes it only from
    /// one that would say much the same.
    pub(super) fn keeps_out(&self, other: &Self) -> bool {
        let is_alike = || self.family == other.family || self.site == other.site;
        let shares_a_line = self.start_line <= other.end_line && other.start_line <= self.end_line;
        self.makes_point_of(other) || shares_a_line && (!self.is_unwanted || is_alike())
    }

    /// Lines that can take the place of the original ones with no other change to the file. Where the
    /// replacement needs an import, they have the qualified name. `None` if there are no such lines.
    pub fn button(&self) -> Option<&str> {
        let replacement = self.replacement.as_deref()?;
        if self.imports.is_empty() { Some(replacement) } else { self.qualified.as_deref() }
    }

    /// Why it has no replacement, as a clause. `None` if it has one.
    pub fn why_advice(&self) -> Option<&'static str> {
        self.replacement.is_none().then(|| self.obstacle.unwrap_or("no fix is known to be safe there"))
    }

    /// Offers no edit, and shows the replacement as an example instead.
    pub fn make_advice(&mut self) {
        if let Some(lines) = self.replacement.take() {
            (self.example, self.splice) = (Some(lines.trim().to_owned()), None);
        }
    }

    /// Offers no edit of a line with a letter outside ASCII, and shows it as an example instead. That
    /// is for a file that is not UTF-8, where whoever applies the edit would write that.
    pub fn keep_to_ascii(&mut self) {
        if self.replacement.as_ref().is_some_and(|lines| !lines.is_ascii() || !self.original.is_ascii()) {
            self.make_advice();
        }
        self.qualified.take_if(|lines| !lines.is_ascii());
    }
}

/// Applies one review's suggestions to their file, and adds their imports. The encoding and every
/// other byte stay, and advice is passed over.
///
/// Returns `None` if the file is no longer the one that was reviewed, or if its text would not encode
/// back to the same bytes. With no suggestions, only the second can happen.
pub fn apply(file: &[u8], suggestions: &[&Suggestion]) -> Option<Vec<u8>> {
    edit(file, |text| apply_to_text(text, suggestions))
}

/// As [`apply`], and then removes each import and local variable that only the replaced code used. A
/// variable stays if its initializer may have an effect.
pub fn apply_and_tidy(file: &[u8], suggestions: &[&Suggestion]) -> Option<Vec<u8>> {
    edit(file, |text| Some(rewrite::leftovers::remove(text, apply_to_text(text, suggestions)?)))
}

fn edit(file: &[u8], change: impl FnOnce(&str) -> Option<String>) -> Option<Vec<u8>> {
    let (text, encoding) = (decode(file.to_vec()), encoding_of(file));
    if encode(&text, encoding) != file {
        return None;
    }
    Some(encode(&change(&text)?, encoding))
}

pub(crate) fn apply_to_text(text: &str, suggestions: &[&Suggestion]) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let (mut splices, mut imports) = (Vec::new(), BTreeSet::new());
    for suggestion in suggestions {
        let Some(splice) = &suggestion.splice else { continue };
        let current = lines.get(suggestion.start_line as usize - 1..suggestion.end_line as usize)?.join("\n");
        let overlaps =
            |other: &Splice| other.range.start < splice.range.end && splice.range.start < other.range.end;
        if current.trim_end_matches('\r') != suggestion.original
            || text.get(splice.range.clone()).is_none()
            || splices.iter().any(overlaps)
        {
            return None;
        }
        splices.push(splice.clone());
        imports.extend(suggestion.imports.iter().cloned());
    }
    splices.extend(rewrite::import_insertions(
        &java::parse_file(text.to_owned(), |_| false),
        &Vec::from_iter(imports),
    ));
    Some(rewrite::apply(text, splices))
}
