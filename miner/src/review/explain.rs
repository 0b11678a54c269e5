//! Says what matches at one line, and what silences it.
//!
//! It runs the real review with a trace. That never sees the templates that are not for the file, or
//! the code that is not new, so a survey of the line with every template adds those.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::choice::Location;
use super::trace::{NOT_NEW, Notes, Trace};
use super::{Review, Reviewer, Suggestion, near};
use crate::java::{Project, source_text};
use crate::model::{Error, State, Template};
use crate::repo::{Snapshot, decode, is_own_java};

/// What became of each template at one line.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Explanation {
    /// What kept the file, or a part of it, from being reviewed.
    pub obstacles: Vec<String>,
    /// Those that speak, then those that are silenced, then those that nearly match.
    pub verdicts: Vec<Verdict>,
}

/// What became of one template.
#[derive(Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The template's id.
    pub template: String,
    /// False where the code only comes near: it has another type, say, or has the fix.
    pub is_match: bool,
    /// What it says, if it speaks. That may be put on another line.
    pub suggestion: Option<Suggestion>,
    /// Otherwise, why not. Each is a clause, and enough by itself.
    pub reasons: Vec<String>,
}

impl Reviewer {
    /// Explains what [`Self::try_check`] does at a line, which is counted from 1.
    pub fn explain(
        &self,
        key: &str,
        base: Option<&Snapshot>,
        head: &Snapshot,
        (path, line): (&str, u32),
    ) -> Result<Explanation, Error> {
        let Some(bytes) = head.read(path).filter(|_| path.ends_with(".java")) else {
            let obstacle = "it is not among the files that are checked: those are Java files of up to 2 MiB, \
                            other than links and what git ignores";
            return Ok(Explanation { obstacles: vec![obstacle.to_owned()], verdicts: Vec::new() });
        };
        let [real, survey] = [false, true].map(|is_survey| Arc::new(Trace::new(path, line, is_survey)));
        let traced = Self { trace: Some(real.clone()), ..self.clone() };
        let review = traced.try_check(key, base, head, &|other| other == path)?;
        if !is_own_java(path) {
            traced.note_file(path, "the path is that of vendored or generated code");
        }
        if source_text(Ok(bytes.clone())).is_err() {
            traced.note_file(path, "the file's header says that it is generated");
        }

        let text = decode(bytes);
        let surveyor = Self { trace: Some(survey.clone()), ..Self::among(&self.set, |_| true) };
        let mut verdicts = head.with_project(|project| {
            let mut seen = Review::default();
            surveyor.check_source(key, path, text.clone(), project, &|_| true, &mut seen);
            let notes = [&*real.notes(), &*survey.notes()];
            let mut verdicts = self.verdicts((key, path), project, &review, notes, base.is_some());
            let mut misses = near::misses(&self.set, &text, line, project);
            misses.retain(|id, _| verdicts.iter().all(|verdict| verdict.template != *id));
            verdicts.extend(misses.into_iter().map(|(template, reason)| Verdict {
                template,
                is_match: false,
                suggestion: None,
                reasons: vec![reason],
            }));
            verdicts
        });
        verdicts.sort_by_key(|verdict| (verdict.suggestion.is_none(), !verdict.is_match));
        let warnings = review.warnings.iter().filter(|warning| warning.starts_with(path));
        let obstacles = distinct(real.notes().of_file.iter().chain(warnings).cloned());
        Ok(Explanation { obstacles, verdicts })
    }

    fn verdicts(
        &self,
        (key, path): (&str, &str),
        project: &Project<'_>,
        review: &Review,
        [real, survey]: [&Notes; 2],
        is_change: bool,
    ) -> Vec<Verdict> {
        let location = Location::new(key, path, project);
        let spoken = review.suggestions.iter().filter(|each| each.is_traced);
        let spoken = BTreeMap::from_iter(spoken.map(|each| (&each.template, each)));
        let has_matched = |template: &&Template| {
            let mut noted = real.of_templates.iter().chain(&survey.of_templates);
            spoken.contains_key(&template.id) || noted.any(|(id, _)| *id == template.id)
        };
        let verdict = |template: &Template| {
            let noted = |notes: &Notes| {
                let own = notes.of_templates.iter().filter(|(id, _)| *id == template.id);
                Vec::from_iter(own.filter_map(|(_, reason)| reason.clone()))
            };
            let mut reasons = Vec::from_iter(silence_of_state(template));
            reasons.extend(self.objection(template, path));
            reasons.extend(location.bars(template).map(String::from));
            reasons.extend(Some(noted(real)).filter(|own| !own.is_empty()).unwrap_or_else(|| noted(survey)));
            if reasons.is_empty() {
                // The review passed over the place, so no step had this finding before it.
                let otherwise = if is_change { NOT_NEW } else { "an earlier finding has the same cause" };
                reasons.push(real.of_file.first().map_or(otherwise, String::as_str).to_owned());
            }
            let suggestion = spoken.get(&template.id).map(|each| Suggestion::clone(each));
            let reasons = if suggestion.is_some() { Vec::new() } else { distinct(reasons.into_iter()) };
            Verdict { template: template.id.clone(), is_match: true, suggestion, reasons }
        };
        self.set.templates.iter().filter(has_matched).map(verdict).collect()
    }
}

fn silence_of_state(template: &Template) -> Option<String> {
    let state = match template.state {
        State::Active | State::Probation => return None,
        State::Shadow => "it is in shadow",
        State::Retired => "it is retired",
    };
    Some(if template.reason.is_empty() { state.to_owned() } else { format!("{state}: {}", template.reason) })
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::BTreeSet::new();
    texts.filter(|text| seen.insert(text.clone())).collect()
}
