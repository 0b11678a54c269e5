//! Weighs each built-in detector against an organization's history, after Kim and Ernst (FSE 2007).
//!
//! A finding that a bug fix removed speaks for its detector. Findings that have stood all over a
//! repository for long say that the detector describes that repository's style.

use std::collections::BTreeSet;

use super::counts::{Dates, week_of};
use super::{fix_of, round};
use crate::detect::{Detector, LEAST_CONFIDENCE, detectors};
use crate::learn::mend::Mend;
use crate::learn::pair::MinedCommit;
use crate::learn::survey::{Findings, Standing};
use crate::model::{Evidence, Fix, Lineage, State, Template, date_of};

const MATURE_WEEKS: i32 = 52;

/// With fewer commits, old code may only mean that nobody has looked.
const MATURE_COMMITS: usize = 20;

// A style takes this many mature findings, in this many files, and one in so many mature methods.
const STYLE_FINDINGS: usize = 15;
const STYLE_FILES: usize = 5;
const STYLE_METHODS: usize = 250;

/// A detector that is trusted less than this finds what is a slip in one team's code and a habit in
/// another's. Fewer of its findings then show the habit, however large the repository is.
const TRUSTED: f64 = 0.75;
const HABIT_FINDINGS: usize = 3;
const HABIT_FILES: usize = 2;

/// With more mature findings than this for each that was fixed, they are hardly ever fixed.
const LEFT_PER_FIXED: usize = 10;

// A detector in shadow speaks after so many fixes by two people or more, or by one alone.
const FIXES_TO_PROMOTE: usize = 3;
const LONE_FIXES_TO_PROMOTE: usize = 5;

/// A detector that is in doubt must be fixed more readily than one that is merely not a style.
const LEFT_PER_FIXED_TO_PROMOTE: usize = 4;

/// So many fixes halve the doubt in a detector.
const FIXES_TO_HALVE: f64 = 10.0;

/// A mend, with the commit that made it.
#[derive(Clone, Copy)]
pub(crate) struct Credit<'h> {
    pub repository: &'h str,
    pub mined: &'h MinedCommit,
    pub mend: &'h Mend,
}

/// Tells by its hash whether a member is mature. Age is measured from the last commit, so that
/// the answer needs no clock.
pub(crate) fn maturity<'a>(
    mined_commits: &[MinedCommit],
    dates: &'a Dates,
) -> impl Fn(Option<u32>) -> bool + use<'a> {
    let week = |mined: Option<&MinedCommit>| mined.map_or(0, |mined| week_of(mined.time));
    let (first, last) = (week(mined_commits.first()), week(mined_commits.last()));
    let has_history = mined_commits.len() >= MATURE_COMMITS;
    // Code that only a merge wrote has no date, and is taken to be as old as the repository.
    move |member| {
        let written = member.and_then(|member| dates.get(&member)).copied().unwrap_or(first);
        has_history && last - written.max(first) >= MATURE_WEEKS
    }
}

/// Every detector's template. `credits` are oldest first, and `own` are the organization's own
/// repositories, by key: an upstream's fixes count, but its findings do not.
pub(crate) fn calibrate(
    credits: &[Credit<'_>],
    own: &[(&str, &Findings)],
    rejected: &[(Lineage, String)],
) -> Vec<Template> {
    let template = |detector: &Detector| {
        let is_counted = |credit: &Credit<'_>| {
            !rejected.iter().any(|(of, commit)| of.id() == detector.id && *commit == credit.mined.commit)
        };
        let (credits, voted_out): (Vec<_>, Vec<_>) = credits
            .iter()
            .copied()
            .filter(|credit| credit.mend.detector == detector.id)
            .partition(is_counted);
        let mut template = weigh(detector, &credits, own);
        template.evidence.voted_out = fixes(&voted_out);
        template
    };
    detectors::all().map(template).collect()
}

fn weigh(detector: &Detector, credits: &[Credit<'_>], own: &[(&str, &Findings)]) -> Template {
    let standing = |findings: &Findings| findings.by_detector.get(detector.id).copied().unwrap_or_default();
    let (styled, others): (Vec<_>, Vec<_>) = own.iter().copied().partition(|(key, findings)| {
        let fixed = credits.iter().filter(|credit| credit.repository == *key).count();
        is_style(standing(findings), findings.mature_methods, fixed)
            || detector.confidence < TRUSTED && is_habit(standing(findings), fixed)
    });
    let sum = |repositories: &[(&str, &Findings)], count: fn(Standing) -> usize| {
        repositories.iter().map(|(_, findings)| count(standing(findings))).sum::<usize>()
    };
    let is_all_style = others.is_empty() && !styled.is_empty();

    let mut template = detector.template();
    template.evidence = Evidence {
        people: BTreeSet::from_iter(credits.iter().map(|credit| credit.mined.author)).len(),
        places: credits.len(),
        left_alone: sum(if is_all_style { &styled } else { &others }, |standing| standing.all),
        borrowed: credits.iter().any(|credit| own.iter().all(|(key, _)| *key != credit.repository)),
        fixes: fixes(credits),
        ..Evidence::default()
    };
    let stood = sum(&styled, |standing| standing.mature);
    let style = format!("{stood} of its findings have stood for over a year, and hardly any was fixed");
    if is_all_style {
        (template.state, template.reason) = (State::Shadow, format!("it describes a style here: {style}"));
        template.confidence = round(detector.confidence / 2.0);
        return template;
    }

    // One person's fixes on one day may be one sweep with another tool.
    let days = credits.iter().map(|credit| (credit.mined.author, date_of(credit.mined.time)));
    let decisions = BTreeSet::from_iter(days).len();
    let needed = if template.evidence.people > 1 { FIXES_TO_PROMOTE } else { LONE_FIXES_TO_PROMOTE };
    let is_borne_out = decisions >= needed
        && sum(&others, |standing| standing.mature) <= credits.len() * LEFT_PER_FIXED_TO_PROMOTE;
    let doubt = (1.0 - detector.confidence) * FIXES_TO_HALVE / (FIXES_TO_HALVE + decisions as f64);
    template.confidence = round(1.0 - doubt);
    if is_borne_out {
        (template.state, template.confidence) = (State::Active, template.confidence.max(LEAST_CONFIDENCE));
    }
    // The reason names no repository, since not every reader may know of each.
    let mut reasons = vec![template.reason];
    if template.state.speaks() {
        reasons = vec!["it is built in".to_owned()];
        reasons.extend(
            (!credits.is_empty()).then(|| format!("bug fixes removed {} of its findings", credits.len())),
        );
        let places = if styled.len() == 1 { "repository" } else { "repositories" };
        reasons.extend(
            (!styled.is_empty()).then(|| format!("it is silent in {} {places} where {style}", styled.len())),
        );
    }
    template.reason = reasons.join(", and ");
    template.scope.except = styled.iter().map(|(key, _)| (*key).to_owned()).collect();
    template
}

fn is_style(standing: Standing, mature_methods: usize, fixed: usize) -> bool {
    standing.mature >= STYLE_FINDINGS
        && standing.files >= STYLE_FILES
        && standing.mature * STYLE_METHODS >= mature_methods
        && standing.mature > fixed * LEFT_PER_FIXED
}

fn is_habit(standing: Standing, fixed: usize) -> bool {
    standing.mature >= HABIT_FINDINGS
        && standing.files >= HABIT_FILES
        && standing.mature > fixed * LEFT_PER_FIXED_TO_PROMOTE
}

fn fixes(credits: &[Credit<'_>]) -> Vec<Fix> {
    let mut fixes =
        Vec::from_iter(credits.iter().rev().map(|credit| fix_of(credit.repository, credit.mined)));
    fixes.dedup();
    fixes
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A detector in shadow, after one fix a day by each of these authors.
    fn doubtful(authors: &[u64], mature: usize) -> Template {
        let detector = Detector { confidence: 0.5, ..*detectors::all().next().unwrap() };
        let mend = Mend { detector: detector.id.into(), site: 0, offset: 0 };
        let commits = Vec::from_iter((0..).zip(authors).map(|(day, &author)| MinedCommit {
            time: day * 86_400,
            author,
            ..MinedCommit::default()
        }));
        let credits =
            Vec::from_iter(commits.iter().map(|mined| Credit { repository: "shop", mined, mend: &mend }));
        let by_detector = [(mend.detector.clone(), Standing { all: mature, mature, files: 1 })].into();
        weigh(&detector, &credits, &[("shop", &Findings { mature_methods: 1000, by_detector })])
    }

    #[test]
    fn enough_fixes_promote_a_detector_in_shadow() {
        let promoted = doubtful(&[1, 2, 1], 12);
        assert_eq!((promoted.state, promoted.confidence), (State::Active, LEAST_CONFIDENCE));
        assert_eq!(promoted.reason, "it is built in, and bug fixes removed 3 of its findings");
        assert_eq!(doubtful(&[1; 5], 0).state, State::Active);

        assert_eq!(doubtful(&[1, 2], 0).state, State::Shadow);
        assert_eq!(doubtful(&[1; 4], 0).state, State::Shadow);
        assert_eq!(doubtful(&[1, 2, 1], 13).state, State::Shadow);
    }

    #[test]
    fn a_few_old_findings_silence_only_a_detector_that_is_in_doubt() {
        let state = |confidence, mature| {
            let detector = Detector { confidence, ..*detectors::all().next().unwrap() };
            let by_detector = [(detector.id.into(), Standing { all: mature, mature, files: 3 })].into();
            weigh(&detector, &[], &[("shop", &Findings { mature_methods: 100_000, by_detector })]).state
        };
        assert_eq!(
            [state(0.7, 2), state(0.7, 3), state(0.75, 3)],
            [State::Active, State::Shadow, State::Active]
        );
    }

    #[test]
    fn findings_are_no_style_in_a_large_repository_or_where_people_fix_them() {
        let standing = Standing { all: 20, mature: 20, files: 10 };
        assert!(is_style(standing, 5000, 1));
        assert!(!is_style(standing, 5001, 1));
        assert!(!is_style(standing, 5000, 2));
    }
}
