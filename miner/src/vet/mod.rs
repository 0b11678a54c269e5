//! Weighs each candidate against the organization's code. The paper has no such stage: at the
//! size of one organization, what recurs is not yet what is right.

mod census;
mod effect;
mod policy;
mod probe;
mod tally;

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::tz::TimeZone;

pub(crate) use census::{Census, take_census};
pub(crate) use tally::Record;

use crate::generalize::Candidate;
use crate::template::{Scope, describe};
use crate::{Evidence, Fix, PatchType, State, Template};

/// The earliest pairs never change as history grows, and this many tell a lineage well enough.
const LINEAGE_PAIRS: usize = 24;

/// The paper's templates: all of them speak, ranked by frequency.
pub(crate) fn unvetted(candidate: &Candidate<'_>) -> Template {
    let description = describe(&candidate.pattern);
    let evidence = support(candidate);
    let commits = evidence.fixes.len() as f64;
    Template {
        id: candidate.id.clone(),
        title: description.title,
        message: description.consequence.unwrap_or_else(|| "Earlier fixes made this same change.".to_owned()),
        state: State::Active,
        reason: "not vetted".to_owned(),
        patch_type: PatchType::Bug,
        confidence: round(commits / (commits + 4.0)),
        pattern: candidate.pattern.clone(),
        scope: Scope::default(),
        evidence,
    }
}

pub(crate) fn vet(record: &Record<'_, '_>) -> Template {
    let effect = effect::Effect::of(&record.candidate.pattern, record.facts());
    let ruling = policy::rule_on(record, effect);
    let plain = unvetted(record.candidate);
    let tally = record.within(&ruling.scope);
    let description = describe(&record.candidate.pattern);
    Template {
        message: description.consequence.unwrap_or_else(|| effect.explanation().to_owned()),
        state: ruling.state,
        reason: ruling.reason,
        patch_type: effect.patch_type().unwrap_or_else(|| record.patch_type()),
        confidence: round(ruling.confidence),
        scope: ruling.scope,
        evidence: Evidence {
            left_alone: tally.left_alone,
            written_again: tally.written_again,
            patched: tally.patched,
            changed_back: record.changed_back,
            ..plain.evidence
        },
        ..plain
    }
}

/// Two digits keep the file stable when counts move a little.
fn round(confidence: f64) -> f64 {
    (confidence * 100.0).round() / 100.0
}

fn support(candidate: &Candidate<'_>) -> Evidence {
    let examples = &candidate.examples;
    let mut fixes: Vec<Fix> = (examples.iter().rev())
        .map(|example| Fix {
            repository: example.repository.to_owned(),
            commit: example.lesson.commit.clone(),
            date: TimeZone::UTC
                .to_datetime(Timestamp::from_second(example.lesson.time).unwrap_or_default())
                .date(),
            subject: example.lesson.subject.clone(),
        })
        .collect();
    fixes.dedup();
    let pairs: BTreeSet<String> = examples
        .iter()
        .take(LINEAGE_PAIRS)
        .map(|example| format!("{:08x}", example.pair.id() as u32))
        .collect();
    Evidence {
        people: examples.iter().map(|example| example.lesson.author).collect::<BTreeSet<_>>().len(),
        places: examples.len(),
        fixes,
        pairs: Vec::from_iter(pairs).join(" "),
        ..Evidence::default()
    }
}
