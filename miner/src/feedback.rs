//! Decides from people's votes whether a template retires (Precfix, section 4.2).

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

/// One person's response to one suggestion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vote {
    /// Identifies the person, whatever name they go by.
    pub voter: u64,
    /// Whether they can write to the repository. Anyone can react on a public one.
    pub can_write: bool,
    /// What they think.
    pub stance: Stance,
}

/// Whether a suggestion was right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stance {
    /// 👍
    For,
    /// 👎
    Against,
}

/// How much rejection retires a template.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Thresholds {
    /// Rejections that are enough when they come from two people or more.
    pub rejections: usize,
    /// Rejections that are enough from one person, who may be a project's only maintainer.
    pub lone_rejections: usize,
    /// Rejections must also exceed this share of the votes: a busy template collects some anyway.
    pub share: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { rejections: 3, lone_rejections: 5, share: 0.25 }
    }
}

/// The votes that count for one template.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    votes: usize,
    rejections: usize,
    rejecters: usize,
}

impl Tally {
    /// Takes the votes on each of the template's suggestions. Only people with write access count,
    /// and each once per suggestion; one who voted both ways counts as against.
    pub fn of<'a>(suggestions: impl IntoIterator<Item = &'a [Vote]>) -> Self {
        let mut tally = Self::default();
        let mut rejecters = BTreeSet::new();
        for votes in suggestions {
            let mut rejects = BTreeMap::<u64, bool>::new();
            for vote in votes.iter().filter(|vote| vote.can_write) {
                *rejects.entry(vote.voter).or_default() |= vote.stance == Stance::Against;
            }
            tally.votes += rejects.len();
            rejects.retain(|_, rejects| *rejects);
            tally.rejections += rejects.len();
            rejecters.extend(rejects.into_keys());
        }
        Self { rejecters: rejecters.len(), ..tally }
    }

    /// Whether these votes retire the template.
    pub fn retires(&self, thresholds: &Thresholds) -> bool {
        let needed = if self.rejecters > 1 { thresholds.rejections } else { thresholds.lone_rejections };
        self.rejections >= needed && self.rejections as f64 > self.votes as f64 * thresholds.share
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let people = if self.rejecters == 1 { "person" } else { "people" };
        write!(f, "{} of {} votes against, from {} {people}", self.rejections, self.votes, self.rejecters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each string is one suggestion's votes: `-A` is A against, `+A` is A for, and a person in
    /// lower case has no write access.
    fn tally(suggestions: &[&str]) -> Tally {
        let vote = |word: &str| Vote {
            voter: word.as_bytes()[1].into(),
            can_write: word.as_bytes()[1].is_ascii_uppercase(),
            stance: if word.starts_with('-') { Stance::Against } else { Stance::For },
        };
        let votes: Vec<Vec<_>> =
            suggestions.iter().map(|votes| votes.split(' ').map(vote).collect()).collect();
        Tally::of(votes.iter().map(Vec::as_slice))
    }

    fn retires(suggestions: &[&str]) -> bool {
        tally(suggestions).retires(&Thresholds::default())
    }

    #[test]
    fn three_rejections_from_two_people_retire() {
        assert!(retires(&["-A -B -C"]));
        assert!(retires(&["-A -B", "-A"]));
        assert!(!retires(&["-A -B"]));
        assert!(!retires(&[]));
    }

    #[test]
    fn one_person_needs_five() {
        assert!(!retires(&["-A"; 4]));
        assert!(retires(&["-A"; 5]));
    }

    #[test]
    fn rejections_must_be_over_a_quarter_of_the_votes() {
        assert!(!retires(&["-A -B -C", "+D +E +F", "+D +E +F", "+D +E +F"]));
        assert!(retires(&["-A -B -C", "+D +E +F", "+D +E +F", "+D +E"]));
    }

    #[test]
    fn people_without_write_access_neither_retire_nor_save_a_template() {
        assert!(!retires(&["-A -B -c -d -e"]));
        assert!(retires(&["-A -B -C +d +e +f +g +h +i +j +k +l +m"]));
    }

    #[test]
    fn a_person_counts_once_per_suggestion() {
        assert_eq!(tally(&["-A -A +A +B +B"]).to_string(), "1 of 2 votes against, from 1 person");
    }
}
