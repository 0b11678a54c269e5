//! Where nothing links a fix: the commits whose words and files fit the advisory's text.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::history::{History, Position};
use super::releases;
use crate::model::Advisory;
use crate::repo::{Commit, file_name};
use crate::study::classify::without_trailers;

/// Without release tags, a fix is looked for this long before the advisory was published.
const SECONDS_BEFORE: i64 = 180 * 86_400;
const MAX_CANDIDATES: usize = 3000;

/// Words count as one if they start alike for this many letters.
const STEM: usize = 5;

/// What a class that the advisory names is worth, beside about 5 for a rare word.
const NAMED_CLASS: f64 = 12.0;

/// What any advisory says.
const BOILERPLATE: &str = "allow allows remote attackers attacker vulnerability vulnerable versions version before through \
    arbitrary crafted carefully which when that this with from does not the and via can could might may cause are was has \
    have users should upgrade later issue discovered note related used using properly apache for other unspecified";

pub(super) struct Resemblance {
    pub commit: Position,
    pub fit: f64,
    pub is_about_named_class: bool,
    pub reason: String,
}

/// How many of a history's subjects have each stem.
pub(super) struct Vocabulary {
    counts: FxHashMap<String, usize>,
    commits: usize,
}

impl Vocabulary {
    pub fn new(commits: &[Commit]) -> Self {
        let mut counts = FxHashMap::default();
        for commit in commits {
            stems(&said(commit)).into_keys().for_each(|stem| *counts.entry(stem).or_default() += 1);
        }
        Self { counts, commits: commits.len() }
    }

    fn rarity(&self, stem: &str) -> f64 {
        ((self.commits + 100) as f64 / (self.counts.get(stem).unwrap_or(&0) + 10) as f64).ln()
    }
}

fn said(commit: &Commit) -> String {
    Vec::from_iter(without_trailers(&commit.message).take(4)).join(" ")
}

/// Each word, and each part of a name in camel case, by its stem.
fn stems(text: &str) -> BTreeMap<String, String> {
    let mut spaced = String::new();
    let letters = Vec::from_iter(text.chars());
    for (at, letter) in letters.iter().enumerate() {
        let is_lower =
            |at: Option<usize>| at.and_then(|at| letters.get(at)).is_some_and(|letter| letter.is_lowercase());
        if letter.is_uppercase() && (is_lower(at.checked_sub(1)) || is_lower(Some(at + 1))) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    let words = spaced.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2);
    let words = words.filter(|word| BOILERPLATE.split_whitespace().all(|common| common != *word));
    words.map(|word| (word.trim_end_matches('s').chars().take(STEM).collect(), word.to_owned())).collect()
}

fn class_of(path: &str) -> &str {
    let name = file_name(path);
    name.split('.').next().unwrap_or_default()
}

/// Best first. The fixed releases are searched, and if nothing there fits `well`, the months before
/// it was published: a test build's tag can hide a fix from the release that follows.
pub(super) fn ranked(history: &History<'_>, advisory: &Advisory, well: f64) -> Vec<Resemblance> {
    let mut candidates = releases::commits(history, advisory);
    let found = among(history, advisory, &candidates);
    let Some(published) = advisory.published.filter(|_| found.first().is_none_or(|best| best.fit < well))
    else {
        return found;
    };
    let months = published.as_second() - SECONDS_BEFORE..=published.as_second();
    for commit in (0..history.commits.len()).filter(|commit| months.contains(&history.commits[*commit].time))
    {
        candidates.entry(commit).or_default();
    }
    among(history, advisory, &candidates)
}

fn among(
    history: &History<'_>,
    advisory: &Advisory,
    candidates: &BTreeMap<Position, &str>,
) -> Vec<Resemblance> {
    let (mut wanted, vocabulary) = (stems(&advisory.text), history.vocabulary());
    stems(history.name()).keys().for_each(|stem| drop(wanted.remove(stem)));
    let is_class = |word: &&str| {
        word.chars().filter(|c| c.is_uppercase()).count() > 1 && word.contains(char::is_lowercase)
    };
    let classes = BTreeSet::from_iter(advisory.text.split(|c: char| !c.is_alphanumeric()).filter(is_class));

    let weigh = |(&commit, &release): (&Position, &&str)| {
        let files = Some(history.files(commit)).filter(|files| !files.is_empty())?;
        let named = files.iter().map(|path| class_of(path)).find(|class| classes.contains(class));
        let squeezed = history.subject(commit).replace(' ', "").to_lowercase();
        let named =
            named.or_else(|| classes.iter().copied().find(|class| squeezed.contains(&class.to_lowercase())));
        let (message, names) = (
            stems(&said(&history.commits[commit])),
            stems(&Vec::from_iter(files.iter().map(|path| class_of(path))).join(" ")),
        );
        // A sweep over many files meets some of the words by chance.
        let focus = 1.0 / (files.len() as f64 / 3.0).max(1.0).sqrt();
        let worth = |stem: &String| {
            if message.contains_key(stem) {
                1.0
            } else if names.contains_key(stem) {
                0.7 * focus
            } else {
                0.0
            }
        };
        let fit = wanted.keys().map(|stem| worth(stem) * vocabulary.rarity(stem)).sum::<f64>()
            + named.map_or(0.0, |_| NAMED_CLASS * focus);
        let shared = Vec::from_iter(
            wanted.iter().filter(|(stem, _)| worth(stem) > 0.0).map(|(_, word)| word.as_str()),
        );
        let reason = [
            Some(if release.is_empty() {
                "made shortly before it".to_owned()
            } else {
                format!("new in {release}")
            }),
            named.map(|class| format!("is about {class}")),
            (!shared.is_empty()).then(|| format!("shares the words {}", shared.join(", "))),
        ];
        let reason = Vec::from_iter(reason.into_iter().flatten()).join("; ");
        (fit > 0.0).then_some(Resemblance { commit, fit, is_about_named_class: named.is_some(), reason })
    };
    let newest =
        candidates.iter().rev().filter(|(commit, _)| !history.is_merge(**commit)).take(MAX_CANDIDATES);
    let mut found = Vec::from_iter(newest.filter_map(weigh));
    found.sort_by(|a, b| b.fit.total_cmp(&a.fit));
    found
}
