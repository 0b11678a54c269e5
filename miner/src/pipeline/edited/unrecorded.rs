//! Tells the edits in a file from release 0.1.0, which did not record what mining wrote.

use std::collections::BTreeMap;

use super::record::{Field, Record};
use crate::detect::{explain, title};
use crate::model::{State, Template, TemplateSet};

/// How each reason begins that mining gives, or gave in release 0.1.0, for putting a template to work.
const REASONS_TO_SPEAK: [&str; 10] = [
    "made in several bug fixes",
    "the old form is deprecated",
    "fixed in ",
    "in one repository, ",
    "in one module, ",
    "like calls were fixed",
    "similar calls were fixed",
    "the code already has this fix",
    "its commit was traced",
    "not vetted",
];

/// The record that the file would have had, as far as that can be told.
pub(super) fn records(earlier: &TemplateSet, mined: &TemplateSet) -> BTreeMap<String, Record> {
    let now = BTreeMap::from_iter(mined.templates.iter().map(|template| (template.id(), template)));
    let was_mined = |template: &&Template| {
        (template.detector().is_some() || !template.evidence.fixes.is_empty()) && !template.evidence.taught
    };
    let record = |old: &Template| {
        let mut record = Record::of(old);
        let edits = Field::ALL.into_iter().filter(|field| is_edited(*field, old, now.get(old.id()).copied()));
        edits.for_each(|field| record.mark(field));
        (old.id.clone(), record)
    };
    earlier.templates.iter().filter(was_mined).map(record).collect()
}

fn is_edited(field: Field, old: &Template, now: Option<&Template>) -> bool {
    // The same evidence gives the same template.
    let evidence = |template: &Template| serde_json::json!(template.evidence);
    if now.is_some_and(|now| field.digest(now) != field.digest(old) && evidence(now) == evidence(old)) {
        return true;
    }
    let worded = old.pattern().map(|pattern| (pattern, pattern.effect_given(old.evidence.deprecated)));
    match field {
        Field::Title => worded.is_some_and(|(pattern, effect)| old.title != title(pattern, effect)),
        Field::Message => {
            worded.is_some_and(|(pattern, effect)| old.message != explain(pattern, effect, &old.evidence))
        }
        Field::State if old.detector().is_some() => {
            let speaks = old.reason == "it is built in" || old.reason.starts_with("it is built in, and ");
            old.state != if speaks { State::Active } else { State::Shadow }
        }
        Field::State => {
            let is_about_callers = old.reason.starts_with(|first: char| first.is_ascii_digit())
                && old.reason.contains(" callers take this care");
            let speaks =
                is_about_callers || REASONS_TO_SPEAK.iter().any(|start| old.reason.starts_with(start));
            old.state != if speaks { State::Active } else { State::Shadow }
        }
        _ => false,
    }
}
