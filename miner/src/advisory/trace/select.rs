//! Steps 2 and 3 of Tracer: choose among the commits that the network reaches, and add their twins.

use std::collections::{BTreeMap, BTreeSet};

use super::history::{History, Position, names_in};
use super::network::{Network, Way};
use super::resemblance::{self, Resemblance};
use super::{Mode, Options, Traced};
use crate::model::{Advisory, date_of};
use crate::repo::file_name;

/// About two rare words in common.
const MIN_FIT: f64 = 9.0;

/// How many guesses a person is given to sift.
const GUESSES: usize = 10;

/// An id that more commits name is a theme, and not one flaw.
const MAX_NAMING: usize = 30;

/// A shorter subject, such as `Fix typo`, is also a part of others by chance.
const MIN_CONTAINED_CHARS: usize = 20;

type Ways = BTreeMap<Position, Vec<Way>>;

fn score(ways: &[Way]) -> f64 {
    ways.iter().map(|way| way.weight).sum()
}

struct Search<'a> {
    history: &'a History<'a>,
    advisory: &'a Advisory,
    mode: Mode,
    /// In seconds.
    span: i64,
}

pub(super) fn fixes(history: &History<'_>, advisory: &Advisory, options: &Options) -> Vec<Traced> {
    let search = Search { history, advisory, mode: options.mode, span: i64::from(options.span) * 86_400 };
    // The databases' own links are the third layer.
    let depth = if options.mode == Mode::Precise { options.depth.min(3) } else { options.depth };
    let Network { ways: mut linked, keys } = Network::new(history, advisory, depth);
    linked.retain(|commit, _| history.changes_source(*commit));

    let is_concerned = advisory.concerns(history.name());
    let named = if is_concerned { search.named(&keys, &linked) } else { Ways::new() };
    let vouched = BTreeSet::from_iter(linked.keys().copied());
    let mut chosen = search.selected(linked, named);
    search.expand(&mut chosen);
    let sure = BTreeSet::from_iter(chosen.keys().copied());
    let is_wanted = options.mode == Mode::Complete || options.mode == Mode::Balanced && chosen.is_empty();
    if is_wanted && is_concerned && advisory.is_chiefly_about(history.name()) {
        search.guess(&mut chosen);
        search.expand(&mut chosen);
    }
    // A revert repeats the words of the fix that it takes back.
    let first = chosen.keys().next().copied();
    chosen.retain(|commit, _| {
        Some(*commit) == first || vouched.contains(commit) || !history.is_revert(*commit)
    });

    let mut traced = Vec::from_iter(chosen.into_iter().map(|(commit, ways)| Traced {
        advisory: advisory.id.clone(),
        repo: history.name().to_owned(),
        commit: history.commits[commit].id.to_string(),
        date: date_of(history.commits[commit].time),
        subject: history.subject(commit).to_owned(),
        score: (score(&ways) * 1000.0).round() / 1000.0,
        is_guess: !sure.contains(&commit),
        evidence: ways.into_iter().map(|way| way.steps).collect(),
    }));
    traced.sort_by(|a, b| a.is_guess.cmp(&b.is_guess).then(b.score.total_cmp(&a.score)));
    traced
}

impl Search<'_> {
    /// The commits whose messages name the advisory or one of its issues, which Tracer asks GitHub for.
    fn named(&self, keys: &BTreeMap<String, Vec<String>>, linked: &Ways) -> Ways {
        let own = self.advisory.names().map(|name| (name, &[][..]));
        // Where a database points at the very commit, others on the same issue are a second opinion.
        let is_pointed_at = linked.values().flatten().any(|way| way.steps.len() == 2);
        let mut found = Ways::new();
        for (name, before) in own.chain(keys.iter().map(|(key, steps)| (key, &steps[..]))) {
            let naming =
                Some(self.history.naming(name)).filter(|all| all.len() <= MAX_NAMING).unwrap_or_default();
            let could_fix =
                |&&commit: &&Position| !self.history.is_bump(commit) && self.history.changes_source(commit);
            for &commit in naming.iter().filter(could_fix) {
                let steps = [before, &[format!("the message names {name}")]].concat();
                found
                    .entry(commit)
                    .or_default()
                    .push(Way { steps, weight: if is_pointed_at && !before.is_empty() { 0.5 } else { 1.0 } });
            }
        }
        if self.mode == Mode::Complete {
            return found;
        }
        // A merge repeats the message of what it brings, and later work recalls an old issue.
        if found.keys().chain(linked.keys()).any(|commit| !self.history.is_merge(*commit)) {
            found.retain(|commit, _| !self.history.is_merge(*commit));
        }
        let anchors = Vec::from_iter(
            if linked.is_empty() { found.keys().take(1) } else { linked.keys().take(usize::MAX) }.copied(),
        );
        found.retain(|commit, _| {
            anchors.iter().any(|anchor| self.history.around(*anchor, self.span).contains(commit))
        });
        found
    }

    /// By confidence, what NVD or GitHub vouches for; and by connectivity, what most ways lead to.
    fn selected(&self, mut all: Ways, named: Ways) -> Ways {
        named.into_iter().for_each(|(commit, ways)| all.entry(commit).or_default().extend(ways));
        // Forks and old lines take a fix up long after it is known, and say so on its issue.
        let deadline =
            self.advisory.published.map_or(i64::MAX, |published| published.as_second() + self.span);
        let is_timely = |commit: &Position, ways: &[Way]| {
            self.history.commits[*commit].time <= deadline || ways.iter().any(|way| way.steps.len() <= 2)
        };
        if self.mode != Mode::Complete && all.iter().any(|(commit, ways)| is_timely(commit, ways)) {
            all.retain(|commit, ways| is_timely(commit, ways));
        }
        let best = all.values().map(|ways| score(ways)).fold(0.0, f64::max);
        all.retain(|_, ways| {
            self.mode == Mode::Complete || score(ways) == best || ways.iter().any(|way| way.weight == 1.0)
        });
        all
    }

    fn guess(&self, chosen: &mut Ways) {
        let ranked = resemblance::ranked(self.history, self.advisory, MIN_FIT);
        let (count, min_fit) = if self.mode == Mode::Complete && chosen.is_empty() {
            (GUESSES, MIN_FIT / 2.0)
        } else {
            (1, MIN_FIT)
        };
        let is_needed =
            |each: &Resemblance| each.fit >= min_fit && (chosen.is_empty() || each.is_about_named_class);
        let guesses = Vec::from_iter(
            ranked
                .into_iter()
                .filter(|each| is_needed(each) && self.history.changes_source(each.commit))
                .take(count),
        );
        for Resemblance { commit, fit, reason, .. } in guesses {
            // Always below a link.
            let weight = 0.1 * fit / (fit + MIN_FIT);
            chosen.entry(commit).or_default().push(Way { steps: vec![reason], weight });
        }
    }

    /// Adds the same fix on other branches, and in the complete mode the merges that carry it there
    /// and the other work on its issue.
    fn expand(&self, chosen: &mut Ways) {
        let history = self.history;
        let words = |commit| {
            Vec::from_iter(
                history.subject(commit).split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()),
            )
            .join(" ")
            .to_lowercase()
        };
        let contains = |long: &str, short: &str| {
            short.len() >= MIN_CONTAINED_CHARS && format!(" {long} ").contains(&format!(" {short} "))
        };
        for (fix, ways) in chosen.clone() {
            let (subject, files, mut carriers) = (words(fix), history.files(fix), vec![fix]);
            let name = |path: &String| file_name(path).to_owned();
            let issues = names_in(history.subject(fix)).map(|name| history.naming(&name));
            let siblings = Vec::from_iter(issues.filter(|all| all.len() <= MAX_NAMING).flatten().copied());
            for other in history.around(fix, self.span).filter(|other| *other != fix) {
                let theirs = words(other);
                let is_twin = !history.is_merge(other)
                    && (theirs == subject || contains(&theirs, &subject) || contains(&subject, &theirs))
                    && history
                        .files(other)
                        .iter()
                        .any(|path| files.iter().any(|own| name(own) == name(path)));
                let is_carrier = self.mode == Mode::Complete
                    && history.parents(other).skip(1).any(|parent| carriers.contains(&parent));
                carriers.extend(Some(other).filter(|_| is_carrier));
                let is_sibling =
                    self.mode == Mode::Complete && siblings.contains(&other) && !history.is_merge(other);
                if (is_twin || is_carrier || is_sibling)
                    && !chosen.contains_key(&other)
                    && history.changes_source(other)
                {
                    let step = format!(
                        "{} {:.10}",
                        if is_twin {
                            "the same subject as"
                        } else if is_carrier {
                            "a merge of"
                        } else {
                            "the same issue as"
                        },
                        history.commits[fix].id.to_string()
                    );
                    chosen.insert(other, vec![Way { steps: vec![step], weight: score(&ways) / 2.0 }]);
                }
            }
        }
    }
}
