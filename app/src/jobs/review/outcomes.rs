//! Finds out what became of the places that earlier comments were about.
//!
//! A finding also vanishes when a template is narrowed, a detector is changed, or a sibling stops sharing.
//! So the code gets the credit only if today's reviewer still finds the mistake where it last stood.

use std::collections::{BTreeSet, HashMap};

use miner::feedback::Outcome;
use miner::{CommitId, Suggestion, Template};

use super::code::Code;
use crate::model::{CommentRecord, Place};

struct Tracker<'a> {
    code: &'a Code,
    is_open: bool,
    /// The path of each mistake that is there now, by fingerprint.
    present: HashMap<&'a str, &'a str>,
    /// The suggestions that no comment covers.
    unclaimed: Vec<&'a Suggestion>,
    /// By path and template: how many places have the fix, and how many we have counted as applied.
    fixes: HashMap<(String, &'a str), (usize, usize)>,
    /// What today's reviewer finds in a file at an earlier commit. None if that cannot be read.
    earlier: HashMap<(CommitId, String), Option<Vec<Suggestion>>>,
}

/// Brings each record's places and outcome up to date with the code. It blocks.
pub fn follow(records: &mut [CommentRecord], code: &Code, is_open: bool) -> anyhow::Result<()> {
    let paths: BTreeSet<&str> =
        records.iter().flat_map(|record| &record.places).map(|place| place.path.as_str()).collect();
    let in_files = code.still_wrong(&Vec::from_iter(paths))?;
    let is_unclaimed =
        |each: &&Suggestion| records.iter().all(|record| !points(each).any(|point| record.covers(point)));
    let mut tracker = Tracker {
        code,
        is_open,
        present: in_files
            .iter()
            .chain(&code.suggestions)
            .flat_map(|each| points(each).map(|point| (point.as_str(), &*each.path)))
            .collect(),
        unclaimed: code.suggestions.iter().filter(is_unclaimed).collect(),
        fixes: HashMap::new(),
        earlier: HashMap::new(),
    };
    for record in records {
        // A template that is no longer active matches nothing, which does not mean that the code was
        // fixed.
        let template = code.reviewer.templates().successor(&record.template);
        let Some(template) = template.filter(|template| template.state().speaks()) else { continue };
        // Nor does a finding that is missing for want of another repository's class.
        if template.detector().is_some() && code.is_partly_blind() {
            continue;
        }
        record.places.iter_mut().for_each(|place| tracker.follow(place, template));
        let has = |outcome: &Outcome| record.places.iter().any(|place| place.outcome == *outcome);
        record.outcome = [Outcome::Open, Outcome::Applied].into_iter().find(has).unwrap_or(Outcome::Gone);
    }
    Ok(())
}

/// A mined rule takes the line from a detector that makes its point, whose comment then still stands.
fn points(suggestion: &Suggestion) -> impl Iterator<Item = &String> {
    [&suggestion.fingerprint].into_iter().chain(&suggestion.same_points)
}

impl<'a> Tracker<'a> {
    fn follow(&mut self, place: &mut Place, template: &'a Template) {
        // That a security fix is undone shows only in a diff, which a closed pull request has no more.
        let is_out_of_sight = !self.is_open && !template.advisories().is_empty();
        let (whole, is_detector, template) = (template, template.detector().is_some(), template.id());
        let mut path = place.fingerprints.iter().find_map(|known| self.present.get(known.as_str()).copied());
        if path.is_none() {
            // Once it is closed there is no diff, in which a file that was moved could be found.
            if place.outcome != Outcome::Open || !self.is_open && self.code.read(&place.path).is_none() {
                return;
            }
            path = self.take_successor(place, template, true);
            // To a detector, a method whose faulty body was moved out looks as if it was fixed.
            if path.is_none() && is_detector {
                path = self.take_successor(place, template, false);
            }
            if path.is_none() && !self.was_edited_away(place, whole) {
                return;
            }
        }
        if path.is_none() && self.claim_fix(place, template) {
            place.outcome = Outcome::Applied;
        } else if let Some(path) = path.or_else(|| self.take_successor(place, template, false)) {
            (place.path, place.outcome) = (path.to_owned(), Outcome::Open);
            place.fixed_before = Some(self.fixes(path, template).0);
            place.seen_at = Some(self.code.head.to_string());
        } else if !is_out_of_sight {
            place.outcome = Outcome::Gone;
        }
    }

    /// Whether a change of the code is why a place has no finding any more. If so, its file's earlier
    /// fixes are counted again, since only counts by the same reviewer can be compared.
    fn was_edited_away(&mut self, place: &mut Place, template: &Template) -> bool {
        let Some(then) = place.seen_at.as_deref().and_then(|id| id.parse::<CommitId>().ok()) else {
            return true;
        };
        let Code { reviewer, repository, key, .. } = self.code;
        let (old, new) = (repository.read(then, &place.path), self.code.read(&place.path));
        if new.is_none() {
            return true;
        }
        // That a security fix is undone cannot be found in one commit alone.
        if !template.advisories().is_empty() {
            return old != new;
        }
        let review = || old.and(reviewer.review_files(repository, key, then, &[&place.path]).ok());
        let Some(found) = self.earlier.entry((then, place.path.clone())).or_insert_with(review) else {
            // That commit was replaced and is lost, so nothing shows that this is a fix.
            place.fixed_before = None;
            return true;
        };
        let is_found = found.iter().flat_map(points).any(|point| place.fingerprints.contains(point));
        if is_found {
            place.fixed_before = Some(reviewer.count_fixed(repository, then, &place.path, template.id()));
        }
        is_found
    }

    /// If one mistake vanished and another of the same template appeared, the code was renamed or
    /// moved. Returns its new path.
    fn take_successor(&mut self, place: &mut Place, template: &str, in_same_file: bool) -> Option<&'a str> {
        let fits =
            |each: &&Suggestion| each.template == template && (each.path == place.path) == in_same_file;
        let successor = self.unclaimed.remove(self.unclaimed.iter().position(fits)?);
        place.fingerprints.push(successor.fingerprint.clone());
        Some(&successor.path)
    }

    /// Whether the file has gained a fix that no other place has been credited with.
    fn claim_fix(&mut self, place: &Place, template: &'a str) -> bool {
        let (fixed, claimed) = self.fixes(&place.path, template);
        let is_gained = place.fixed_before.is_some_and(|before| *fixed > before + *claimed);
        *claimed += usize::from(is_gained);
        is_gained
    }

    fn fixes(&mut self, path: &str, template: &'a str) -> &mut (usize, usize) {
        self.fixes
            .entry((path.to_owned(), template))
            .or_insert_with(|| (self.code.count_fixed(path, template), 0))
    }
}
