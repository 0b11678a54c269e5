//! The commits that went into the releases that fixed an advisory.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::LazyLock;

use regex::Regex;

use super::history::{History, Position};
use crate::model::Advisory;

type Version = Vec<u32>;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// Of `v2.5.10`, `STRUTS_2_5_10` or `2.5.10.RELEASE`, and whether it only leads up to that release.
fn version(name: &str) -> Option<(Version, bool)> {
    static NUMBERS: LazyLock<Regex> = LazyLock::new(|| regex(r"[0-9]+([._][0-9]+)+"));
    let found = NUMBERS.find(name)?;
    let mut numbers: Version =
        found.as_str().split(['.', '_']).map(|number| number.parse().ok()).collect::<Option<_>>()?;
    while numbers.len() > 1 && numbers.last() == Some(&0) {
        numbers.pop();
    }
    let rest = name[found.end()..].trim_start_matches(['.', '-', '_']).to_lowercase();
    Some((numbers, !["", "release", "final", "ga"].contains(&rest.as_str())))
}

/// The versions that fixed it and the last that had it: from its record, and else from its text.
fn versions(advisory: &Advisory) -> [Vec<Version>; 2] {
    static FIXED: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i)\b(?:before|prior to|fixed in|upgrade to) (?:version )?([0-9][0-9.]+)"));
    static LAST: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i)(?:\bthrough |\bup to |[0-9x] to |[0-9]-)([0-9][0-9.]+)"));
    let is_stated = !advisory.fixed.is_empty() || !advisory.last_affected.is_empty();
    [(&advisory.fixed, &*FIXED), (&advisory.last_affected, &*LAST)].map(|(stated, phrase)| {
        let told = phrase
            .captures_iter(&advisory.text)
            .filter(|_| !is_stated)
            .filter_map(|found| Some(found.get(1)?.as_str()));
        stated.iter().map(String::as_str).chain(told).filter_map(|name| Some(version(name)?.0)).collect()
    })
}

fn ancestors(history: &History<'_>, tip: Position) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; history.commits.len()], vec![tip]);
    while let Some(commit) = pending.pop() {
        if !std::mem::replace(&mut seen[commit], true) {
            pending.extend(history.parents(commit));
        }
    }
    seen
}

/// Each commit that a fixed release has and the release before it lacks, with the former's tag.
pub(super) fn commits<'h>(history: &'h History<'_>, advisory: &Advisory) -> BTreeMap<Position, &'h str> {
    let mut tags = Vec::from_iter(
        history.tags.iter().filter_map(|(name, tip)| Some((version(name)?, *tip, name.as_str()))),
    );
    // The release itself stands for a version, or else its last candidate.
    tags.sort_by_key(|((_, is_early), tip, _)| (!is_early, *tip));
    let releases =
        BTreeMap::from_iter(tags.into_iter().map(|((version, _), tip, name)| (version, (tip, name))));
    let [fixed, last_affected] = versions(advisory);
    let next = |version: Version| {
        Some(releases.range((Bound::Excluded(version), Bound::Unbounded)).next()?.0.clone())
    };
    let fixed = BTreeSet::from_iter(fixed.into_iter().chain(last_affected.into_iter().filter_map(next)));

    let mut found = BTreeMap::new();
    for version in fixed {
        let Some((&(tip, name), (_, &(earlier, _)))) =
            releases.get(&version).zip(releases.range(..version).next_back())
        else {
            continue;
        };
        let (has, had) = (ancestors(history, tip), ancestors(history, earlier));
        found.extend(
            (0..has.len()).filter(|&commit| has[commit] && !had[commit]).map(|commit| (commit, name)),
        );
    }
    found
}
