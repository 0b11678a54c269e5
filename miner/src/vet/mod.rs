//! Weighs each candidate against the organization's code. The paper has no such stage: at the
//! size of one organization, what recurs is not yet what is right.

mod analogy;
mod calibration;
mod counts;
mod family_votes;
pub mod feedback;
mod policy;
mod probe;
mod promotion;
mod tally;
mod vocabulary;

use std::collections::BTreeSet;

use xxhash_rust::xxh3::xxh3_64;

pub(crate) use calibration::{Credit, calibrate, maturity};
pub(crate) use counts::{CountsByRule, Dates, Names, RuleCounter, RuleCounts, Sightings, dates, key_of};
pub(crate) use tally::{Record, rival_places};

use crate::detect::{Effect, Tally, explain, title};
use crate::learn::analogy::Analogy;
use crate::learn::generalize::{Candidate, Example};
use crate::learn::pair::MinedCommit;
use crate::learn::secret;
use crate::model::{
    Body, Evidence, Fix, Labels, Lineage, PatchType, Scope, ScopeLevel, State, Template, date_of,
};

/// The earliest pairs never change as history grows, and this many tell a lineage well enough.
const LINEAGE_PAIRS: usize = 24;

/// The paper's templates: all of them speak, ranked by frequency.
pub(crate) fn unvetted(candidate: &Candidate<'_>) -> Template {
    let (effect, evidence) = (
        candidate.pattern.effect(),
        Evidence { pairs: lineage_pairs(candidate), ..support(&candidate.examples, &[]) },
    );
    let commits = evidence.fixes.len() as f64;
    Template {
        id: candidate.id.clone(),
        title: title(&candidate.pattern, effect),
        message: explain(&candidate.pattern, effect, &evidence),
        state: State::Active,
        reason: "not vetted".to_owned(),
        patch_type: PatchType::Bug,
        confidence: round(commits / (commits + 4.0)),
        labels: Labels::default(),
        body: Body::of_pattern(candidate.pattern.clone()),
        scope: Scope::default(),
        evidence,
    }
}

pub(crate) fn vet(record: &Record<'_, '_>) -> Template {
    let Candidate { id, pattern, .. } = record.candidate;
    let effect = pattern.effect_given(record.facts().deprecated);
    let policy::Ruling { mut state, mut reason, confidence, scope } = policy::rule_on(record, effect);
    // What is said of "this code base" must not count other people's.
    let counted = if scope.level == ScopeLevel::Organization { record.home } else { &scope };
    let mut tally = record.within(counted);
    if record.undoes_itself() {
        // Each place would be counted both as left alone and as patched.
        (tally.left_alone, tally.written_again, tally.patched) = (0, 0, 0);
        (state, reason) = (State::Shadow, promotion::UNDOES_ITSELF.to_owned());
    }
    let Tally { left_alone, written_again, patched, .. } = tally;
    let evidence = Evidence {
        left_alone,
        written_again,
        patched,
        changed_back: record.changed_back,
        deprecated: effect == Effect::LeavesDeprecated,
        nullable: pattern.rule.is_about_null() && record.facts().nullable,
        voted_out: support(&record.candidate.voted_out, &[]).fixes,
        pairs: lineage_pairs(record.candidate),
        former_ids: record.candidate.former_ids.clone(),
        ..support(&record.candidate.examples, record.upstreams)
    };
    Template {
        id: id.clone(),
        title: title(pattern, effect),
        message: explain(pattern, effect, &evidence),
        state,
        reason,
        patch_type: effect.kind().patch_type().unwrap_or_else(|| record.patch_type()),
        confidence: round(confidence),
        labels: effect.kind().labels().unwrap_or_else(|| record.labels()),
        body: Body::of_pattern(pattern.clone()),
        scope,
        evidence,
    }
}

/// A template for a call that no fix was about. With too little behind it, it is not even listed.
pub(crate) fn vet_analogy(
    record: &Record<'_, '_>,
    Analogy { precedent, subjects, .. }: &Analogy<'_>,
) -> Option<Template> {
    let Candidate { id, pattern, .. } = record.candidate;
    let (effect, scope) = (pattern.effect(), Scope::default());
    let (reason, confidence) = analogy::weigh(record, effect)?;
    let Tally { left_alone, patched, .. } = record.within(record.home);
    let evidence = Evidence {
        left_alone,
        patched,
        nullable: pattern.rule.is_about_null(),
        by_analogy: true,
        // Its precedent is shared with others, which must not inherit its votes.
        pairs: Vec::from_iter(subjects.iter().map(|text| format!("{:08x}", xxh3_64(text.as_bytes()) as u32)))
            .join(" "),
        former_ids: record.candidate.former_ids.clone(),
        ..support(precedent, record.upstreams)
    };
    Some(Template {
        id: id.clone(),
        title: title(pattern, effect),
        message: explain(pattern, effect, &evidence),
        state: State::Active,
        reason,
        patch_type: effect.kind().patch_type()?,
        confidence: round(confidence),
        labels: effect.kind().labels()?,
        body: Body::of_pattern(pattern.clone()),
        scope,
        evidence,
    })
}

/// Those that were voted out count too, or the vote would part a template from its own past.
fn lineage_pairs(candidate: &Candidate<'_>) -> String {
    let mut examples = Vec::from_iter(candidate.examples.iter().chain(&candidate.voted_out));
    examples.sort_by_key(|example| (example.mined.time, &example.mined.commit, example.pair.site));
    let earliest =
        examples.iter().take(LINEAGE_PAIRS).map(|example| format!("{:08x}", example.pair.id() as u32));
    Vec::from_iter(BTreeSet::from_iter(earliest)).join(" ")
}

/// Moves each rejected commit's examples out of the support of the candidate that it was rejected for.
pub(crate) fn vote_out(candidates: &mut [Candidate<'_>], rejected: &[(Lineage, String)]) {
    for (lineage, commit) in rejected {
        let is_made = |example: &Example<'_>| example.mined.commit == *commit;
        let continues = |candidate: &Candidate<'_>| {
            candidate.examples.iter().any(is_made)
                && lineage.shares_pairs(lineage_pairs(candidate).split(' '))
        };
        // After a rename, the id may belong to a class that has kept or taken the old name.
        let is_renamed = |candidate: &Candidate<'_>| {
            candidate.former_ids.contains(lineage.id()) && candidate.examples.iter().any(is_made)
        };
        let same = candidates.iter().position(|candidate| candidate.id == lineage.id());
        let same = candidates.iter().position(is_renamed).or(same);
        if let Some(position) = same.or_else(|| candidates.iter().position(continues)) {
            let Candidate { examples, voted_out, .. } = &mut candidates[position];
            voted_out.extend(examples.extract_if(.., |example| is_made(example)));
            voted_out.sort_by_key(|example| (example.mined.time, &example.mined.commit));
        }
    }
}

/// Two digits keep the file stable when counts move a little.
fn round(confidence: f64) -> f64 {
    (confidence * 100.0).round() / 100.0
}

fn support(examples: &[Example<'_>], upstreams: &[&str]) -> Evidence {
    let mut fixes: Vec<Fix> =
        (examples.iter().rev()).map(|example| fix_of(example.repository, example.mined)).collect();
    fixes.dedup();
    Evidence {
        people: examples.iter().map(|example| example.mined.author).collect::<BTreeSet<_>>().len(),
        places: examples.len(),
        borrowed: examples.iter().any(|example| upstreams.contains(&example.repository)),
        fixes,
        ..Evidence::default()
    }
}

fn fix_of(repository: &str, mined: &MinedCommit) -> Fix {
    Fix {
        repository: repository.to_owned(),
        commit: mined.commit.clone(),
        date: date_of(mined.time),
        subject: secret::redact(&mined.subject).into_owned(),
    }
}
